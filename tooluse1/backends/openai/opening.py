"""Choosing the route to a server."""

import os

from tooluse1.backends.openai.dialect import Dialect
from tooluse1.core.backend import OpenRequest


def dialect_for(model: str, request: OpenRequest) -> Dialect:
    """The completions route if the request has a tokenizer, or else the chat route."""
    # The notices are about a division, which the simulated user has no part in.
    notify = request.notify if request.role == "model" else lambda message: None
    arguments = model, request.decoding, request.options.extra_body, notify
    if request.tokenizer is None:
        return Dialect(*arguments)
    from tooluse1.backends.openai.token_dialect import TokenDialect, named_tokenizer  # It imports the Hub's client.

    named = isinstance(request.tokenizer, str | os.PathLike)
    source, tokenizer = named_tokenizer(os.fspath(request.tokenizer)) if named else (None, request.tokenizer)
    return TokenDialect(*arguments, tokenizer, source, request.native_tools)
