"""What each version of the benchmark stands for. Scores compare only while cases, schemas and prompts stay the same.

To change any of them, raise `VERSION`, run `tooluse1 build` and add the manifest's two digests to `RELEASES`.
"""

import json
from collections.abc import Iterable
from typing import NamedTuple

from tooluse1.suites.tooluse1.data import Case, Corpus, digest_of
from tooluse1.suites.tooluse1.prompts import PROTOCOLS, build_messages
from tooluse1.suites.tooluse1.tools import TOOLS

VERSION = "1.0.0"


class Release(NamedTuple):
    digest: str
    prompts_digest: str


RELEASES = {
    "1.0.0": Release(
        digest="sha256:ccb62452bc707500a56ac1d54ad900fd0acd60e6ab761f1b4780a46bbc386492",
        prompts_digest="sha256:a6adfdbbce0521ebe4082d92da904faef79538df01d68e7c5ed98b95c94d7baf",
    ),
}


def fingerprint(cases: Iterable[Case]) -> str:
    """A hash of the tool schemas and of every prompt as rendered. Aliases and normalisers belong to the grader."""
    schemas = [
        [tool.name, tool.description, [[p.name, p.type, p.description, p.required] for p in tool.parameters]]
        for tool in TOOLS.values()
    ]
    prompts = [
        build_messages([TOOLS[name] for name in case.tools], case.history, case.user, protocol)
        for case in cases
        for protocol in PROTOCOLS
    ]
    return digest_of(json.dumps([schemas, prompts], sort_keys=True).encode())


def released_prompts(digest: str) -> str | None:
    """The hash of the prompts that the corpus with this digest was released with, if it was."""
    return next((known.prompts_digest for known in reversed(RELEASES.values()) if known.digest == digest), None)


def same_prompts(digest: str, corpus: Corpus) -> bool:
    """Whether `digest` is a released version with every prompt as in `corpus`."""
    prompts = released_prompts(digest)
    return prompts is not None and prompts == (released_prompts(corpus.digest) or fingerprint(corpus.cases))
