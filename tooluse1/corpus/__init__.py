"""The released import path of the corpus, which lives in `tooluse1.suites.tooluse1.data`."""

from tooluse1.suites.tooluse1.data import Case, Corpus, digest_of, load, parse_cases

__all__ = ["Case", "Corpus", "digest_of", "load", "parse_cases"]
