"""What each version of the benchmark stands for. Scores compare only while cases, schemas and prompts stay the same.

To change any of them, raise `VERSION`, run `tooluse1 build` and add the manifest's three digests to `RELEASES`.
"""

import json
from collections.abc import Iterable
from typing import NamedTuple

from tooluse1.core.suite import NATIVE
from tooluse1.suites.tooluse1.data import Case, Corpus, digest_of
from tooluse1.suites.tooluse1.prompts import PROTOCOLS, build_messages
from tooluse1.suites.tooluse1.tools import TOOLS

VERSION = "1.1.0"


class Release(NamedTuple):
    digest: str
    prompts_digest: str
    native_prompts_digest: str | None = None
    """None for a version from before native runs."""


RELEASES = {
    "1.0.0": Release(
        digest="sha256:ccb62452bc707500a56ac1d54ad900fd0acd60e6ab761f1b4780a46bbc386492",
        prompts_digest="sha256:a6adfdbbce0521ebe4082d92da904faef79538df01d68e7c5ed98b95c94d7baf",
    ),
    "1.1.0": Release(
        digest="sha256:581774178af7f47a8ec4b48f3137f18061b97f36420abf310993e9e76210d607",
        prompts_digest="sha256:a6adfdbbce0521ebe4082d92da904faef79538df01d68e7c5ed98b95c94d7baf",
        native_prompts_digest="sha256:c9108eac83b2cbf8a03a7454158d2cade311f3652e954eb96aa1380274f31052",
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


def native_fingerprint(cases: Iterable[Case]) -> str:
    """A hash of what a native run sends: each case's messages, and its tools as JSON Schema."""
    offered = ((case, [TOOLS[name] for name in case.tools]) for case in cases)
    requests = [
        [build_messages(tools, case.history, case.user, NATIVE), [tool.to_openai() for tool in tools]]
        for case, tools in offered
    ]
    return digest_of(json.dumps(requests).encode())


def released(digest: str) -> Release | None:
    """The latest release of the corpus with this digest, if it had one."""
    return next((known for known in reversed(RELEASES.values()) if known.digest == digest), None)


def same_prompts(digest: str, corpus: Corpus) -> bool:
    """Whether `digest` is a released version with every prompt as in `corpus`."""
    if (then := released(digest)) is None:
        return False
    now = released(corpus.digest) or Release("", fingerprint(corpus.cases), native_fingerprint(corpus.cases))
    return then.prompts_digest == now.prompts_digest and then.native_prompts_digest in (None, now.native_prompts_digest)
