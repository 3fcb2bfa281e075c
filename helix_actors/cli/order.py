"""`helix order`: its commands, and their answers as text."""

import json
import time
from contextlib import nullcontext, suppress
from typing import Annotated, Any

from typer import Argument, Exit, Option

from helix_actors.cli import render
from helix_actors.cli.common import Call, Json, Limit, group
from helix_actors.cli.render import Report
from helix_actors.control.client import call
from helix_actors.errors import HelixError
from helix_actors.home import Home
from protocols.text import gist

app = group("Take a request, or a council's plan, to a reviewed branch.")

Number = Annotated[int | None, Argument(help="The order's number. In its channel, leave it out.")]
Project = Annotated[str | None, Option(help="The project. In its rooms, leave it out.")]
Commit = Annotated[str | None, Option(help="Only if the order is still at this commit.")]
Anyway = Annotated[bool, Option("--anyway", help="With --commit: although held or unreviewed.")]
Seat = Annotated[str | None, Option(help="The seat for this phase.")]

_POLL_SECONDS = 0.1


@app.command()
def start(
    request: Annotated[str | None, Argument(help="What is to be done.")] = None,
    project: Project = None,
    council: Annotated[int | None, Option(help="Carry out this council's plan instead.")] = None,
    room: Annotated[str | None, Option(help="The channel to take seats and readers from.")] = None,
    planner: Seat = None,
    architect: Seat = None,
    engineer: Seat = None,
    reviewer: Seat = None,
    as_json: Json = False,
) -> Call:
    """Start an order, or one for each step of a plan."""
    seats = {"planner": planner, "architect": architect, "engineer": engineer, "reviewer": reviewer}
    what: Report = {"request": request, "project": project, "council": council, "room": room}
    what["seats"] = {phase: seat for phase, seat in seats.items() if seat}
    return Call("order.start", what, _started, as_json)


@app.command("list")
def list_(project: Project = None, limit: Limit = 50, as_json: Json = False) -> Call:
    """List the latest orders."""
    return Call("order.list", {"project": project, "limit": limit}, _listing, as_json)


@app.command()
def show(number: Number = None, as_json: Json = False) -> Call:
    """Show its phases and steps."""
    return Call("order.show", {"order": number}, _whole, as_json)


@app.command()
def diff(number: Number = None, as_json: Json = False) -> Call:
    """Show its change."""
    return Call("order.diff", {"order": number}, _patch, as_json)


@app.command()
def watch(
    number: Annotated[int, Argument(help="The order's number.")],
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each event.")] = False,
) -> None:
    """Follow it from its start until it comes to rest. Fail unless it is ready or merged."""
    seen, state = 0, "waiting"
    while state in ("waiting", "running"):
        time.sleep(_POLL_SECONDS if seen else 0)
        events = []
        with suppress(HelixError) if seen else nullcontext():  # the order outlasts a restart
            events = call(Home.find(), "order.events", order=number, after=seen)
        for event in events:
            seen, state = event["number"], event["state"]
            if as_json or event["text"]:
                print(
                    json.dumps(event) if as_json else render.safe(f"{event['text']}\n"), flush=True
                )
    raise Exit(state not in ("ready", "merged"))


@app.command()
def stop(number: Number = None, as_json: Json = False) -> Call:
    """Stop it. Its work is kept."""
    return Call("order.stop", {"order": number}, _heading, as_json)


@app.command()
def resume(number: Number = None, as_json: Json = False) -> Call:
    """Go on from where it stopped or failed, and try again what was not run on its commit."""
    return Call("order.resume", {"order": number}, _heading, as_json)


@app.command()
def revise(
    number: Annotated[int, Argument(help="The order's number.")],
    request: Annotated[str, Argument(help="What else is to be done.")],
    as_json: Json = False,
) -> Call:
    """Send it back to the Engineer. That voids the verdict."""
    return Call("order.revise", {"order": number, "request": request}, _heading, as_json)


@app.command()
def merge(
    number: Number = None, commit: Commit = None, anyway: Anyway = False, as_json: Json = False
) -> Call:
    """Merge its reviewed commit into Helix's main branch."""
    arguments = {"order": number, "commit": commit, "anyway": anyway}
    return Call("order.merge", arguments, _heading, as_json)


@app.command()
def push(
    number: Number = None, commit: Commit = None, anyway: Anyway = False, as_json: Json = False
) -> Call:
    """Push the main branch if it is merged, or else its reviewed commit as a branch."""
    return Call(
        "order.push", {"order": number, "commit": commit, "anyway": anyway}, _pushed, as_json
    )


