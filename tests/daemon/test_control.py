"""The control socket and the commands that use it."""

import json
import os
import socket
import stat

import pytest

from helix_actors.control import client
from tests.support.helix import eventually, living
from tests.support.model.script import Hold, Run, Say
from tests.support.talk import open_team


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    # Too deep for a Unix socket's own path, and with a space in it.
    directory = tmp_path_factory.mktemp("control") / ("deep " + "x" * 100)
    seats = {"ada": {"account": "claude"}, "bo": {"account": "codex", "tools": "auto"}}
    with open_team(directory, seats) as team:
        yield team


def exchange(team, line):
    with client.connected(team.helix.home) as connection:
        connection.sendall(line)
        return json.loads(connection.makefile("rb").readline())


def test_status_tree_and_events(team):
    team.answer(team.ask("@ada"))
    helix = team.helix
    now = helix.cli("status", "--json")
    assert now["healthy"]
    assert now["confinement"] == {"active": True, "problem": None}
    assert "2 of 2 seats connected" in helix.cli("status")
    branches = [child["name"] for child in helix.cli("tree", "--json")["children"]]
    assert branches == [
        *("control", "database", "journal", "chat", "library"),
        *("rooms", "hosts", "models", "seats", "councils", "orders", "previews", "steward"),
    ]
    assert "└─ pty  pid=" in helix.cli("tree")
    assert helix.cli("events", "-n", 1, "--json")[0]["kind"] == "turn.answered"
    assert "daemon.ready" in helix.cli("events")


def test_a_stopped_seat_keeps_its_mailbox_and_stays_stopped(team):
    helix, hold = team.helix, Hold(Say("never"))
    first = team.ask("@ada", hold)
    assert hold.reached.wait(60)
    assert "ada is stopped" in helix.cli("seat", "stop", "@Ada")
    assert helix.tree()["seats/ada"]["children"] == []
    assert "helix seat start ada" in team.notice(first, "seat-stopped")
    second = team.ask("@ada")
    helix.stop()
    helix.up()
    helix.until(lambda now: now["seats"]["ada"]["mailbox"] == 2)
    assert helix.call("status")["seats"]["ada"]["state"] == "stopped"
    helix.cli("seat", "start", "ada")
    team.answered_once_in_order([first, second])


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        (b"hello\n", "not a line of JSON"),
        (b'{"version": 2, "action": "status"}\n', "version 1"),
        (b'{"version": 1, "action": "statsu"}\n', "did you mean `status`"),
        (b'{"version": 1, "action": "seat.stop"}\n', "`seat`: Missing"),
        (b'{"version": 1, "action": "status", "arguments": {"self": 1}}\n', "status"),
        (b'{"version": 1, "action": "events", "arguments": {"limit": -1}}\n', "`limit`"),
        (b"x" * 262_145, "262144 bytes"),
    ],
    ids=lambda value: str(value[:20]),
)
def test_a_wrong_request_gets_an_error_and_harms_nothing(team, line, complaint):
    assert complaint in exchange(team, line)["error"]
    assert team.helix.tree()["control/socket"]["restarts"] == 0


def test_an_unknown_seat_is_named_with_the_nearest(team):
    assert "did you mean `ada`" in team.helix.refusal("seat", "restart", "adda")


def test_the_socket_is_its_owners_alone(team):
    assert stat.S_IMODE(team.helix.home.control_socket.stat().st_mode) == 0o600


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be somebody else")
def test_another_user_is_refused_even_if_the_mode_lets_them_in(team):
    path = team.helix.home.control_socket
    path.chmod(0o666)
    handle = os.open(path, os.O_PATH)
    with socket.socket(socket.AF_UNIX) as connection:
        os.seteuid(65534)
        try:
            connection.connect(f"/proc/self/fd/{handle}")
        finally:
            os.seteuid(0)
            os.close(handle)
            path.chmod(0o600)
        assert "daemon's own user" in json.loads(connection.makefile("rb").readline())["error"]


def test_a_second_daemon_in_the_same_home_is_refused(team):
    assert "another Helix is using" in team.helix.refusal("up")
    assert team.helix.call("status")["healthy"]


@pytest.mark.exhaustive
def test_terminals_are_capped_and_only_an_idle_one_makes_room(team):
    helix, hold = team.helix, Hold(Say("done"))
    helix.config["limits"] = {"terminals": 1}
    helix.save()
    helix.stop()
    helix.up()
    busy = team.ask("@ada", hold)
    assert hold.reached.wait(60)
    detached = "mkfifo up; setsid sh -c 'echo >up; exec sleep 600' >/dev/null 2>&1 & read _ <up"
    waiting = team.ask("@bo", Run(detached))
    assert "Every terminal is in use" in team.notice(waiting, "no-terminal")
    hold.released.set()
    team.answer(busy)
    team.answer(waiting)

    again = team.ask("@ada")
    team.notice(again, "no-terminal")
    (command,) = helix.running("sleep")
    command.kill()
    assert busy["tag"] in str(team.answer(again) and team.requests(again)[0].prompts)
    assert helix.call("status")["terminals"]["open"] == 1


def test_an_idle_terminal_closes_and_a_stop_leaves_no_process(team):
    helix = team.helix
    helix.config["limits"] = {"idle_minutes": 0.001}
    helix.save()
    helix.cli("reload")
    team.answer(team.ask("@ada"))
    eventually(lambda: helix.call("status")["terminals"]["open"] == 0)
    family = helix.descendants()
    helix.stop()
    assert living(family) == []
    assert "start it with `helix up`" in helix.refusal("status")
    helix.up()
