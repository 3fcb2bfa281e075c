"""Keeping, versions, and what becomes of them through deletions, crashes and a chat's faults."""

from contextlib import suppress

import asyncpg
import httpx2
import pytest

from tests.support.helix import Helix, eventually, living
from tests.support.mattermost import Site, StandIn
from tests.support.model.script import Say, Use
from tests.support.programs import MADE_UP_KEY
from tests.support.talk import Team, open_team

SEATS = {"ada": {"account": "local", "tools": "none"}}


@pytest.fixture(scope="module")
def team(tmp_path_factory, chat):
    with open_team(tmp_path_factory.mktemp("library"), SEATS, chat=chat) as team:
        yield team


@pytest.fixture(scope="module")
def fragile(tmp_path_factory):
    with (
        StandIn() as server,
        Site(server.url, server.admin_token) as site,
        open_team(tmp_path_factory.mktemp("fragile"), SEATS, site=site) as team,
    ):
        server.pending_lifetime = 0  # so that only Helix's own look-up can prevent a repeat
        team.server = server
        yield team


def private_room(team):
    return team.room("ada", private=True)


def share(team, room, text, *files, root=None):
    ids = [team.alice.upload(room, name, data) for name, data in files]
    return {**team.alice.post(room, text, files=ids, root=root), "channel": room, "by": team.alice}


def keep(team, room, *files, root=None):
    return team.notice(share(team, room, "@ada keep", *files, root=root), "kept")


def publish(name, content):
    return Use("publish", {"path": name, "content": content})


def versions(team, room, name):
    found = team.helix.call("document.versions", name=name, room=room.id)
    return [(each["version"], each["removed"]) for each in found]


def test_documents_and_search_follow_a_room_that_moves(tmp_path, site):
    """This comes first: on a real server, the module's daemon would have the same bot."""
    with open_team(tmp_path, SEATS, chat="built-in") as before:
        helix, old = before.helix, private_room(before)
        before.alice.post(old, "a wombat")
        keep(before, old, ("plan.md", b"old plan"), ("only.md", b"numbat"))
        assert "wombat" in before.use("search", channel=old, query="wombat")
        helix.site = site
        after = Team(helix)
        helix.cli(*helix.init_args(after.channel), "--url", site.url, "--brain", "local")
        helix.until(lambda now: now["chat"]["url"] == site.url and now["healthy"])
        keep(after, after.channel, ("plan.md", b"new plan"))
        helix.cli("room", "move", old.name, after.channel.name)

        assert "> a wombat" in after.use("search", query="wombat")
        assert "> numbat" in after.use("search", query="numbat")
        assert "> old plan" in after.use("read_library", document="plan (2).md")
        assert "> new plan" in after.use("read_library", document="plan.md")
        assert "Nothing was found" in before.use("search", channel=old, query="wombat OR numbat")


@pytest.mark.sweep(2)
def test_kept_files_are_listed_searched_and_read_but_never_injected(team):
    room = private_room(team)
    assert "nothing to keep" in keep(team, room)
    assert "library is empty" in team.notice(team.say("@ada library", channel=room), "library")
    text = "é" * 4095 + " é" + " filler" * 1168 + " across pages\n" + "x " * 600_000 + "lastword"
    told = keep(
        team, room, ("long.txt", text.encode()), ("a`b.bin", b"\xff\0"), ("k", MADE_UP_KEY.encode())
    )
    assert "Kept `long.txt`, version 1" in told
    assert "Kept `a_b.bin`, version 1 (2 bytes)" in told
    assert "could not keep `k`: it holds one of Helix's credentials" in told
    assert "filler" not in team.prompt(team.ask("@ada", channel=room))

    pages = [team.use("read_library", channel=room, document="long.txt", page=n) for n in (1, 2)]
    assert "".join(page.split("\n> ")[1].split("\n")[0] for page in pages) in text
    assert [page.count("é") for page in pages] == [4096, 0]
    assert "ends with page 149" in team.use(
        "read_library", channel=room, document="long.txt", page=150
    )
    assert "not text" in team.use("read_library", channel=room, document="a`b.bin")
    assert "Page 2 of 149" in team.use("search", channel=room, query='"across pages"')
    eventually(lambda: "Page 149 of 149" in team.use("search", channel=room, query="lastword"))

    root = share(team, room, "a draft", ("long.txt", b"first"))
    second = share(team, room, "a better one", ("long.txt", b"second"), root=root)
    assert "Kept `long.txt`, version 2 (6 bytes)" in keep(team, room, root=root)
    assert "Already kept: `long.txt`, version 2" in keep(team, room, root=root)
    listing = team.notice(team.say("@ada library", channel=room), "library")
    assert listing.index("[version 2](http") < listing.rindex("[version 1](http")
    assert f"/{second['id']})" in listing or f"/{root['id']})" in listing


