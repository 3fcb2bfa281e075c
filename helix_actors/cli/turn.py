"""`helix turn`: its commands."""

from typing import Annotated

from typer import Argument, Option

from helix_actors.cli import render
from helix_actors.cli.common import (
    Json,
    Limit,
    ask,
    group,
)

app = group("List, retry and stop turns.")

Turn = Annotated[int, Argument(help="The turn's number, from `helix turn list`.")]


@app.command("list")
def turn_list(
    seat: Annotated[str | None, Option(help="Only this seat's.")] = None,
    finished: Annotated[bool, Option("--all", help="Finished turns too.")] = False,
    limit: Limit = 50,
    as_json: Json = False,
) -> None:
    """List the turns that are not yet posted."""
    ask("turn.list", render.turns, as_json, seat=seat, finished=finished, limit=limit)


@app.command("retry")
def turn_retry(number: Turn, as_json: Json = False) -> None:
    """Queue a failed or stopped turn again."""
    ask("turn.retry", render.turn, as_json, turn=number)


@app.command("stop")
def turn_stop(number: Turn, as_json: Json = False) -> None:
    """Stop a waiting or running turn."""
    ask("turn.stop", render.turn, as_json, turn=number)
