"""`helix workspace`: the tree, and each project's settings."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Annotated, Literal

from typer import Argument, BadParameter, Context, Option

from helix_actors.cli.common import IN_CHAT, Call, Json, group
from helix_actors.cli.render import Report, table

app = group("Arrange systems, projects and work orders, and their channels.")

Name = Annotated[str, Argument(help="A system, project or work order.")]
Here = Annotated[str | None, Argument(help="The project. In its rooms, leave it out.")]
Room = Annotated[str | None, Argument(help="The channel's name or id. In it, leave this out.")]


@app.command("list")
def list_(
    archived: Annotated[bool, Option("--archived", help="With what is archived.")] = False,
    as_json: Json = False,
) -> Call:
    """Draw the tree."""
    return Call("workspace.list", {"archived": archived}, _tree, as_json)


@app.command()
def show(name: Here = None, as_json: Json = False) -> Call:
    """Show a node's place, channels and settings."""
    return Call("workspace.show", {"name": name}, _node, as_json)


@app.command()
def create(
    context: Context,
    name: Annotated[str, Argument(help="Letters, digits and ._-")],
    kind: Annotated[
        Literal["project", "system", "order"], Option(help="What it is.", case_sensitive=False)
    ] = "project",
    parent: Annotated[
        str | None, Option(help="The system that it is in; an order's project.")
    ] = None,
    source: Annotated[str | None, Option(help="A git repository or a directory.")] = None,
    branch: Annotated[str | None, Option(help="The main branch, if not the default.")] = None,
    host: Annotated[str | None, Option(help="Where it runs, as `ssh` takes it.")] = None,
    as_json: Json = False,
) -> Call:
    """Add a project, a system or a work order."""
    if source and not host and context.obj != IN_CHAT and _is_relative(source):
        source = os.path.abspath(source)  # noqa: PTH100  # the daemon has another working directory
    arguments = {"name": name, "kind": kind, "parent": parent}
    arguments |= {"source": source, "branch": branch, "host": host}
    return Call("workspace.create", arguments, partial(_done, "Created"), as_json)


@app.command()
def rename(
    name: Name, to: Annotated[str, Argument(help="Its new name.")], as_json: Json = False
) -> Call:
    """Rename a node. Its files and conversations stay."""
    return Call("workspace.rename", {"name": name, "to": to}, partial(_done, "Renamed"), as_json)


@app.command()
def move(
    name: Name,
    parent: Annotated[str | None, Argument(help="A system. With none, the top.")] = None,
    as_json: Json = False,
) -> Call:
    """Move a project or a system."""
    arguments = {"name": name, "parent": parent}
    return Call("workspace.move", arguments, partial(_done, "Moved"), as_json)


@app.command()
def archive(name: Name, as_json: Json = False) -> Call:
    """Put a node away, with all that is in it. Nothing is deleted."""
    return Call("workspace.archive", {"name": name}, partial(_done, "Archived"), as_json)


@app.command()
def restore(name: Name, as_json: Json = False) -> Call:
    """Bring back what was archived."""
    return Call("workspace.restore", {"name": name}, partial(_done, "Restored"), as_json)


@app.command()
def attach(name: Name, room: Room = None, as_json: Json = False) -> Call:
    """Give a channel to a node."""
    return Call("workspace.attach", {"name": name, "room": room}, _placed, as_json)


@app.command()
def detach(room: Room = None, as_json: Json = False) -> Call:
    """Take a channel out of the tree."""
    return Call("workspace.detach", {"room": room}, _placed, as_json)


@app.command("set")
def set_(
    name: Here = None,
    default_seat: Annotated[str | None, Option(help="Who gets unaddressed messages.")] = None,
    mcp_servers: Annotated[
        list[str] | None,
        Option("--mcp-server", "--mcp-servers", help="All of them: repeat it, or use commas."),
    ] = None,
    profile: Annotated[list[str] | None, Option(help="SEAT=PROFILE. It can be repeated.")] = None,
    as_json: Json = False,
) -> Call:
    """Change a project's settings. An empty value clears one."""
    if default_seat is None and not (mcp_servers or profile):
        raise BadParameter("give --default-seat, --mcp-server or --profile")
    if any("=" not in each for each in profile or ()):
        raise BadParameter("write SEAT=PROFILE, or SEAT= to clear it", param_hint="--profile")
    arguments = {
        "name": name,
        "default_seat": default_seat,
        "mcp_servers": ",".join(mcp_servers).split(",") if mcp_servers else None,
        "profiles": dict(each.split("=", 1) for each in profile or ()),
    }
    return Call("workspace.set", arguments, partial(_done, "Changed"), as_json)


@app.command()
def close(name: Here = None, as_json: Json = False) -> Call:
    """Let go of all that a project has running. The next message opens it again."""
    return Call("workspace.close", {"name": name}, _closed, as_json)


def _is_relative(source: str) -> bool:
    """To git, a colon before the first slash makes an address."""
    return not source.lstrip().startswith(("/", "~")) and ":" not in source.partition("/")[0]


def _tree(nodes: Sequence[Report]) -> str:
    children = defaultdict[int | None, list[Report]](list)
    for node in nodes:
        children[node["parent"]].append(node)

    def rows(node: Report, branch: str, stem: str) -> Iterator[Sequence[str]]:
        yield branch + node["name"], _kind(node), _channels(node)
        for child in (inside := children[node["id"]]):
            last = child is inside[-1]
            yield from rows(
                child, stem + ("└─ " if last else "├─ "), stem + ("   " if last else "│  ")
            )

    drawn = [row for top in children[None] for row in rows(top, "", "")]
    return (
        table(drawn) if drawn else "Nothing to show. `helix workspace create NAME` adds a project."
    )


def _node(node: Report) -> str:
    rows = [(_kind(node), " / ".join([*node["ancestors"], node["name"]]))]
    rows.append(("channels", _channels(node) or "none"))
    if settings := node["settings"]:
        profiles = (f"{seat}={profile}" for seat, profile in settings["profiles"].items())
        rows += [(key, settings[key]) for key in ("host", "repository", "branch", "directory")]
        rows.append(("default seat", settings["default_seat"] or "not set, so helix"))
        rows.append(("MCP servers", ", ".join(settings["mcp_servers"])))
        rows.append(("profiles", ", ".join(profiles)))
    return table(row for row in rows if row[1])


def _done(verb: str, node: Report) -> str:
    return "\n".join([f"{verb}.", _node(node), *node.get("warnings", ())])


def _placed(done: Report) -> str:
    now = f"is in {done['node']}" if done["node"] else "is outside the tree"
    before = f", and no longer in {done['was_in']}" * (done["was_in"] not in (None, done["node"]))
    afresh = " Its seats start afresh, from its latest posts." * done["afresh"]
    return "\n".join([f"#{done['room']} {now}{before}.{afresh}", *done.get("warnings", ())])


def _closed(done: Report) -> str:
    if not done["closed"]:
        return f"{done['name']} has no project to close."
    return f"Closed {', '.join(done['closed'])}. A turn that is under way ends first."


def _kind(node: Report) -> str:
    return f"archived {node['kind']}" if node["archived"] else str(node["kind"])


def _channels(node: Report) -> str:
    return " ".join(f"#{channel['name']}" for channel in node["channels"])
