"""The built-in chat as people and scripts use it: logins, privacy, files and `helix say`."""

import json
import os
import socket
import subprocess

import httpx2
import pytest

from helix_actors.chat.builtin.model import FILE_BYTES, POST_LENGTH
from helix_actors.errors import HelixError
from tests.support.builtin import Events
from tests.support.helix import Helix, eventually
from tests.support.model.script import Fail, Say
from tests.support.programs import MADE_UP_KEY
from tests.support.talk import new_tag, open_team


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    seats = {"helix": {"account": "local"}, "ada": {"account": "local"}, "bo": {"account": "codex"}}
    with open_team(tmp_path_factory.mktemp("built-in"), seats, chat="built-in") as team:
        team.bob = team.site.person("bob")
        yield team


def refusal(response):
    return response.status_code, response.json()["error"]


def closing_code(events):
    with pytest.raises(EOFError) as closed:
        events.until(lambda _: False)
    return closed.value.args[0]


def routes(channel, post, file):
    c, p = f"/channels/{channel}", f"/posts/{post}"
    return [
        ("GET", f"{c}/posts", None),
        ("POST", f"{c}/posts", {"text": "in"}),
        ("POST", f"{c}/read", {"at": 1}),
        ("POST", f"{c}/files", None),
        ("PUT", f"{c}/members/bob", None),
        ("DELETE", f"{c}/members/alice", None),
        ("GET", f"/files/{file}", None),
        ("GET", f"{p}/thread", None),
        ("PATCH", p, {"text": "mine"}),
        ("DELETE", p, None),
        ("PUT", f"{p}/reactions/eyes", None),
    ]


def test_the_link_that_helix_up_prints_logs_the_owner_in_once(team):
    (link,) = (word for word in team.helix.log.split() if "#login=" in word)
    assert link.startswith("http://127.0.0.1:")
    owner = team.site.log_in({"name": "owner", "link": link})
    assert owner.api("GET", "/state")["me"]["operator"]
    with pytest.raises(httpx2.HTTPStatusError, match="has been used"):
        team.site.log_in({"name": "owner", "link": link})
    assert team.helix.cli("open").strip() != link
    assert owner.token not in team.helix.dump()


def test_an_invitation_is_no_token_and_expires(team):
    invitation = team.helix.cli("person", "invite", "@Carol", "--json")
    assert invitation["name"] == "carol"
    code = invitation["link"].partition("=")[2]
    assert team.site.request(code, "GET", "/state").status_code == 401
    team.helix.sql("update helix_chat.logins set expires_at = now() where name = 'carol'")
    assert team.site.request(None, "POST", "/login", {"code": code}).status_code == 401
    assert "a seat is called `ada`" in team.helix.refusal("person", "invite", "ada")
    assert "not reserved" in team.helix.refusal("person", "invite", "all")


@pytest.mark.parametrize("blank", ["@", " "])
def test_a_blank_name_is_not_given_the_owners_link(team, blank):
    assert "a person's name is" in team.helix.refusal("person", "invite", blank)


def test_every_request_needs_a_login(team):
    post = team.alice.post(team.channel, "@bob hello")
    others = [("GET", "/state", None), ("POST", "/actions/status", {}), ("POST", "/channels", {})]
    for method, path, body in [*routes(team.channel.id, post["id"], "x"), *others]:
        for token in (None, "wrong"):
            assert team.site.request(token, method, path, body).status_code == 401, path
    for path in ("live", "terminal"):
        with Events(team.site.url, path, token="wrong") as events:
            assert closing_code(events) == 4401


def test_a_private_room_is_as_if_it_were_not_there(team):
    room = team.site.channel(team.alice, private=True)
    with team.bob.events() as bobs:
        file = team.alice.upload(room, "secret.txt", b"secret")
        post = team.alice.post(room, "secret", files=[file])
        for method, path, body in routes(room.id, post["id"], file):
            assert team.bob.request(method, path, body).status_code == 404, path
        assert room.id not in str(team.bob.api("GET", "/state"))
        team.alice.post(team.channel, "@bob public")
        assert bobs.next()["post"]["message"] == "@bob public"
    with pytest.raises(httpx2.HTTPStatusError, match="404"):
        team.alice.post(team.channel, "a thread elsewhere", root=post)
    with pytest.raises(httpx2.HTTPStatusError, match="attach it again"):
        team.bob.post(team.channel, "somebody else's", files=[file])


