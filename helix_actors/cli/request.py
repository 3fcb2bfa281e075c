"""`helix request`: its commands."""

from typing import Annotated

from typer import Argument, Option

from helix_actors.cli import render
from helix_actors.cli.common import (
    Json,
    ask,
    group,
)

app = group("Decide on what seats wait to have approved.")

Code = Annotated[str, Argument(help="The request's code, from `helix request list`.")]


@app.command("list")
def request_list(as_json: Json = False) -> None:
    """Show each command or edit that waits."""
    ask("request.list", render.requests, as_json)


@app.command("allow")
def request_allow(
    code: Code,
    always: Annotated[bool, Option("--always", help="For this conversation.")] = False,
    as_json: Json = False,
) -> None:
    """Allow it once."""
    ask("request.answer", render.ruling, as_json, code=code, verdict="always" if always else "once")


@app.command("deny")
def request_deny(
    code: Code, reason: Annotated[str, Argument(help="For the seat.")] = "", as_json: Json = False
) -> None:
    """Deny it. The turn goes on."""
    ask("request.answer", render.ruling, as_json, code=code, verdict="deny", reason=reason)
