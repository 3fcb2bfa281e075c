"""What the commands have in common."""

import json
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

from typer import Argument, Option, Typer

from helix_actors.cli import render
from helix_actors.control.client import call
from helix_actors.home import Home

Json = Annotated[bool, Option("--json", help="Print JSON.")]
Limit = Annotated[int, Option("--limit", "-n", min=1, max=10_000, help="Show this many.")]
Seat = Annotated[str, Argument(help="The seat.", callback=lambda name: name.lstrip("@").lower())]

IN_CHAT = "in chat"
"""The context's `obj`, when it is the daemon that reads the command."""


class Call(NamedTuple):
    """A command that returns one, instead of asking the daemon itself, works in the chat too."""

    action: str
    arguments: dict[str, Any]
    show: Callable[[Any], str]
    as_json: bool = False

    def text_of(self, result: object) -> str:
        return json.dumps(result, indent=2) if self.as_json else render.safe(self.show(result))


def group(purpose: str) -> Typer:
    return Typer(
        help=purpose, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )


def perform(result: object, **_options: object) -> None:
    if isinstance(result, Call):
        print(result.text_of(call(Home.find(), result.action, **result.arguments)))


def ask(action: str, show: Callable[[Any], str], as_json: bool, **arguments: object) -> None:
    perform(Call(action, arguments, show, as_json))