def test_versions_are_numbered_compared_and_immutable(team):
    room, helix = private_room(team), team.helix
    first = team.ask("@ada", *[publish("plan.md", "a\nb\n")] * 2, channel=room)
    assert "published this already" in team.results(first)
    second = team.ask("@ada", publish("../plan.md", "a\nc"), channel=room, root=first)
    assert "Published `plan.md`, version 2" in team.results(second)
    assert team.answers(second, topic="file-")[0]["root_id"] == first["id"]
    assert len(team.responses(first, "file-")) == 1
    assert "> -b\n> +c" in team.use("compare_versions", channel=room, document="plan.md")
    assert "> a\n> b" in team.use("read_library", channel=room, document="plan.md", version=1)
    assert "no version 3" in team.use("read_library", channel=room, document="plan.md", version=3)
    assert team.use("list_library", channel=room, document="plan.md").count("Document") == 2

    where = "--room", room.name
    assert "plan.md" in helix.cli("document", "list")
    assert len(helix.cli("document", "versions", "plan.md", *where, "--json")) == 2
    assert "-b\n+c\n\\ No newline" in helix.cli("document", "diff", "plan.md", *where)
    assert helix.cli("document", "get", "plan.md", 1, "-o", "-", *where) == "a\nb\n"
    assert "File exists" in helix.refusal(
        "document", "get", "plan.md", "-o", helix.log_file, *where
    )
    assert "not found" in helix.refusal("document", "get", "plan.txt")
    for change in ("update versions set author = 'eve'", "delete from versions"):
        with pytest.raises(asyncpg.IntegrityConstraintViolationError, match="immutable"):
            helix.sql(change)

    helix.cli("document", "remove", "plan.md", *where)
    assert "has been removed" in team.use("read_library", channel=room, document="plan.md")
    assert "version 3" in team.use("publish", channel=room, path="plan.md", content="anew")


def test_a_file_goes_with_the_post_that_carried_it(team):
    room = private_room(team)
    posts = [share(team, room, "@ada keep", ("notes.txt", b"quagga")) for _ in range(2)]
    team.notice(posts[1], "kept")
    stored = "select count(*) from content_parts where data = 'quagga'"
    assert team.helix.sql(stored) == [(1,)]
    team.alice.delete(posts[1])
    assert "version 1" in team.use("search", channel=room, query="quagga")
    team.alice.delete(posts[0])
    assert "Nothing was found" in team.use("search", channel=room, query="quagga")
    assert team.helix.sql(stored) == [(0,)]

    question = team.ask("@ada", publish("notes.txt", "okapi"), channel=room)
    (post,) = team.answers(question, topic="file-")
    team.helix.settled()
    team.site.admin.delete(post)
    eventually(lambda: versions(team, room, "notes.txt") == [(3, True), (2, True), (1, True)])


def test_a_listing_too_long_for_a_post_is_attached(team):
    room = private_room(team)
    for batch in range(6):
        keep(team, room, *((f"{batch}-{n}-{'x' * 180}", b"x") for n in range(10)))
    (post,) = team.answers(team.say("@ada library", channel=room), topic="library")
    assert "60 documents" in post["message"]
    assert team.alice.download(*post["file_ids"]).count(b"[version 1]") == 60


def test_a_backup_holds_the_library_and_the_index(team, chat, tmp_path):
    if chat != "built-in":
        pytest.skip("one chat is enough")
    room, data = private_room(team), bytes(range(256)) * 5000
    keep(team, room, ("saved.bin", data))
    team.use("search", channel=room, query="saved")
    team.helix.cli("backup", archive := tmp_path / "backup.tar.gz")
    with Helix(tmp_path, None, team.model, SEATS) as other:
        other.home.config_file.unlink()
        other.cli("restore", archive)
        other.up()
        other.cli("document", "get", "saved.bin", "-o", copy := tmp_path / "copy")
        assert copy.read_bytes() == data
        assert other.sql("select 1 from post_words where words @@ to_tsquery('words', 'saving')")


