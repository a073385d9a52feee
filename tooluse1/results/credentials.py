"""Refusing a results file whose metadata holds a credential, because a submitted file is public for good.

What a model wrote is not searched: suites make models pass made-up passwords and tokens to their tools.
"""

import json

from tooluse1.core.errors import InputError
from tooluse1.core.secrets import credential_fields
from tooluse1.core.text import some
from tooluse1.results.schema import Results

_MODEL_TEXT = {"outputs", "user_outputs", "reasoning"}


def refuse_credentials(results: Results) -> None:
    """Raise if the metadata holds a credential. The message names the field and never the value."""
    metadata = results.model_dump(exclude={"records": True, "prompt_frames": True, "suite": {"definition"}})
    if results.suite.definition:
        # As one text, in which only a key's shape counts: cases, too, hold made-up passwords.
        metadata["suite"]["definition"] = json.dumps(results.suite.definition)
    metadata["records"] = [
        {key: value for key, value in record if key not in _MODEL_TEXT} for record in results.records
    ]
    if fields := credential_fields(metadata):
        raise InputError(
            "credential",
            f"The file seems to hold a credential in {some(fields)}. Submitted files are public for good, so remove "
            "it, and revoke it if the file has been shared.",
        )