def test_only_operators_have_control_actions(team):
    def all_actions():
        with pytest.raises(HelixError) as listed:
            team.helix.call("?")
        return str(listed.value).partition("choose from: ")[2].split(", ")

    assert {"seat.restart", "person.invite", "settings.change", "say"} < set(all_actions())
    for action in all_actions():
        assert team.bob.request("POST", f"/actions/{action}", {"seat": "ada"}).status_code == 403
    assert team.bob.request("PATCH", f"/channels/{team.channel.id}", {}).status_code == 403
    with Events(team.site.url, "terminal", token=team.bob.token, seat="bo") as terminal:
        assert closing_code(terminal) == 4403

    def name_operators(*names):
        team.helix.config["web"]["operators"] = list(names)
        team.helix.save()
        team.helix.call("reload")

    name_operators("@Bob")
    assert team.bob.api("POST", "/actions/seat.restart", {"seat": "ada"})["seat"] == "ada"
    with team.bob.events() as events:
        name_operators()
        assert closing_code(events) == 4403


def test_a_removed_person_is_cut_off_at_once(team):
    person = team.site.person()
    unused = team.helix.call("person.invite", name=person.name)
    with person.events() as events:
        team.helix.cli("person", "remove", person.name)
        assert closing_code(events) == 4401
    assert person.request("GET", "/state").status_code == 401
    with pytest.raises(httpx2.HTTPStatusError):
        team.site.log_in(unused)
    assert person.name not in team.helix.cli("person", "list")


def test_people_change_only_their_own_posts(team):
    post = team.alice.post(team.channel, "@bob mine")
    path = f"/posts/{post['id']}"
    assert team.bob.request("PATCH", path, {"text": "no"}).status_code == 403
    assert team.site.admin.request("PATCH", path, {"text": "no"}).status_code == 403
    assert team.bob.request("DELETE", path).status_code == 403
    team.site.admin.delete(post)
    assert team.alice.request("GET", f"{path}/thread").status_code == 404


def test_a_page_hears_threads_edits_reactions_and_deletions(team):
    with team.bob.events() as events:
        root = team.alice.post(team.channel, "@bob a topic")
        reply = team.alice.post(team.channel, "@bob more", root=root)
        team.alice.edit(reply, "@bob less")
        team.bob.api("PUT", f"/posts/{root['id']}/reactions/+1")
        team.alice.delete(root)
        heard = [events.expect("post")["post"] for _ in range(7)]
    assert [(p["message"], p["replies"], len(p["reactions"]), p["deleted"]) for p in heard] == [
        ("@bob a topic", 0, 0, False),
        ("@bob more", 0, 0, False),
        ("@bob a topic", 1, 0, False),
        ("@bob less", 0, 0, False),
        ("@bob a topic", 1, 1, False),
        ("", 1, 0, True),
        ("", 0, 0, True),
    ]


def test_a_repeated_post_is_one_post_and_is_answered_once(team):
    body = {"text": f"@ada {(tag := new_tag())}", "key": tag}
    first, second = (
        team.alice.api("POST", f"/channels/{team.channel.id}/posts", body) for _ in range(2)
    )
    assert first["id"] == second["id"]
    team.answered_once_in_order([{**first, "tag": tag, "channel": team.channel, "by": team.alice}])


@pytest.mark.parametrize("size", [0, 1, 512 * 1024, 3_000_001])
def test_a_file_comes_back_byte_for_byte_and_goes_with_its_post(team, size):
    data = os.urandom(size)
    file = team.alice.upload(team.channel, "../é <b>.html", data)
    assert team.bob.request("GET", f"/files/{file}").status_code == 404
    post = team.alice.post(team.channel, "@bob", files=[file])
    assert post["files"] == [{"id": file, "name": "../é <b>.html", "size": size}]
    response = team.bob.request("GET", f"/files/{file}")
    assert (response.content, response.headers["Content-Type"]) == (
        data,
        "application/octet-stream",
    )
    team.alice.delete(post)
    assert team.helix.sql("select from helix_chat.file_parts where file = $1", file) == []


