"""The daemon's side of the Mattermost plugin: who is let in, and to what."""

import json
import re
import tarfile
import threading
from contextlib import aclosing, contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx2
import pytest
import trio
from trio_websocket import open_websocket_url

from helix_actors.chat.mattermost.rest import Rest
from helix_actors.control.actions import _GROUPS
from helix_actors.credentials import Credentials
from helix_actors.doctor.findings import Note
from helix_actors.doctor.plugin import check
from tests.support import council
from tests.support.helix import Helix, eventually
from tests.support.mattermost.client import Site
from tests.support.model.script import Hold, Say, Use
from tests.support.model.server import ModelServer
from tests.support.talk import Script, open_team

SEATS = {name: {"account": "local"} for name in ("helix", "ada")}
WITH_A_TERMINAL = {"cy": {"account": "claude"}}
ACTIONS = [group.prefix + name for group in _GROUPS for name in vars(group) if name[0] != "_"]
ELSEWHERE = "http://127.0.0.1:1"


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with open_plugin(tmp_path_factory.mktemp("plugin"), SEATS | WITH_A_TERMINAL) as team:
        yield team


@contextmanager
def open_plugin(directory, seats, **options):
    with open_team(directory, seats, **options) as team, httpx2.Client() as team.http:
        team.name_operators("alice")
        team.web = team.helix.call("status")["web"]["url"].rstrip("/")
        team.api = f"{team.web}/plugins/helix/api/"
        yield team


def ask(team, person, path, body=None, **headers):
    """As the plugin does. A header that is None is left out."""
    usual = {
        "Cookie": f"MMCSRF=x; MMAUTHTOKEN={getattr(person, 'token', person)}",
        "Origin": team.site.url,
        "X-Requested-With": "XMLHttpRequest",
    }
    sent = {name: value for name, value in (usual | headers).items() if value is not None}
    method = "GET" if body is None else "POST"
    return team.http.request(method, team.api + path, json=body, headers=sent)


def terminal(team, person, origin, meanwhile=None, **greeting):
    """Why it was closed. `meanwhile` is called once it shows a screen."""
    headers = [("Cookie", f"MMAUTHTOKEN={person.token}"), *[("Origin", origin)] * bool(origin)]

    async def listen():
        address = "ws" + team.api.removeprefix("http") + "terminal"
        async with open_websocket_url(address, extra_headers=headers) as socket:
            await socket.send_message(json.dumps({"seat": "helix", **greeting}))
            frame = json.loads(await socket.get_message())
            if meanwhile:
                assert "error" not in frame
                meanwhile()
            with trio.fail_after(60):
                while "error" not in frame:
                    frame = json.loads(await socket.get_message())
            return frame["error"]

    return trio.run(listen)


def test_each_request_is_its_own_mattermost_logins(team):
    sam = team.site.person()
    assert ask(team, team.alice, "overview").json()["me"] == {"name": "alice", "operator": True}
    assert ask(team, sam, "overview").json()["me"] == {"name": sam.name, "operator": False}
    assert ask(team, team.site.admin, "overview").json()["me"]["operator"] is False
    assert ask(team, team.alice, "actions/status", {}, Origin=None).json()["healthy"]

    team.site.admin.api("DELETE", f"/users/{sam.id}")
    for stranger in (sam, team.site.bot(), "", "x" * 26, "a%0d%0aX: y", "../users/me"):
        assert ask(team, stranger, "overview").status_code == 401
    as_bearer = {"Cookie": None, "Authorization": f"Bearer {team.alice.token}"}
    assert ask(team, team.alice, "overview", **as_bearer).status_code == 401
    assert team.alice.token not in team.helix.log


def test_a_member_an_ended_login_and_another_origin_are_refused_every_action(team):
    sam, expired = team.site.person(), team.site.person("alice")
    expired.api("POST", "/users/logout")
    assert len(ACTIONS) > 50
    for path in (f"actions/{action}" for action in ACTIONS):
        assert ask(team, sam, path, {}).status_code == 403
        assert ask(team, expired, path, {}).status_code == 401
        assert ask(team, team.alice, path, {}, Origin=ELSEWHERE).status_code == 403
    for headers in ({"Origin": "null"}, {"X-Requested-With": None}, {"Origin": "http://[:x"}):
        assert ask(team, team.alice, "actions/status", {}, **headers).status_code == 403
    for action in ("person.invite", "say"):
        assert "no action" in ask(team, team.alice, f"actions/{action}", {}).json()["error"]

    assert "operator" in terminal(team, sam, team.site.url)
    assert "not logged in" in terminal(team, expired, team.site.url)
    for origin in (ELSEWHERE, None):
        assert "Mattermost's own page" in terminal(team, team.alice, origin)


