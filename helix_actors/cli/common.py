"""What the commands have in common."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from helix_actors.cli.call import Call as Call
from helix_actors.cli.call import perform as perform

Json = Annotated[bool, Option("--json", help="Print JSON.")]
Limit = Annotated[int, Option("--limit", "-n", min=1, max=10_000, help="Show this many.")]
Seat = Annotated[str, Argument(help="The seat.", callback=lambda name: name.lstrip("@").lower())]
AdminTokenFile = Annotated[
    Path | None,
    Option(help="A file with a Mattermost system admin's token. It is used and not kept."),
]

IN_CHAT = "in chat"
"""The context's `obj`, when it is the daemon that reads the command."""


def group(purpose: str) -> Typer:
    return Typer(
        help=purpose, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )


def ask(action: str, show: Callable[[Any], str], as_json: bool, **arguments: object) -> None:
    perform(Call(action, arguments, show, as_json))
