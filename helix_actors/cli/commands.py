"""The commands that stand alone, and the list of groups. Each group has a module."""

import gc
import json
import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

from helix_actors.cli import (
    account,
    branches,
    council,
    document,
    order,
    outpost,
    person,
    plain,
    plugin,
    profiles,
    render,
    request,
    room,
    seat,
    turn,
    why,
    workspace,
)
from helix_actors.cli.common import (
    IN_CHAT,
    AdminTokenFile,
    Call,
    Json,
    Limit,
    ask,
    group,
    perform,
)
from helix_actors.control.client import call
from helix_actors.home import Home

app = group("Seats AI models in a team's chat as named colleagues.")
app.add_typer(request.app, name="request")
app.add_typer(document.app, name="document")
app.add_typer(council.app, name="council")
app.add_typer(workspace.app, name="workspace")
workspace.app.add_typer(branches.app)
app.add_typer(profiles.app, name="profile")
app.add_typer(outpost.app, name="outpost", hidden=True)
app.add_typer(order.app, name="order")
app.add_typer(plugin.app, name="plugin")
app.add_typer(room.app, name="room")
app.add_typer(person.app, name="person")
app.add_typer(seat.app, name="seat")
app.add_typer(turn.app, name="turn")
app.add_typer(account.app, name="account")

_FOLLOW_SECONDS = 0.5


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"helix {version('helix-actors')}")
        raise Exit


@app.callback(result_callback=perform)
def _options(
    version: Annotated[
        bool, Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


@app.command()
def init(
    team: Annotated[str | None, Option(help="The team, as its address spells it.")] = None,
    channel: Annotated[str | None, Option(help="The channel to map, likewise.")] = None,
    admin_token_file: AdminTokenFile = None,
    url: Annotated[str | None, Option(help="The server, if helix.toml names none yet.")] = None,
    brain: Annotated[
        str | None,
        Option(help="What answers as @helix: an account, a vendor, a server's URL, cpu or none."),
    ] = None,
    model: Annotated[str | None, Option(help="The brain's model.")] = None,
    operator: Annotated[
        bool | None, Option("--operator/--no-operator", help="Name the admin as an operator.")
    ] = None,
    plugin: Annotated[bool, Option(help="Install the Mattermost plugin.")] = True,
) -> None:
    """Join a Mattermost team: make the seats' bots, and map a channel. Safe to repeat."""
    from helix_actors.cli.init import Answers, initialise

    given = Answers(url, team, channel, admin_token_file, brain, model, operator, plugin)
    initialise(Home.find(), given)


@app.command()
def doctor(as_json: Json = False) -> None:
    """Check all that each seat depends on, and name the cure for what is wrong."""
    from helix_actors.doctor import examine, report

    findings = examine(Home.find())
    print(report.as_json(findings) if as_json else render.safe(report.as_text(findings)))
    raise Exit(0 if report.is_healthy(findings) else 1)


@app.command()
def up() -> None:
    """Run the daemon in the foreground."""
    gc.disable()  # until the daemon has its imports, which would be searched in vain
    import trio

    from helix_actors import daemon

    trio.run(daemon.run, Home.find())


@app.command("open")
def open_page(as_json: Json = False) -> None:
    """Print a link that logs you in to the web page, once."""
    ask("person.invite", render.link, as_json)


@app.command()
def say(
    room: Annotated[str, Argument(help="A built-in channel, or @NAME for a direct message.")],
    text: Annotated[str, Argument(help="The message, or - for standard input.")],
    wait: Annotated[bool, Option("--wait", help="Print the replies as they come.")] = False,
    timeout: Annotated[float, Option(min=0, help="Seconds to wait. 0 is no limit.")] = 0,
    thread: Annotated[str | None, Option(help="Reply in this post's thread.")] = None,
    as_json: Json = False,
) -> None:
    """Post in the built-in chat."""
    from helix_actors.cli.say import say

    say(Home.find(), room, text, thread, timeout if wait or timeout else None, as_json)


@app.command()
def status(as_json: Json = False) -> Call:
    """Show the connections, the seats and their mailboxes."""
    return plain.status(as_json=as_json)


@app.command()
def tree(as_json: Json = False) -> None:
    """Show the live supervision tree."""
    ask("tree", render.tree, as_json)


@app.command()
def events(
    limit: Limit = 50,
    follow: Annotated[bool, Option("--follow", "-f", help="Go on showing new ones.")] = False,
    as_json: Json = False,
) -> None:
    """Show what has happened lately. With --follow, JSON is one event a line."""
    if not follow:
        return ask("events", render.events, as_json, limit=limit)
    after = 0
    while True:
        for event in call(Home.find(), "events", limit=10_000 if after else limit, after=after):
            print(json.dumps(event) if as_json else render.safe(render.events([event])), flush=True)
            after = event["id"]
        time.sleep(_FOLLOW_SECONDS)


@app.command()
def trace(
    post: Annotated[str, Argument(help="The id or link of a message, or of a reply to it.")],
    as_json: Json = False,
) -> None:
    """Tell a message's whole story, with times."""
    ask("trace", render.trace, as_json, post=post)


@app.command("why")
def ask_why(
    context: Context,
    place: Annotated[str, Argument(metavar="FILE:LINE", help="Such as src/cart.py:12.")],
    project: order.Project = None,
    number: Annotated[
        int | None, Option("--order", help="Read this order's branch, not the main one.")
    ] = None,
    as_json: Json = False,
) -> Call:
    """Say which request, step, seat and turn a line comes from."""
    return why.question(place, project, number, as_json=as_json, in_chat=context.obj == IN_CHAT)


@app.command()
def usage(
    by: Annotated[str, Option(help="seat, account, room, person or day.")] = "seat",
    days: Annotated[int, Option(min=1, help="Today and the days before it, in UTC.")] = 30,
    as_json: Json = False,
) -> None:
    """Total the turns and their tokens, and show how the budgets stand."""
    ask("usage", render.usage, as_json, by=by.lower(), days=days)


@app.command()
def reload(as_json: Json = False) -> None:
    """Apply changes to helix.toml. Seats that did not change are not touched."""
    ask("reload", render.reloaded, as_json)


@app.command()
def backup(file: Annotated[Path, Argument(help="The archive to write.")]) -> None:
    """Save everything but credentials. The daemon may be running."""
    from helix_actors.backup.save import back_up

    back_up(Home.find(), file, lambda name: print(f"Left out {name!r}."))
    print(f"Saved {file}.")


@app.command()
def restore(file: Annotated[Path, Argument(help="An archive from `helix backup`.")]) -> None:
    """Fill an empty home and database from a backup."""
    from helix_actors.backup.restore import restore

    restore(Home.find(), file)
    print("Restored, without credentials. `helix doctor` names any that are missing.")
