"""The subprocess that downloads what a job needs: `MODEL COMMIT SUITE STATUS_FILE FILE_LIST`.

It is separate from the worker so that it can be killed, and from the model's process because it holds the token.
"""

import json
import sys
from pathlib import Path

from huggingface_hub import constants, hf_hub_download

from submissions.queue.model_repo import hub_errors
from tooluse1 import suites
from tooluse1.core.errors import InputError, ToolUseError


def main(model: str, commit: str, suite: str, status_file: str, file_list: str) -> int:
    names = json.loads(Path(file_list).read_bytes())

    def report(done: int, error: dict[str, str] | None = None) -> None:
        Path(status_file).write_text(json.dumps({"done": done, "total": len(names), "error": error}), encoding="utf-8")

    for done, name in enumerate(names):
        report(done)
        try:
            with hub_errors(model, commit):
                try:
                    hf_hub_download(model, name, revision=commit)
                except OSError as error:
                    if error.errno is None:
                        raise
                    raise ToolUseError(
                        "download_failed", f"The worker could not save {name}: {error.strerror}."
                    ) from error
        except ToolUseError as error:
            print(repr(error.__cause__ or error.message), file=sys.stderr)
            code = "model_not_found" if isinstance(error, InputError) and error.code != "gated" else error.code
            report(done, {"code": code, "message": error.message})
            return 1
    suites.by_name(suite).prefetch(Path(constants.HF_HUB_CACHE), constants.ENDPOINT)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
