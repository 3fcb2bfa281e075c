"""The commands of `helix workspace` that deal with git."""

from collections.abc import Sequence
from typing import Annotated

from typer import Argument, Option

from helix_actors.cli.common import Call, Json, group
from helix_actors.cli.render import Report, table

app = group("See, merge and push the seats' branches.")

Project = Annotated[str | None, Argument(help="The project. In its rooms, leave it out.")]


@app.command()
def branches(name: Project = None, as_json: Json = False) -> Call:
    """List each seat's branch, and what it has that is not merged."""
    return Call("workspace.branches", {"name": name}, _listing, as_json)


@app.command()
def diff(
    name: Project = None,
    branch: Annotated[str | None, Argument(help="The branch.")] = None,
    seat: Annotated[str | None, Option(help="Or the seat whose branch it is.")] = None,
    room: Annotated[str | None, Option(help="And its room, if it has several.")] = None,
    as_json: Json = False,
) -> Call:
    """Show a branch's changes, committed or not."""
    arguments = {**_placed(name, branch), "seat": seat, "room": room}
    return Call("workspace.diff", arguments, _patch, as_json)


@app.command()
def merge(
    name: Project = None,
    branch: Annotated[str | None, Argument(help="The branch.")] = None,
    commit: Annotated[str | None, Option(help="Only if it is still at this commit.")] = None,
    as_json: Json = False,
) -> Call:
    """Merge a branch into Helix's main branch. A conflict changes nothing."""
    arguments = {**_placed(name, branch), "commit": commit}
    return Call("workspace.merge", arguments, _merged, as_json)


@app.command()
def push(
    name: Project = None,
    branch: Annotated[str | None, Argument(help="A seat's branch, for a pull request.")] = None,
    as_json: Json = False,
) -> Call:
    """Push the main branch to the source. It is never forced."""
    return Call("workspace.push", _placed(name, branch), _pushed, as_json)


@app.command()
def fetch(name: Project = None, as_json: Json = False) -> Call:
    """Bring the source's new commits into Helix's main branch."""
    return Call("workspace.fetch", {"name": name}, _fetched, as_json)


def _placed(name: str | None, branch: str | None) -> dict[str, str | None]:
    """A branch's name has a slash, and a project's has none."""
    if name and "/" in name and not branch:
        return {"name": None, "branch": name}
    return {"name": name, "branch": branch}


def _listing(found: Sequence[Report]) -> str:
    rows = [
        (
            each["branch"],
            each["seat"],
            each["room"],
            each["ahead"],
            each["problem"] or each["summary"],
        )
        for each in found
    ]
    headings = "Branch", "Seat", "Room", "Ahead", "Not merged"
    return table([headings, *rows], ["ahead"]) if rows else "No seat has a branch yet."


def _patch(found: Report) -> str:
    heading = f"{found['branch']} at {found['commit'][:12]}: {found['summary']}"
    rest = "(The rest is left out. Push the branch to see it all.)" * found["cut"]
    return f"{heading}\n\n{found['patch']}{rest}".rstrip("\n")


def _merged(done: Report) -> str:
    if not done["changed"]:
        return f"{done['into']} already has all of {done['branch']}."
    return (
        f"Merged {done['branch']}. {done['into']} is at {done['commit'][:12]}, and not yet pushed."
    )


def _pushed(done: Report) -> str:
    return f"Pushed {done['branch']}, at {done['commit'][:12]}."


def _fetched(done: Report) -> str:
    news = "Fetched" if done["changed"] else "The source has nothing new"
    return f"{news}. {done['branch']} is at {done['commit'][:12]}."