def test_a_logout_closes_a_terminal_that_is_open(team):
    alice, room = team.site.person("alice"), team.room("cy")
    team.answer(team.ask("@cy", channel=room))
    log_out = partial(alice.api, "POST", "/users/logout")
    why = terminal(team, alice, team.site.url, log_out, seat="cy", room=room.name)
    assert "not logged in" in why


def test_only_mattermosts_page_may_read_an_answer(team):
    for origin, allowed in ((team.site.url, team.site.url), (ELSEWHERE, None)):
        asking = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        before = team.http.options(team.api + "actions/status", headers=asking)
        answer = ask(team, team.alice, "overview", Origin=origin)
        for response in (before, answer):
            assert response.headers.get("Access-Control-Allow-Origin") == allowed


def test_people_see_the_nodes_work_and_councils_of_their_own_channels(team):
    sam, room, hold = team.site.person(), team.room(*SEATS), Hold(Say("Done."))
    council.seat_council(team, council.agreeable)
    number = council.ended(team, council.convene(team, *SEATS, channel=room))["id"]
    team.helix.call("workspace.create", name="shop")
    team.helix.call("workspace.attach", name="shop", room=room.id)
    asked = team.ask("@ada", hold, channel=room)
    assert hold.reached.wait(30)

    seen = ask(team, sam, "overview").json()
    assert (seen["tree"], seen["activity"]) == ([], {})
    assert room.id not in seen["seated"]
    assert ask(team, sam, f"channels/{room.id}/councils").status_code == 404
    assert "no council" in ask(team, sam, f"councils/{number}").json()["error"]
    assert ask(team, sam, "channels/me%3Fx=/councils").status_code == 404

    for channel in (room, seatless := team.room()):
        team.site.add(channel, sam)
    seen = ask(team, sam, "overview").json()
    assert {room.id, seatless.id} & set(seen["seated"]) == {room.id}
    (listed,) = (each for each in team.helix.call("room.list") if each["id"] == room.id)
    assert seen["seated"][room.id] == len(listed["seats"])
    assert [node["name"] for node in seen["tree"]] == ["shop"]
    assert {"seat": "ada", "state": "working"} in seen["activity"][room.id]
    assert {"name": "ada", "state": "working"} in seen["seats"]
    assert [each["id"] for each in ask(team, sam, f"channels/{room.id}/councils").json()] == [
        number
    ]
    assert ask(team, sam, f"councils/{number}").json()["phase"] == "agreed"
    hold.released.set()
    team.answer(asked)


def test_one_file_of_a_post_is_kept_once_and_the_room_is_told(team):
    sam, room = team.site.person(), team.room("helix")
    team.helix.trace(team.say("Hello", channel=room))
    files = [team.alice.upload(room, "notes.txt", data) for data in (b"one", b"two")]
    post = {**team.alice.post(room, "", files=files), "channel": room, "by": team.alice}
    path = f"posts/{post['id']}/files"
    assert ask(team, sam, path).status_code == 404
    assert ask(team, sam, f"{path}/{files[1]}/keep", {}).status_code == 404

    team.site.add(room, sam)
    team.configure("helix", people=["alice"])
    assert ask(team, sam, f"{path}/{files[1]}/keep", {}).status_code == 403
    team.configure("helix", people=["alice", sam.name])
    for _ in range(2):
        found = {each["id"]: each for each in ask(team, sam, f"{path}/{files[1]}/keep", {}).json()}
        assert (found[files[0]]["document"], found[files[1]]["document"]["version"]) == (None, 1)
    assert team.helix.run("document", "get", "notes.txt", "-o", "-").stdout == "two"
    team.helix.quiet()
    (told,) = [each["message"] for each in team.said(room) if each["root_id"] == post["id"]]
    assert re.match(rf"Kept `notes.txt`, version 1 .*{sam.name}", told)
    assert ask(team, sam, f"{path}/other/keep", {}).status_code == 404
    team.alice.delete(post)
    eventually(lambda: ask(team, sam, path).status_code == 404)


