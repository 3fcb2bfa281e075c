"""Every command and its options."""

import gc
import json
import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

from helix_actors.cli import branches, council, order, outpost, profiles, render, why, workspace
from helix_actors.cli.common import IN_CHAT, Call, Json, Limit, Seat, ask, group, perform
from helix_actors.control.client import call
from helix_actors.home import Home

app = group("Seats AI models in a team's chat as named colleagues.")
seat = group("Operate a seat.")
turn = group("List, retry and stop turns.")
account = group("Look after a vendor account.")
room = group("List rooms, and move one between the built-in chat and Mattermost.")
person = group("Let people in to the web page, and out.")
request = group("Decide on what seats wait to have approved.")
app.add_typer(request, name="request")
document = group("List, fetch, compare and remove the rooms' documents.")
app.add_typer(document, name="document")
app.add_typer(council.app, name="council")
app.add_typer(workspace.app, name="workspace")
workspace.app.add_typer(branches.app)
app.add_typer(profiles.app, name="profile")
app.add_typer(outpost.app, name="outpost", hidden=True)
app.add_typer(order.app, name="order")
plugin = group("Put the plugin into Mattermost.")
app.add_typer(plugin, name="plugin")
app.add_typer(room, name="room")
app.add_typer(person, name="person")
app.add_typer(seat, name="seat")
app.add_typer(turn, name="turn")
app.add_typer(account, name="account")

_FOLLOW_SECONDS = 0.5

AdminTokenFile = Annotated[
    Path | None,
    Option(help="A file with a Mattermost system admin's token. It is used and not kept."),
]
Document = Annotated[str, Argument(help="The document's name.")]
InRoom = Annotated[str | None, Option(help="Only in this room, by its name or id.")]
Person = Annotated[str, Argument(help="The person's username.")]
Code = Annotated[str, Argument(help="The request's code, from `helix request list`.")]
Turn = Annotated[int, Argument(help="The turn's number, from `helix turn list`.")]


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


@plugin.command("install")
def install_plugin(admin_token_file: AdminTokenFile = None) -> None:
    """Upload and enable it, in place of any earlier version."""
    from helix_actors.cli.plugin import install

    install(Home.find(), admin_token_file)


@plugin.command("save")
def save_plugin(
    output: Annotated[Path, Option("--output", "-o", help="The file.")] = Path(
        "helix-plugin.tar.gz"
    ),
) -> None:
    """Write its bundle, to upload by hand."""
    from helix_actors.cli.plugin import save

    save(Home.find(), output)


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
def status(as_json: Json = False) -> None:
    """Show the connections, the seats and their mailboxes."""
    ask("status", render.status, as_json)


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
    print("Restored. Put back any key files, then run `helix init` and `helix account login`.")


@seat.command("add")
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


@seat.command("restart")
def seat_restart(name: Seat, as_json: Json = False) -> None:
    """End the seat's programs and start it again. Its mailbox and conversations are kept."""
    ask("seat.restart", render.seat, as_json, seat=name)


@seat.command("stop")
def seat_stop(name: Seat, as_json: Json = False) -> None:
    """Stop the seat until it is started. Its messages wait, and their authors are told."""
    ask("seat.stop", render.seat, as_json, seat=name)


@seat.command("start")
def seat_start(name: Seat, as_json: Json = False) -> None:
    """Start a stopped or parked seat."""
    ask("seat.start", render.seat, as_json, seat=name)


@seat.command("switch")
def seat_switch(
    name: Seat, account: Annotated[str, Argument(help="The account.")], as_json: Json = False
) -> None:
    """Go on under another account. One of another provider picks up from the room."""
    ask("seat.switch", render.seat, as_json, seat=name, account=account)


@seat.command("attach")
def seat_attach(
    name: Seat,
    room: Annotated[str | None, Option(help="Which terminal, if several are open.")] = None,
) -> None:
    """Watch and type at the seat's terminal. Deliveries wait. Ctrl-] leaves."""
    from helix_actors.cli.attach import attach

    attach(Home.find(), name, room)


@request.command("list")
def request_list(as_json: Json = False) -> None:
    """Show each command or edit that waits."""
    ask("request.list", render.requests, as_json)


@request.command("allow")
def request_allow(
    code: Code,
    always: Annotated[bool, Option("--always", help="For this conversation.")] = False,
    as_json: Json = False,
) -> None:
    """Allow it once."""
    ask("request.answer", render.ruling, as_json, code=code, verdict="always" if always else "once")