def test_bad_input_gets_a_reason(team):
    posts = f"/channels/{team.channel.id}/posts"
    for method, path, body, status, why in [
        ("POST", posts, {"text": " \n"}, 400, "needs some text"),
        ("POST", posts, {"text": "x" * (POST_LENGTH + 1)}, 413, "attach it as a file"),
        ("POST", posts, {"text": "x" * 300_000}, 413, "bytes long at most"),
        ("POST", posts, {"txt": "x"}, 400, "text: Field required"),
        ("POST", posts, {"text": "x", "thread": "\0"}, 400, "nothing could have"),
        ("GET", f"{posts}?limit=0", None, 400, "limit"),
        ("POST", "/channels", {"name": "#General"}, 400, "already a channel"),
        ("POST", "/channels", {"name": "a/b"}, 400, "a channel's name"),
        ("POST", "/channels", {"name": "new", "members": ["nobody"]}, 404, "`nobody`"),
        ("POST", "/directs", {"members": []}, 400, "between 2 and"),
    ]:
        found, reason = refusal(team.alice.request(method, path, body))
        assert (found, why in reason) == (status, True), reason
    assert team.alice.post(team.channel, "@bob a\0b")["message"] == "@bob a\ufffdb"
    assert team.alice.post(team.channel, f"@bob {MADE_UP_KEY}")["message"] == "@bob [redacted]"
    assert "crashed" not in team.helix.log


