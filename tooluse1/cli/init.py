from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from tooluse1.cli.output import JsonFlag, print_json, say_line
from tooluse1.core.errors import InputError
from tooluse1.core.text import note, some

_MAX_WARNINGS = 10


def init(
    tools: Annotated[
        Path | None, typer.Argument(help="A file of tools, as OpenAI, Anthropic or MCP lists them.", show_default=False)
    ] = None,
    mcp: Annotated[
        str | None,
        typer.Option(metavar="URL|COMMAND", help="List the tools of an MCP server. None of them is called."),
    ] = None,
    header: Annotated[
        list[str] | None, typer.Option(metavar="NAME:VALUE", help="For a server at a URL. May be repeated.")
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", min=0.001, help="For the server's answer.")] = 60,
    log: Annotated[Path | None, typer.Option(metavar="FILE", help="Turn an agent log into cases to review.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The suite.")] = Path("suite.yaml"),
    schema: Annotated[bool, typer.Option("--schema", help="Only print the JSON Schema of a suite's file.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a starter suite for your own tools."""
    from tooluse1.suites.cases.definition import json_schema
    from tooluse1.suites.cases.starter import from_logs, writing

    if schema:
        print_json(json_schema())
        return
    if (tools and mcp) or not (tools or log or (mcp and mcp.strip())):
        raise InputError("bad_flag", "Give either a tools file or --mcp URL|COMMAND, or an agent log with --log.")
    pairs = [text.partition(":") for text in header or ()]
    if not all(name.strip() and colon for name, colon, _ in pairs):
        raise InputError("bad_flag", '--header must look like "Authorization: Bearer TOKEN".')
    output = output.expanduser()
    writing.check_output(output, with_tools=tools is None)
    logged = from_logs.Log(log.expanduser()) if log else None
    source: Path | list = tools.expanduser() if tools else []
    if mcp:
        from tooluse1.suites.cases.starter.mcp_tools import list_tools

        source = list_tools(mcp, {name.strip(): value.strip() for name, _, value in pairs}, timeout)
    elif logged and not tools:
        source = logged.tools()
        note("The tools are taken from the log. Check their descriptions and schemas, or give a tools file.")
    written = writing.write(output, source, logged)
    if written.warnings:
        note(some(written.warnings, _MAX_WARNINGS, "\n"))
    if as_json:
        print_json({"output": str(output), **asdict(written)})
        return
    say_line(f"Wrote {', '.join(written.files)}. Tools: {written.tools}. Cases: {written.cases}.")
    say_line(f"Edit the cases, check them with `tooluse1 selftest --suite {output}`, and then run:")
    say_line(f"  tooluse1 run --suite {output} --model MODEL")