def test_a_published_document_has_its_versions(team):
    room = team.room("ada")
    for text in ("First", "Second"):
        publish = Use("publish", {"path": "plan.md", "content": text})
        team.helix.trace(team.ask("@ada", publish, channel=room))
        team.helix.quiet()
    first, second = [post["id"] for post in team.said(room) if post.get("file_ids")]
    (file,) = ask(team, team.alice, f"posts/{first}/files").json()
    assert (file["document"]["name"], file["document"]["version"]) == ("plan.md", 1)
    versions = file["document"]["versions"]
    assert [(each["number"], each["post"]) for each in versions] == [(2, second), (1, first)]


def test_init_installs_it_and_the_doctor_knows(team):
    (manifest,) = team.site.admin.api("GET", "/plugins/webapp")
    served = team.site.url + manifest["webapp"]["bundle_path"].replace("/static", "/static/plugins")
    script = team.http.get(served).text
    assert "registerPlugin" in script
    assert "__HELIX_PORT__" not in script
    token = team.helix.directory / "admin.token"
    assert "installed and enabled" in team.helix.cli(
        "plugin", "install", "--admin-token-file", token
    )
    assert re.search("ok +plugin +enabled", team.helix.run("doctor").stdout)


def test_a_saved_bundle_knows_the_daemons_port(tmp_path):
    with ModelServer(Script()) as model:
        helix = Helix(tmp_path, None, model, SEATS, web={"port": 7999})
    helix.save()
    file = tmp_path / "my plugin.tar.gz"
    assert str(file) in helix.cli("plugin", "save", "-o", file)
    with tarfile.open(file) as bundle:
        assert b'"7999"' in bundle.extractfile("helix/webapp/main.js").read()
    assert "another --output" in helix.refusal("plugin", "save", "-o", tmp_path / "no" / "file")


class Proxy(BaseHTTPRequestHandler):
    """It strips the subpath /good for Helix. Under any other, it has an error of its own."""

    def do_GET(self):
        body = b'{"error": "no route"}'
        if self.path.startswith("/good/"):
            body = httpx2.get(self.server.helix + self.path.removeprefix("/good")).content
        self.send_response_only(403)
        self.end_headers()
        self.wfile.write(body)


def test_the_site_url_decides_the_origin_the_links_and_what_the_doctor_tries(standin, tmp_path):
    with (
        Site(standin.url, standin.admin_token) as site,
        open_plugin(tmp_path, {"ada": SEATS["ada"]}, site=site) as team,
        HTTPServer(("127.0.0.1", 0), Proxy) as proxy,
    ):
        proxy.helix, outside = team.web, f"http://127.0.0.1:{proxy.server_port}"
        post = team.say("A zebra")
        team.helix.trace(post)
        assert ask(team, team.alice, "overview", Origin=outside).status_code == 403
        standin.set_site_url(f"{outside}/good")
        eventually(lambda: ask(team, team.alice, "overview", Origin=outside).is_success)
        assert ask(team, team.alice, "overview").is_success
        assert f"{outside}/good/_redirect/pl/{post['id']}" in team.use("search", query="zebra")

        async def examine(web_host):
            async with aclosing(Rest(standin.url, "")) as rest:
                return await check(rest, Credentials(team.helix.home), web_host)

        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        try:
            assert f"who open {outside}/good" in trio.run(examine, "127.0.0.1")
            standin.set_site_url(f"{outside}/bad")
            with pytest.raises(Note, match="have the proxy pass it on"):
                trio.run(examine, "127.0.0.1")
        finally:
            proxy.shutdown()
        standin.set_site_url("http://chat.example.test:8065")  # which needs no proxy, nor request
        assert "enabled" in trio.run(examine, "0.0.0.0")
        with pytest.raises(Note, match=r"set `\[web\] host`"):
            trio.run(examine, "127.0.0.1")


def test_where_uploads_are_off_the_bundle_is_written_instead(standin, tmp_path):
    standin.plugin_uploads = False
    with Site(standin.url, standin.admin_token) as site, ModelServer(Script()) as model:
        helix = Helix(tmp_path, site, model, SEATS)
        said = helix.init(site.channel())
    assert "Plugin Management" in said
    with tarfile.open(re.search(r"The bundle is (\S+)\. ", said)[1]) as bundle:
        manifest = json.load(bundle.extractfile("helix/plugin.json"))
        assert f"helix/{manifest['webapp']['bundle_path']}" in bundle.getnames()