def test_a_file_over_the_limit_is_refused_before_it_is_sent(team):
    address = httpx2.URL(team.site.url)
    with socket.create_connection((address.host, address.port), 10) as connection:
        connection.sendall(
            f"POST /api/channels/{team.channel.id}/files HTTP/1.1\r\nHost: x\r\n"
            f"Authorization: Bearer {team.alice.token}\r\n"
            f"Content-Length: {FILE_BYTES + 1}\r\n\r\n".encode()
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_mention_where_no_seat_is_gets_a_word(team):
    room = team.room()
    team.alice.post(room, "@ada are you there?")
    assert "not asked: `@ada`" in team.alice.posts(room, system=True)[-1]["message"]


def say(team, *args, plan=(), **options):
    team.model.script.plans[tag := new_tag()] = list(plan)
    argv = team.helix.argv("say", *(arg.replace("{}", tag) for arg in args))
    done = subprocess.run(argv, env=team.helix.env, capture_output=True, text=True, **options)
    return done.returncode, done.stdout.replace(tag, "it"), done.stderr


def test_say_prints_the_replies_and_nothing_else(team):
    assert say(team, "general", "{}", "--wait") == (0, "answer to it\n", "")
    assert say(team, "@Ada", "{}", "--wait", plan=[Say("\x1b[2J")]) == (0, "<U+001B>[2J\n", "")
    assert say(team, "#General", "-", "--wait", input="é" * 16_000)[1] == "answer to None\n"
    both = say(team, "general", "@ada @helix {}", "--wait")[1]
    assert sorted(both.splitlines()) == ["@ada: answer to it", "@helix: answer to it"]
    root = say(team, "general", "@bob a topic")[1].strip()
    result = json.loads(say(team, "general", "{}", "--thread", root, "--wait", "--json")[1])
    assert [(reply["seat"], reply["text"]) for reply in result["replies"]] == [
        ("helix", "answer to it")
    ]
    assert result["replies"][0]["post"] in str(team.alice.api("GET", f"/posts/{root}/thread"))


def test_say_takes_input_that_is_not_utf_8(team):
    env = team.helix.env | {"PYTHONIOENCODING": "utf-8:strict"}  # as in en_US.UTF-8
    argv = team.helix.argv("say", "general", "-")
    subprocess.run(argv, env=env, input=b"@bob caf\xe9", check=True)
    assert "@bob caf\ufffd" in [post["message"] for post in team.alice.posts(team.channel)]


def test_say_fails_when_no_answer_comes(team):
    status, printed, why = say(team, "general", "{}", "--wait", plan=[Fail("server")])
    assert (status, printed) == (1, "")
    assert "HTTP 500" in why
    assert "asks no seat" in say(team, "general", "@bob hello", "--wait")[2]
    assert "asks no seat" in say(team, team.room().name, "hello", "--wait")[2]
    team.helix.trace(team.say("Hello", channel=(shelved := team.room("ada"))))
    team.helix.call("workspace.create", name="shelf")
    team.helix.call("workspace.attach", name="shelf", room=shelved.id)
    team.helix.call("workspace.archive", name="shelf")
    status, _, why = say(team, shelved.name, "@ada", "--wait")
    assert (status, "archived" in why, "asks no seat" in why) == (1, True, False)
    assert "did you mean `general`?" in say(team, "genral", "hello")[2]
    team.helix.call("seat.stop", seat="ada")
    status, _, why = say(team, "general", "@ada", "--timeout", "0.3")
    team.helix.call("seat.start", seat="ada")
    assert (status, "the message is kept" in why) == (1, True)


def test_watching_a_terminal_holds_nothing_up(team):
    team.answer(team.ask("@bo"))
    with Events(team.site.url, "terminal", token=team.site.admin.token, seat="bo") as terminal:
        terminal.next()
        terminal.send({"keys": "ignored"})
        question = team.ask("@bo")
        terminal.until(lambda picture: f"answer to {question['tag']}" in str(picture), 60)
    assert "ignored" not in team.prompt(question)


def test_settings_are_changed_in_the_file_but_never_a_command(team):
    def change(key, value):
        body = {"key": key.split("."), "value": value}
        return team.site.admin.request("POST", "/actions/settings.change", body)

    before = team.helix.home.config_file.read_text()
    assert change("seats.ada.role", 'Say "hi"\n[x]').json() == {"changed": ["ada"]}
    question = team.ask("@ada")
    team.answer(question)
    assert 'Say "hi" [x]' in team.requests(question)[-1].system
    assert "only in helix.toml" in refusal(change("accounts.codex.command", "sh"))[1]
    assert "'none', 'ask' or 'auto'" in refusal(change("seats.ada.tools", "yes"))[1]
    assert change("seats.ada.role", None).is_success
    assert team.helix.home.config_file.read_text() == before
    assert MADE_UP_KEY not in str(team.site.admin.api("POST", "/actions/settings"))


def test_posts_files_and_logins_outlast_a_kill_and_a_backup(team, tmp_path):
    def unstamped(posts):
        """A reaction may be set again, since nothing waits for its record to reach the disk."""
        return [post | {"changed_at": None} for post in posts]

    file = team.alice.upload(team.channel, "kept", b"kept")
    earlier = team.ask("@ada", files=[file])
    team.answer(earlier)
    team.helix.quiet()
    eventually(lambda: not team.helix.sql("select from turns where shown is distinct from state"))
    posts = unstamped(team.alice.posts(team.channel))
    team.helix.kill()
    team.helix.cli("backup", tmp_path / "backup")
    team.helix.up()
    assert unstamped(team.alice.posts(team.channel)) == posts

    with Helix(tmp_path, None, team.model, team.helix.config["seats"]) as restored:
        restored.cli("restore", tmp_path / "backup")
        restored.up()
        original, team.site._helix = team.site._helix, restored
        try:
            assert unstamped(team.alice.posts(team.channel)) == posts
            assert team.alice.download(file) == b"kept"
            question = team.ask("@ada")
            team.answer(question)
            assert earlier["tag"] in str(team.requests(question)[-1].prompts[:-1])
        finally:
            team.site._helix = original


def test_the_chat_outlasts_its_database(team):
    team.helix.kill_postgres()
    eventually(lambda: team.helix.tree()["database"]["restarts"])
    team.helix.until(lambda now: now["healthy"])
    team.answer(team.ask("@ada"))


def test_a_service_prints_no_link_and_a_busy_port_is_named(tmp_path, model):
    with Helix(tmp_path, None, model, {"ada": {"account": "local"}}) as helix:
        helix.up(JOURNAL_STREAM="1:1")
        eventually(lambda: "daemon.ready" in helix.log)
        helix.stop()
        assert "#login" not in helix.log
        with socket.create_server(("127.0.0.1", 0)) as taken:
            helix.config["web"]["port"] = taken.getsockname()[1]
            helix.save()
            helix.up()
            assert "already in use); change [web]" in helix.refusal("open")
            assert helix.cli("say", "general", "@ada", "--wait") == "ok\n"
