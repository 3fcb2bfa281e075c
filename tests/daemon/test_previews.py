"""Previews of work orders, in both chats and on a remote host."""

import os
import re
import shutil
import signal
import socket
from contextlib import ExitStack, suppress
from functools import cache

import httpx2
import psutil
import pytest

from helix_actors.errors import HelixError
from tests.support import projects
from tests.support.crew import Crew, at_rest, open_project, store_of
from tests.support.helix import eventually, living
from tests.support.previews import Browser, app, command, ready_order, show, told
from tests.support.programs import MADE_UP_KEY
from tests.support.sshd import HOST, open_sshd
from tests.support.talk import new_tag, open_team

SEATS = {"ada": {"account": "local", "tools": "auto", "people": ["alice"]}}
in_either_chat = pytest.mark.parametrize(
    "team", ["mattermost", pytest.param("built-in", marks=pytest.mark.exhaustive)], indirect=True
)


@pytest.fixture(scope="module")
def teams(tmp_path_factory):
    with ExitStack() as stack:

        @cache
        def team_in(chat):
            directory = tmp_path_factory.mktemp("previews")
            team = stack.enter_context(open_team(directory, SEATS, chat=chat, preview={"port": 0}))
            team.name_operators("alice")
            Crew(team)
            _, team.shop = open_project(team, "shop", app())
            team.order = ready_order(team, "shop")
            return team

        yield team_in


@pytest.fixture
def team(request, teams):
    yield (team := teams(getattr(request, "param", "mattermost")))
    team.configure(limits={})
    for preview in team.helix.call("preview.list"):
        team.helix.call("preview.stop", order=preview["order"])


@pytest.fixture
def browser(team):
    with Browser(link := show(team, team.order)) as browser:
        browser.link = link
        browser.log_in(team, team.order)
        yield browser


def jailed(processes):
    """The app's own, with its jail and the way into that."""
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if any(word.endswith(("server.js", "porter.py", "1000")) for word in process.cmdline()):
                found.append(process)
    assert {"node", "sleep"} <= {process.cmdline()[0] for process in found}
    return found


@in_either_chat
@pytest.mark.exhaustive
def test_a_member_is_let_in_and_nobody_else(team):
    order, bob = team.order, team.site.person()
    team.site.add(order, bob.name)
    assert "operator" in command(team, "@ada order preview", order, by=bob)
    link = re.search(r"http://\w+\.localhost:\d+", command(team, "@ada order preview", order))[0]
    assert order.commit[:12] in told(team, order, link)
    assert link in command(team, "@ada order previews", order)
    assert "No previews" in command(team, "@ada order previews", team.room("ada", private=True))

    with Browser(link) as bobs, Browser(link) as strangers:
        login, elsewhere = bobs.login_command(), team.room("ada")
        assert "in the channel of an order" in command(team, strangers.login_command(), elsewhere)
        assert "no code of this preview" in command(team, f"{login}0", order, by=bob)
        assert bobs.get("/").status_code == 401
        assert "let in" in command(team, login, order, by=bob)
        assert bobs.get("/").text == "<h1>The till</h1>"
        assert strangers.get("/").status_code == 401
        with_the_code = {"Cookie": f"helix-preview={login.split()[-1]}"}
        assert strangers.get("/", headers=with_the_code).status_code == 401

        with bobs.stream("GET", "/drip") as dripping:
            lines = dripping.iter_lines()
            assert next(lines) == "first"
            team.site.remove(order, bob.name)
            with pytest.raises(httpx2.RemoteProtocolError):
                next(lines)
        assert bobs.get("/").status_code == 401

        assert "has ended" in command(team, "@ada order preview --stop", order)
        assert "alice stopped it" in told(team, order, link, "-end")
        assert bobs.get("/").status_code == 404


@pytest.mark.exhaustive
@pytest.mark.parametrize("team", ["built-in"], indirect=True)
def test_one_whose_account_is_closed_is_shut_out(team):
    team.site.add(team.order, (bob := team.site.person()).name)
    with Browser(show(team, team.order)) as browser:
        browser.log_in(team, team.order, by=bob)
        team.helix.call("person.remove", name=bob.name)
        eventually(lambda: browser.get("/").status_code == 401)


def test_the_app_has_no_network_and_sees_no_credential(team, browser):
    cookies = f"MMAUTHTOKEN=m; cart=3; helix-preview={browser.cookies['helix-preview']}"
    tokens = str(team.helix.home.state / "tokens.json")
    seen = browser.get("/seen", params={"file": tokens}, headers={"Cookie": cookies}).json()
    assert seen["headers"]["cookie"] == "cart=3"
    assert (seen["interfaces"], seen["file"]) == (["lo"], None)
    assert MADE_UP_KEY not in str(seen)
    assert browser.get("/seen?file=note").json()["file"] == "note\n"


