"""The flags of `run`. `api.settings` validates them."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from tooluse1 import suites
from tooluse1.cli.gate import FailUnderFlag, JunitFlag
from tooluse1.cli.output import JsonFlag

_CASES = "Cases"
_DECODING = "Decoding (a change puts the run in the open division)"
_LOCAL = "transformers backend"
_SERVER = "openai and gguf backends"
_PLAY = "Multi-turn suites"


def _option(panel: str | None, text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, show_default=False, **more)


def _count(panel: str, text: str) -> Any:
    return _option(panel, text, metavar="N")


def run(
    model: Annotated[
        str, _option(None, "A Hub id, a folder or a GGUF file; or a server's name for it.", metavar="ID|PATH")
    ],
    backend: Annotated[
        str | None,
        _option(None, "Default: openai with --base-url, gguf for such a file, else transformers.", metavar="NAME"),
    ] = None,
    option: Annotated[
        list[str] | None, _option(None, "An option of another package's backend. May be repeated.", metavar="KEY=VALUE")
    ] = None,
    output: Annotated[
        Path | None,
        _option(
            None, "Default: results/MODEL.SUITE.json. With --suite all, a folder.", "--output", "-o", metavar="FILE"
        ),
    ] = None,
    resume: Annotated[bool, _option(None, "Continue the run at --output, if there is one.", "--resume")] = False,
    model_id: Annotated[str | None, _option(None, "The model's name in the file.", metavar="NAME")] = None,
    status_file: Annotated[Path | None, _option(None, "Keep the progress here, as JSON.", metavar="FILE")] = None,
    as_json: JsonFlag = False,
    suite: Annotated[
        str, typer.Option("--suite", metavar="NAME|PATH", help=f"{', '.join(suites.BUILT_IN)}, all, or your own file.")
    ] = suites.DEFAULT,
    subset: Annotated[
        list[str] | None, _option(_CASES, "A category, language or group. May be repeated.", metavar="NAME")
    ] = None,
    protocol: Annotated[str, _option(_CASES, "all (the default), json, xml, plain or native.", metavar="NAME")] = "all",
    limit: Annotated[int | None, _count(_CASES, "Only so many cases, for a trial.")] = None,
    thinking: Annotated[bool, _option(_DECODING, "Let the model think first.", "--thinking")] = False,
    max_new_tokens: Annotated[int | None, _count(_DECODING, "Default: the suite's own limit.")] = None,
    temperature: Annotated[float, _option(_DECODING, "Default: 0, which is greedy.", metavar="T")] = 0.0,
    revision: Annotated[str | None, _option(_LOCAL, "A branch, tag or commit.", metavar="R")] = None,
    dtype: Annotated[str | None, _option(_LOCAL, "auto, float32, bfloat16 or float16.", metavar="D")] = None,
    device: Annotated[str | None, _option(_LOCAL, "auto, cpu, mps, cuda or cuda:N.", metavar="D")] = None,
    engine: Annotated[Literal["auto", "padded"] | None, _option(_LOCAL, "padded is the reference path.")] = None,
    batch_size: Annotated[int | None, _count(_LOCAL, "Prompts in one batch.")] = None,
    memory_gb: Annotated[float | None, _option(_LOCAL, "The most memory to plan for.", metavar="GB")] = None,
    base_url: Annotated[
        str | None, _option(_SERVER, "Such as http://localhost:8000/v1. Key: OPENAI_API_KEY.", metavar="URL")
    ] = None,
    concurrency: Annotated[int | None, _count(_SERVER, "Requests in flight. Default: 8; 4 for GGUF.")] = None,
    timeout: Annotated[
        float | None, _option(_SERVER, "For one request. Default: 300; 3600 for GGUF.", metavar="SECONDS")
    ] = None,
    extra_body: Annotated[str | None, _option(_SERVER, "Fields to add to each request.", metavar="JSON")] = None,
    tokenizer: Annotated[
        str | None, _option(_SERVER, "Write the prompts with this template, and send token ids.", metavar="ID|PATH")
    ] = None,
    quantization: Annotated[str | None, _option(_SERVER, "Of the served weights, to record.", metavar="NAME")] = None,
    context_size: Annotated[
        int | None, _count(_SERVER, "Tokens for a GGUF file's server. Default: up to 32768.")
    ] = None,
    user_model: Annotated[str | None, _option(_PLAY, "The model that plays the user.", metavar="ID|PATH")] = None,
    user_base_url: Annotated[
        str | None, _option(_PLAY, "Its server, if not the model's. Key: TOOLUSE1_USER_API_KEY.", metavar="URL")
    ] = None,
    max_dialog_turns: Annotated[int | None, _count(_PLAY, "The length of a rollout. Default: 40.")] = None,
    native_tools: Annotated[
        bool, _option(None, "Give the tools to the chat template or server, as when deployed.", "--native-tools")
    ] = False,
    no_tool_docs: Annotated[bool, _option(_PLAY, "Leave out the tools' descriptions.", "--no-tool-docs")] = False,
    variant_seed: Annotated[int | None, _count(_CASES, "Play the fresh cases of this seed. Never ranked.")] = None,
    repeats: Annotated[int | None, _count(_CASES, "Play each case so often, for pass^k and flaky cases.")] = None,
    fail_under: FailUnderFlag = None,
    junit: JunitFlag = None,
) -> None:
    """Evaluate a model and write its results file."""
    given = dict(locals())
    from tooluse1.cli.every_suite import launch_all
    from tooluse1.cli.launch import launch

    raise typer.Exit((launch_all if suite == "all" else launch)(given, given.pop("as_json")))
