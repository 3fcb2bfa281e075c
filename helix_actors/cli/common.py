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


class Call(NamedTuple):
    """A command that returns one, instead of asking the daemon itself, works in the chat too."""

    action: str
    arguments: dict[str, Any]
    show: Callable[[Any], str]
    as_json: bool = False


def group(purpose: str) -> Typer:
    return Typer(
        help=purpose, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )


def perform(result: object, **_options: object) -> None:
    if isinstance(result, Call):
        ask(result.action, result.show, result.as_json, **result.arguments)


def ask(action: str, show: Callable[[Any], str], as_json: bool, **arguments: object) -> None:
    result = call(Home.find(), action, **arguments)
    print(json.dumps(result, indent=2) if as_json else render.safe(show(result)))
