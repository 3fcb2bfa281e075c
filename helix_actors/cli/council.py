"""`helix council`: its commands, and their answers as text."""

import json
import time
from typing import Annotated, Any

from typer import Argument, Exit, Option

from helix_actors.cli import render
from helix_actors.cli.common import Json, Limit, Seat, ask, group
from helix_actors.control.client import call
from helix_actors.home import Home

app = group("Put a question to several seats, until they agree.")

Number = Annotated[int, Argument(help="The council's number, from `helix council list`.")]
Wait = Annotated[bool, Option("--wait", help="Wait for its end. Fail unless it agrees.")]

_POLL_SECONDS = 0.2


@app.command("open")
def open_council(
    room: Annotated[str, Argument(help="The room, by its name or id.")],
    question: Annotated[str, Argument(help="The question.")],
    seat: Annotated[list[str], Option(help="NAME or NAME=ROLE. Give two or more.")],
    document: Annotated[list[str] | None, Option(help="One from the room's library.")] = None,
    turns: Annotated[int | None, Option(help="The most turns for each seat.")] = None,
    minutes: Annotated[float | None, Option(help="The most time.")] = None,
    tokens: Annotated[int | None, Option(help="The most tokens in all.")] = None,
    wait: Wait = False,
    as_json: Json = False,
) -> None:
    """Open a council in a new thread."""
    seats = {name: role for name, _, role in (each.partition("=") for each in seat)}
    limits = {"turns": turns, "minutes": minutes, "tokens": tokens}
    what = {"room": room, "question": question, "seats": seats, "documents": document or []}
    _sit("open", wait, as_json, **what, **limits)


@app.command("list")
def list_councils(limit: Limit = 50, as_json: Json = False) -> None:
    """List the latest councils."""
    ask("council.list", _listing, as_json, limit=limit)


@app.command()
def show(number: Number, wait: Wait = False, as_json: Json = False) -> None:
    """Show the current version, each seat's stance and the open challenges."""
    _sit("show", wait, as_json, council=number)


@app.command()
def pause(number: Number, as_json: Json = False) -> None:
    """End the seats' turns and stop the clock."""
    ask("council.pause", _phase, as_json, council=number)


@app.command()
def resume(number: Number, as_json: Json = False) -> None:
    """Go on after a pause."""
    ask("council.resume", _phase, as_json, council=number)


@app.command()
def cancel(number: Number, as_json: Json = False) -> None:
    """End it without an agreement."""
    ask("council.cancel", _phase, as_json, council=number)


@app.command()
def close_comments(number: Number, as_json: Json = False) -> None:
    """Let no more posts from people reach it."""
    ask("council.close_comments", _phase, as_json, council=number)


@app.command()
def add(
    number: Number,
    name: Seat,
    role: Annotated[str, Option(help="Its role in this council.")] = "",
    as_json: Json = False,
) -> None:
    """Add a seat, which must then agree too."""
    ask("council.add", _phase, as_json, council=number, seat=name, role=role)


@app.command()
def remove(number: Number, name: Seat, as_json: Json = False) -> None:
    """Remove a seat. Its challenges are listed as unresolved."""
    ask("council.remove", _phase, as_json, council=number, seat=name)


@app.command()
def reopen(
    number: Number,
    question: Annotated[str, Argument(help="The follow-up.")],
    wait: Wait = False,
    as_json: Json = False,
) -> None:
    """Carry on a finished council with a follow-up."""
    _sit("reopen", wait, as_json, council=number, question=question)


@app.command()
def plan(number: Number, wait: Wait = False, as_json: Json = False) -> None:
    """Have it turn its outcome into a plan, and agree on that."""
    _sit("plan", wait, as_json, council=number)


def _sit(action: str, wait: bool, as_json: bool, **arguments: object) -> None:
    council = call(Home.find(), f"council.{action}", **arguments)
    while wait and not council["finished"]:
        time.sleep(_POLL_SECONDS)
        council = call(Home.find(), "council.show", council=council["id"])
    print(json.dumps(council, indent=2) if as_json else render.safe(_whole(council)))
    raise Exit(wait and council["phase"] != "agreed")


def _phase(council: dict[str, Any]) -> str:
    seats = ", ".join(seat["name"] for seat in council["seats"])
    reason = f", because {council['reason']}" if council["reason"] else ""
    return f"Council {council['id']} in {council['room']} ({seats}): {council['phase']}{reason}."


def _whole(council: dict[str, Any]) -> str:
    lines = [_phase(council), *(f"{seat['name']} {seat['stance']}" for seat in council["seats"])]
    lines += (
        f"Challenge {c['number']}, by {c['seat']} ({c['fate']}):{render.block(c['text'])}"
        for c in council["challenges"]
        if c["fate"].startswith(("open", "unresolved"))
    )
    if version := council["version"]:
        lines.append(
            f"Version {version['number']}, {version['digest']}:{render.block(version['text'])}"
        )
    if council["difference"] and not council["finished"]:
        lines.append(f"Its difference from the last:{render.block(council['difference'])}")
    return "\n".join(lines)


def _listing(found: list[dict[str, Any]]) -> str:
    rows = [(c["id"], c["phase"], c["room"], " ".join(c["question"].split())[:60]) for c in found]
    return (
        render.table([("COUNCIL", "PHASE", "ROOM", "QUESTION"), *rows]) if rows else "No councils."
    )
