"""The released import path of the backend interface, which lives in `tooluse1.core.backend`."""

from tooluse1.core.backend import Backend, Decoding, Failure, Reply

__all__ = ["Backend", "Decoding", "Failure", "Reply"]