@request.command("deny")
def request_deny(
    code: Code, reason: Annotated[str, Argument(help="For the seat.")] = "", as_json: Json = False
) -> None:
    """Deny it. The turn goes on."""
    ask("request.answer", render.ruling, as_json, code=code, verdict="deny", reason=reason)


@room.command("list")
def room_list(as_json: Json = False) -> None:
    """List the rooms that a seat is in."""
    ask("room.list", render.rooms, as_json)


@room.command("move")
def room_move(
    name: Annotated[str, Argument(help="The room, by its name or id.")],
    target: Annotated[str, Argument(help="A channel of the other chat that the seats are in.")],
    to: Annotated[str, Option(help="mattermost or built-in.")] = "mattermost",
    as_json: Json = False,
) -> None:
    """Re-home a room, with its history and its seats' conversations."""
    ask("room.move", render.moved, as_json, room=name, target=target, to=to.lower())


@document.command("list")
def document_list(room: InRoom = None, as_json: Json = False) -> None:
    """List each document's newest version."""
    ask("document.list", render.documents, as_json, room=room)


@document.command("versions")
def document_versions(name: Document, room: InRoom = None, as_json: Json = False) -> None:
    """List a document's versions."""
    ask("document.versions", render.documents, as_json, name=name, room=room)


@document.command("get")
def document_get(
    name: Document,
    version: Annotated[int | None, Argument(min=1, help="By default, the newest.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A new file, or -. By default, its own name.")
    ] = None,
    room: InRoom = None,
    as_json: Json = False,
) -> None:
    """Save a version, byte for byte."""
    from helix_actors.cli.fetch import fetch

    if "path" in (saved := fetch(Home.find(), name, version, room, output)):
        print(json.dumps(saved, indent=2) if as_json else render.safe(render.fetched(saved)))


@document.command("diff")
def document_diff(
    name: Document,
    old: Annotated[int | None, Argument(min=1, help="By default, the one before NEW.")] = None,
    new: Annotated[int | None, Argument(min=1, help="By default, the newest.")] = None,
    room: InRoom = None,
    as_json: Json = False,
) -> None:
    """Show what changed between two versions of a text."""
    ask("document.diff", render.difference, as_json, name=name, old=old, new=new, room=room)


@document.command("remove")
def document_remove(
    name: Document,
    version: Annotated[int | None, Argument(min=1, help="By default, all of them.")] = None,
    room: InRoom = None,
    as_json: Json = False,
) -> None:
    """Erase a document from the library. The posts that carry it stay in the chat."""
    ask("document.remove", render.withdrawn, as_json, name=name, version=version, room=room)


@person.command("invite")
def person_invite(name: Person, as_json: Json = False) -> None:
    """Print a link that logs this person in, once, within a week."""
    ask("person.invite", render.link, as_json, name=name)


@person.command("list")
def person_list(as_json: Json = False) -> None:
    """List the people who have been invited."""
    ask("person.list", render.people, as_json)


@person.command("remove")
def person_remove(name: Person, as_json: Json = False) -> None:
    """End the person's logins and invitations. What they wrote stays."""
    ask("person.remove", render.removed, as_json, name=name)


@turn.command("list")
def turn_list(
    seat: Annotated[str | None, Option(help="Only this seat's.")] = None,
    finished: Annotated[bool, Option("--all", help="Finished turns too.")] = False,
    limit: Limit = 50,
    as_json: Json = False,
) -> None:
    """List the turns that are not yet posted."""
    ask("turn.list", render.turns, as_json, seat=seat, finished=finished, limit=limit)


@turn.command("retry")
def turn_retry(number: Turn, as_json: Json = False) -> None:
    """Queue a failed or stopped turn again."""
    ask("turn.retry", render.turn, as_json, turn=number)


@turn.command("stop")
def turn_stop(number: Turn, as_json: Json = False) -> None:
    """Stop a waiting or running turn."""
    ask("turn.stop", render.turn, as_json, turn=number)


@account.command("login")
def account_login(
    name: Annotated[str, Argument(help="The account.")],
    host: Annotated[str | None, Option(help="On a remote workspace's host, instead.")] = None,
) -> None:
    """Run the vendor's own login, and keep the result in the account's directory."""
    from helix_actors.cli.login import log_in

    log_in(Home.find(), name, host)
