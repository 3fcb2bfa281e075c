"""`helix room`: its commands."""

from typing import Annotated

from typer import Argument, Option

from helix_actors.cli import render
from helix_actors.cli.common import (
    Json,
    ask,
    group,
)

app = group("List rooms, and move one between the built-in chat and Mattermost.")


@app.command("list")
def room_list(as_json: Json = False) -> None:
    """List the rooms that a seat is in."""
    ask("room.list", render.rooms, as_json)


@app.command("move")
def room_move(
    name: Annotated[str, Argument(help="The room, by its name or id.")],
    target: Annotated[str, Argument(help="A channel of the other chat that the seats are in.")],
    to: Annotated[str, Option(help="mattermost or built-in.")] = "mattermost",
    as_json: Json = False,
) -> None:
    """Re-home a room, with its history and its seats' conversations."""
    ask("room.move", render.moved, as_json, room=name, target=target, to=to.lower())