def through_a_crash(team, module, name, when, act):
    helix = team.helix
    helix.settled()
    family = helix.descendants()
    helix.call("test.die_at", module=f"helix_actors.{module}", name=name, when=when, skip=0)
    with suppress(httpx2.TransportError):  # the built-in chat can die before it has responded
        act()
    assert helix.process.wait(60) == -9
    eventually(lambda: not living(family))
    helix.up()


@pytest.mark.parametrize(
    "step",
    [
        ("store.contents", "_add_part", "after"),
        ("store.documents", "publish", "after"),
        ("store.outbox", "record_posted", "before"),
    ],
    ids=lambda step: step[1],
)
@pytest.mark.sweep(4)
def test_a_crash_publishes_once(team, step):
    room = private_room(team)

    def plan(request):
        return Say("done") if request.tool_results else publish("once.txt", room.id)

    through_a_crash(team, *step, lambda: team.ask("@ada", plan, channel=room))
    eventually(lambda: "done" in [post["message"] for post in team.said(room)])
    team.helix.settled()
    (post,) = (post for post in team.said(room) if post.get("file_ids"))
    assert team.alice.download(*post["file_ids"]) == room.id.encode()
    assert versions(team, room, "once.txt") == [(1, False)]


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.sweep(4)
def test_a_crash_keeps_once(team, when):
    room = private_room(team)
    step = "store.keeps", "finish", when
    through_a_crash(team, *step, lambda: share(team, room, "@ada keep", ("once.txt", b"1")))
    eventually(lambda: team.said(room))
    team.helix.settled()
    assert [post["message"] for post in team.said(room)] == ["Kept `once.txt`, version 1 (1 byte)."]


def test_a_stopped_turn_leaves_no_file(fragile):
    team, inboxes = fragile, fragile.helix.home.conversations
    _, hold = team.held("@ada", files=[team.alice.upload(team.channel, "brief.txt", b"x")])
    assert hold.reached.wait(60)
    assert list(inboxes.glob("*/inbox/*/brief.txt"))
    team.say("@ada stop")
    eventually(lambda: not list(inboxes.glob("*/inbox/*")))
    hold.released.set()


def test_a_slow_keep_holds_up_nothing(fragile):
    team = fragile
    hold = team.server.hold_next("GET", "/files/.*")
    order = share(team, team.channel, "@ada keep", ("slow.txt", b"slow"))
    hold.wait()
    team.answer(team.ask("@ada"))
    assert "empty" in team.notice(team.say("@ada library"), "library")
    assert "Kept" in keep(team, private_room(team), ("quick.txt", b"quick"))
    hold.release()
    assert "Kept `slow.txt`" in team.notice(order, "kept")


def test_a_keep_that_the_database_has_forgotten_is_not_announced_again(fragile):
    team, helix = fragile, fragile.helix
    order = share(team, team.channel, "@ada keep", ("again.txt", b"again"))
    team.notice(order, "kept")
    helix.settled()
    helix.sql(
        """with said as (delete from outbox where key like $1 || ':%' returning post_id)
           insert into keeps select post_id, 'ada' from said""",
        order["id"],
    )
    helix.crash("library/keeper")
    eventually(lambda: not helix.sql("select 1 from keeps"))
    helix.settled()
    assert len(team.responses(order)) == 1


def test_an_uncertain_send_attaches_once(fragile):
    team = fragile
    team.server.lose_next_response("POST", "/files")
    team.server.lose_next_response(bots_only=True)
    question = team.ask("@ada", publish("unsure.txt", "once"))
    team.answer(question)
    (post,) = team.responses(question, "file-")
    assert team.alice.download(*post["file_ids"]) == b"once"


def test_a_file_that_the_server_turns_away_is_explained_and_stays_in_the_library(fragile):
    team = fragile
    team.server.fail_next("POST", "/files", 413)
    question = team.ask("@ada", publish("proxied.txt", "too much"))
    team.answer(question)
    (post,) = team.responses(question, "file-")
    assert "could not be attached" in post["message"]
    assert "too large" in post["message"]
    assert team.helix.cli("document", "get", "proxied.txt", "-o", "-") == "too much"


def test_a_file_for_a_room_that_is_lost_goes_to_the_asker(fragile):
    team, room = fragile, private_room(fragile)
    hold = team.server.hold_next("POST", "/files")
    team.ask("@ada", publish("rerouted.txt", "yours"), channel=room)
    hold.wait()
    team.site.remove(room, "ada")
    hold.release()
    direct = team.alice.direct("ada")
    (post,) = eventually(lambda: [post for post in team.said(direct) if post.get("file_ids")])
    assert team.alice.download(*post["file_ids"]) == b"yours"