def test_requests_pass_through_unless_they_are_another_sites(team, browser):
    def passed(name, value):
        return browser.get("/set", params={"name": name, "value": value}).headers.get(name)

    data = os.urandom(200_000)
    assert browser.post("/echo", content=data).content == data
    assert browser.post("/echo", content=iter([b"a", b"b"])).content == b"ab"
    assert browser.head("/").status_code == 200
    assert browser.get("/drop").status_code == 502
    assert passed("set-cookie", "a=1; Domain=localhost; Path=/") == "a=1; Path=/"
    assert passed("set-cookie", "helix-preview=mine") is None
    assert passed("location", "http://localhost:3000/next") == "/next"
    for headers in ({"Origin": team.helix.url}, {"Sec-Fetch-Site": "same-site"}):
        assert browser.post("/echo", headers=headers).status_code == 403
    assert browser.get("/", headers={"Host": "localhost"}).status_code == 404
    with socket.create_connection(("127.0.0.1", browser.base_url.port), 30) as garbled:
        garbled.sendall(b"\x16not HTTP\r\n\r\n")
        assert garbled.recv(1) == b""
    assert browser.get("/").status_code == 200


@pytest.mark.parametrize(
    ("how", "words"),
    [
        ("stop", "an operator stopped it"),
        ("exit", "status 3"),
        ("previews/1", "Helix itself failed"),
        pytest.param("previews", "Helix was restarted", marks=pytest.mark.exhaustive),
        ("kill", "Helix was restarted"),
    ],
)
def test_however_it_ends_nothing_is_left_and_the_channel_is_told(team, browser, how, words):
    helix, processes = team.helix, jailed(team.helix.descendants())
    if how == "stop":
        helix.cli("order", "preview", team.order.number, "--stop")
        assert not living(processes)
    elif how == "exit":
        assert browser.get("/exit").status_code == 502
    elif how == "kill":
        helix.kill()
        helix.up()
    else:
        helix.crash(how)
    assert words in (text := told(team, team.order, browser.link, "-end"))
    assert ("the till is ```jammed``` @all\n````" in text) == (how == "exit")
    assert not living(processes)
    assert helix.cli("order", "previews") == "No previews.\n"


def test_it_ends_by_itself(team):
    team.configure(limits={"preview_minutes": 0.001})
    link = show(team, team.order)
    assert "its 0.001 minutes are up" in told(team, team.order, link, "-end")
    assert team.helix.call("preview.list") == []


def test_an_app_that_does_not_start_fails_with_its_output(team):
    open_project(team, "broken", app("node missing.js"))
    order = ready_order(team, "broken")
    link = team.helix.call("preview.start", order=order.number)["link"]
    assert re.match(
        r"(?s)#### The preview has failed.*missing\.js", told(team, order, link, "-end")
    )

    team.configure(limits={"previews": 1})
    assert show(team, team.order) == team.helix.call("preview.start", order=1)["link"]
    with pytest.raises(HelixError, match="`previews` under"):
        team.helix.call("preview.start", order=order.number)
    with pytest.raises(HelixError, match="has no preview"):
        team.helix.call("preview.stop", order=order.number)
    with pytest.raises(HelixError, match="in the channel of an order"):
        team.helix.call("preview.login", code="1234")


@pytest.mark.parametrize(
    "files", [projects.PYTHON, pytest.param(projects.NODE, marks=pytest.mark.exhaustive)]
)
def test_a_second_preview_with_the_same_lock_file_installs_nothing(team, files):
    open_project(team, name := new_tag(), files)
    first, second = (ready_order(team, name, f"write {file}") for file in ("one", "two"))
    installs = store_of(team, name).with_name("installs")
    shutil.rmtree(installs, ignore_errors=True)  # the orders' own tests have filled it

    def cached():
        return {path: path.lstat().st_ctime_ns for path in installs.glob("*/*/**/*")}

    assert "Dependencies: installed" in told(team, first, show(team, first))
    assert (before := cached())
    link = show(team, second)
    assert "Dependencies: reused" in told(team, second, link)
    assert cached() == before
    with Browser(link) as browser:
        browser.log_in(team, second)
        assert browser.get("/").text == "Total: $3"


@pytest.mark.exhaustive
def test_only_the_latest_commit_is_shown_and_only_if_it_has_something_to_run(team):
    open_project(team, "notes", {"a.txt": "1"})
    number = ready_order(team, "notes").number
    assert "has nothing to run" in team.helix.refusal("order", "preview", number)

    show(team, order := ready_order(team, "shop"))
    team.helix.call("order.revise", order=order.number, request="write more")
    at_rest(team, order.number)
    assert "earlier commit" in team.helix.refusal("order", "preview", order.number)


def test_it_runs_on_a_remote_host_and_ends_with_the_line(team, tmp_path):
    with open_sshd(tmp_path, team.helix) as far:
        open_project(team, "afar", app(), host=HOST)
        order = ready_order(team, "afar")
        with Browser(link := show(team, order)) as browser:
            browser.log_in(team, order)
            data = os.urandom(200_000)
            assert browser.post("/echo", content=data).content == data
            assert browser.get("/seen").json()["interfaces"] == ["lo"]
        processes = jailed(far.sessions())
        (line,) = (n["details"] for path, n in team.helix.tree().items() if path[:6] == "hosts/")
        os.kill(line["pid"], signal.SIGKILL)
        assert HOST in told(team, order, link, "-end")
        eventually(lambda: not living(processes))