@app.command()
def preview(
    number: Number = None,
    stop: Annotated[bool, Option("--stop", help="End it now.")] = False,
    as_json: Json = False,
) -> Call:
    """Run its latest commit in a jail for a while, and give its channel a link."""
    if stop:
        return Call("preview.stop", {"order": number}, lambda _: "The preview has ended.", as_json)
    return Call("preview.start", {"order": number}, _previewing, as_json)


@app.command()
def previews(as_json: Json = False) -> Call:
    """List the previews that are running."""
    return Call("preview.list", {}, _previews, as_json)


@app.command(hidden=True)
def login(code: Annotated[str, Argument(help="What the preview's link shows.")]) -> Call:
    """Let your browser in to this channel's preview."""
    return Call("preview.login", {"code": code}, lambda _: "That browser is let in.")


def _previewing(shown: Report) -> str:
    return f"The preview of order {shown['order']} is {shown['state']}, at {shown['link']}"


def _previews(found: list[Report]) -> str:
    def left(seconds: int | None) -> str:
        return "" if seconds is None else f"{seconds // 60}:{seconds % 60:02}"

    heading = ("ORDER", "COMMIT", "STATE", "LEFT", "LINK")
    rows = [
        (p["order"], p["commit"][:12], p["state"], left(p["seconds_left"]), p["link"])
        for p in found
    ]
    return render.table([heading, *rows]) if rows else "No previews."


@app.command()
def undo(
    number: Number = None,
    step: Annotated[int | None, Option(min=1, help="Only this step.")] = None,
    as_json: Json = False,
) -> Call:
    """Reverse it, or a step, with a new commit. A conflict changes nothing."""
    return Call("order.undo", {"order": number, "step": step}, _undone, as_json)


def _heading(order: Report) -> str:
    at = f", at {order['commit'][:12]}" if order["commit"] else ""
    reason = f": {order['reason']}" if order["reason"] else ""
    return f"Order {order['id']} in {order['project']} is {order['state']}{at}{reason}."


def _started(orders: list[Report]) -> str:
    return "\n".join(
        f"Order {o['id']}, in the channel {o['project']}-{o['name']}: {gist(o['request'])}"
        for o in orders
    )


def _listing(orders: list[Report]) -> str:
    rows = [(o["id"], o["project"], o["state"], gist(o["request"])) for o in orders]
    return render.table([("ORDER", "PROJECT", "STATE", "REQUEST"), *rows]) if rows else "No orders."


def _whole(order: Report) -> str:
    phases = [(p["title"], p["by"] or "", p["status"], gist(p["summary"])) for p in order["phases"]]
    steps = [(s["number"], (s["commit"] or "")[:12], gist(s["text"])) for s in order["steps"]]
    undone = [
        (f"Undid step {u['step']}" if u["step"] else "Undid it all", u["commit"][:12], u["by"])
        for u in order["undone"]
    ]
    flaws = [(f"{flaw['path']}:{flaw['line']}", flaw["text"]) for flaw in order["flaws"]]
    after = f" It builds on {', '.join(map(str, order['after']))}." * bool(order["after"])
    tables: list[Any] = [phases, steps, undone, flaws]
    heading = f"{_heading(order)}{after}{render.block(order['request'])}"
    return "\n\n".join([heading, *(render.table(rows) for rows in tables if rows)])


def _patch(found: Report) -> str:
    cut = "\n(This is only the beginning.)" * found["cut"]
    at = f" at {found['commit']}" * bool(found["commit"])
    return f"{found['branch']}{at}: {found['summary']}\n{found['patch']}{cut}".strip()


def _pushed(order: Report) -> str:
    return f"Pushed {order['pushed']['branch']}, at {order['pushed']['commit'][:12]}."


def _undone(done: Report) -> str:
    number, branch, commit = done["order"], done["branch"], (done["commit"] or "")[:12]
    what = f"step {done['step']} of " * bool(done["step"]) + f"order {number}"
    if not commit:
        return f"Nothing of {what} is left on {branch}, so nothing was changed."
    if not done["changed"]:
        return f"{what.capitalize()} is undone already: by {done['by']}, with {commit}."
    word, effect = ("push", "sends it on") if done["on_main"] else ("resume", "has it reviewed")
    return f"Undid {what}, with {commit} on {branch}. `order {word} {number}` {effect}."
