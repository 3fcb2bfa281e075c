"""`helix seat`: its commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from helix_actors.cli import render
from helix_actors.cli.common import (
    AdminTokenFile,
    Json,
    Seat,
    ask,
    group,
)
from helix_actors.home import Home

app = group("Operate a seat.")


@app.command("add")
def seat_add(
    name: Seat,
    provider: Annotated[
        str | None, Option(help="claude, codex, gemini or local. By default, the seat's name.")
    ] = None,
    account: Annotated[str | None, Option(help="Share this account, and make none.")] = None,
    model: Annotated[str | None, Option(help="The model, as its provider names it.")] = None,
    base_url: Annotated[
        str | None, Option(help="An OpenAI-compatible server, or a vendor's gateway.")
    ] = None,
    api_key_file: Annotated[
        Path | None, Option(help="A file with a key, in place of a login. Leave it there.")
    ] = None,
    command: Annotated[str | None, Option(help="The vendor's program, if not on PATH.")] = None,
    tools: Annotated[str | None, Option(help="none, ask (the default) or auto.")] = None,
    admin_token_file: AdminTokenFile = None,
) -> None:
    """Find the program, log in, and add the seat, with no restart. Safe to repeat."""
    from helix_actors.cli.seat_add import add_seat
    from helix_actors.cli.seat_plan import Wish

    wish = Wish(name, provider, account, model, base_url, api_key_file, command, tools)
    add_seat(Home.find(), wish, admin_token_file)


@app.command("restart")
def seat_restart(name: Seat, as_json: Json = False) -> None:
    """End the seat's programs and start it again. Its mailbox and conversations are kept."""
    ask("seat.restart", render.seat, as_json, seat=name)


@app.command("stop")
def seat_stop(name: Seat, as_json: Json = False) -> None:
    """Stop the seat until it is started. Its messages wait, and their authors are told."""
    ask("seat.stop", render.seat, as_json, seat=name)


@app.command("start")
def seat_start(name: Seat, as_json: Json = False) -> None:
    """Start a stopped or parked seat."""
    ask("seat.start", render.seat, as_json, seat=name)


@app.command("switch")
def seat_switch(
    name: Seat, account: Annotated[str, Argument(help="The account.")], as_json: Json = False
) -> None:
    """Go on under another account. One of another provider picks up from the room."""
    ask("seat.switch", render.seat, as_json, seat=name, account=account)


@app.command("attach")
def seat_attach(
    name: Seat,
    room: Annotated[str | None, Option(help="Which terminal, if several are open.")] = None,
) -> None:
    """Watch and type at the seat's terminal. Deliveries wait. Ctrl-] leaves."""
    from helix_actors.cli.attach import attach

    attach(Home.find(), name, room)
