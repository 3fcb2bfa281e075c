"""A workspace on another host, behind a real sshd."""

import json
import os
import random
import re
import shlex
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from helix_actors.control import client
from helix_actors.errors import HelixError
from tests.support.growing import LOGS_IN, converse, script
from tests.support.helix import VENDORS, eventually, living
from tests.support.model.script import Run, Say, Use
from tests.support.programs import MADE_UP_KEY
from tests.support.repositories import repository
from tests.support.sshd import HOST, open_sshd
from tests.support.talk import new_tag, open_team
from tests.support.viewer import Viewer

SEATS = {name: {"account": name, "tools": "auto"} for name in (*VENDORS, "local")}
SEATS["wary"] = {"account": "claude"}
EVERY_PROVIDER = [
    "claude",
    "local",
    *(pytest.param(name, marks=pytest.mark.exhaustive) for name in ("codex", "gemini")),
]


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with (
        open_team(tmp_path_factory.mktemp("near"), SEATS) as team,
        open_sshd(tmp_path_factory.mktemp("far"), team.helix) as team.far,
    ):
        team.name_operators(team.alice.name)
        team.helix.call("workspace.create", name="afar", host=HOST)
        team.helix.call("workspace.attach", name="afar", room=team.channel.id)
        yield team


def lines(team):
    tree = team.helix.tree()
    return [node["details"] for path, node in tree.items() if path.startswith("hosts/")]


def let_go(team):
    team.helix.call("workspace.close", name="afar")
    eventually(lambda: not (lines(team) or team.far.sessions()), what=team.far.sessions)


@pytest.mark.parametrize("seat", [*VENDORS, "local"])
@pytest.mark.sweep(4)
def test_a_file_goes_there_and_a_document_comes_back_byte_for_byte(team, seat):
    data, name = os.urandom(700_000), f"{new_tag()}.bin"

    def plan(request):
        path = re.search(r"/[^\n]*/inbox/1/a b\.bin", request.prompt)[0]
        steps = [Run(f"cp {shlex.quote(path)} {name}"), Use("publish", {"path": name})]
        return [*steps, Say("Done.")][len(request.tool_results)]

    file = team.alice.upload(team.channel, "a b.bin", data)
    question = team.ask(f"@{seat}", plan, files=[file])
    assert team.answer(question)["message"] == "Done."
    (document,) = team.answers(question, topic="file-")
    assert team.alice.download(document["file_ids"][0]) == data
    (copy,) = team.far.state.glob(f"workspaces/*/files/{name}")
    assert copy.read_bytes() == data
    assert not list(team.helix.home.state.rglob(name))
    eventually(lambda: not list(team.far.state.rglob("a b.bin")))


def test_a_seat_is_confined_there_too(team):
    (team.far.home / "diary.txt").write_text("canary-far")
    look = f"cat {shlex.quote(str(team.far.home))}/diary.txt; ps -e | wc -l; echo looked"
    seen = team.results(team.ask("@claude", Run(look)))
    assert "looked" in seen
    assert "canary-far" not in seen


def test_a_command_waits_for_its_approval(team):
    question = team.ask("@wary", Run("echo approved > approved.txt"))
    (request,) = eventually(lambda: team.helix.call("request.list"))
    assert not list(team.far.state.rglob("approved.txt"))
    team.helix.cli("request", "allow", request["code"])
    team.answer(question)
    assert len(list(team.far.state.rglob("approved.txt"))) == 1


@pytest.mark.parametrize("seat", EVERY_PROVIDER)
@pytest.mark.parametrize("cut", ["at both ends", "unknown to the host"])
@pytest.mark.sweep(4)
def test_a_cut_in_mid_turn_ends_in_one_reply_and_no_orphan(team, seat, cut):
    earlier = team.ask(f"@{seat}")
    team.answer(earlier)
    marker = new_tag()
    question = team.ask(f"@{seat}", Run(f"touch {marker}; setsid sleep 600 & sleep 600"))
    eventually(lambda: list(team.far.state.glob(f"workspaces/*/files/{marker}")))
    eventually(lambda: team.helix.trace(question)["turns"][0]["state"] == "delivered")
    before = team.far.sessions()
    servers = [process for process in before if process.name().startswith("sshd")]
    if cut == "unknown to the host":
        for server in servers:
            server.suspend()
    os.kill(lines(team)[0]["pid"], signal.SIGKILL)

    try:
        team.answered_once_in_order([earlier, question])
        started = [process for process in before if process not in servers]
        # A local model needs no resume: it is told that its command was lost, and goes on.
        eventually(lambda: not living(started), seconds=20 if seat == "local" else 0)
    finally:
        for server in servers:
            with suppress(psutil.NoSuchProcess):
                server.resume()
    assert any(earlier["tag"] in prompt for prompt in team.requests(question)[-1].prompts)
    assert team.helix.sql("select max(failures) from turns") == [(0,)]


def test_an_answer_that_was_finished_during_the_cut_is_posted_without_asking_again(team):
    question, hold = team.under_way("claude")
    ssh = psutil.Process(lines(team)[0]["pid"])
    ssh.suspend()
    hold.released.set()
    transcripts = "workspaces/*/conversations/*/profile-*/.claude/projects/*/*.jsonl"
    finished = re.compile(rf"answer to {question['tag']}.*turn_duration", re.S)
    eventually(
        lambda: any(finished.search(t.read_text()) for t in team.far.state.glob(transcripts))
    )
    ssh.kill()
    team.answered_once_in_order([question])
    assert len(team.requests(question)) == 1


def test_while_the_host_is_away_the_room_is_told_and_other_rooms_go_on(team):
    elsewhere = team.room("claude")
    team.far.stop()
    try:
        question = team.ask("@claude")
        assert f"cannot reach the host `{HOST}`" in team.notice(question, "unreachable")
        team.answer(team.ask("@claude", channel=elsewhere))
    finally:
        team.far.start()
    team.answered_once_in_order([question])


def test_closing_lets_go_of_every_process_and_the_conversation_comes_back(team):
    earlier = team.ask("@claude")
    team.answer(earlier)
    let_go(team)
    question = team.ask("@claude")
    team.answer(question)
    assert any(earlier["tag"] in prompt for prompt in team.requests(question)[-1].prompts[:-1])


def test_nothing_there_outlives_a_killed_daemon_and_no_key_is_left(team):
    question, hold = team.under_way("claude")
    team.helix.kill()
    eventually(lambda: not team.far.sessions(), what=team.far.sessions)
    hold.released.set()
    team.helix.up()
    team.answered_once_in_order([question])
    found = subprocess.run(["grep", "-rl", MADE_UP_KEY, team.far.state], capture_output=True)
    assert (found.returncode, found.stdout) == (1, b"")


@pytest.mark.parametrize(
    ("host", "cause"),
    [
        ("stranger", "its host key is not known"),  # although the user's configuration allows that
        ("keyless", "it refused the login"),
        ("ssh://127.0.0.1:1", "Connection refused"),
    ],
)
def test_a_host_that_cannot_be_used_is_refused_with_the_cause(team, host, cause):
    with pytest.raises(HelixError, match=f"cannot reach the host `{host}`: .*{cause}"):
        team.helix.call("workspace.create", name="nowhere", host=host)
    assert "nowhere" not in [node["name"] for node in team.helix.call("workspace.list")]


@pytest.mark.parametrize(
    ("body", "cause"),
    [(None, "install Helix on that host"), ("echo; echo helix outpost 0; cat", "another version")],
)
def test_so_is_one_without_this_helix(team, body, cause):
    program = team.far.home / "bin/helix"
    kept = program.rename(program.with_name("kept"))
    if body:
        script(program, body)
    try:
        with pytest.raises(HelixError, match=cause):
            team.helix.call("workspace.create", name="nowhere", host=HOST)
    finally:
        kept.replace(program)


def test_a_login_is_needed_on_each_host_and_holds_up_only_that_host(team):
    team.helix.add_account("login", "claude", None)
    team.configure("wary", account="login")
    question = team.ask("@wary")
    assert f"helix account login login --host {HOST}" in team.notice(question, "cannot-start")
    team.configure("wary", account="claude")
    team.answer(question)


def test_a_login_made_there_stays_there(team):
    script(team.far.home / "bin/logs-in", LOGS_IN)
    team.helix.config["accounts"]["abroad"] = {"provider": "claude", "command": "/x/logs-in"}
    team.configure()
    status, shown = converse(team.helix, "account", "login", "abroad", "--host", HOST, answers=[])
    assert (status, "is logged in" in shown) == (0, True), shown
    assert list(team.far.state.glob("accounts/abroad/**/.credentials.json"))
    assert not team.helix.home.account("abroad").exists()


def test_an_operator_types_at_a_terminal_there(team):
    team.answer(opening := team.ask("@claude"))
    viewer = Viewer(team.helix, "claude", "--room", team.channel.name)
    viewer.sees(f"answer to {opening['tag']}")
    viewer.types("leftover")
    viewer.leaves()
    assert "leftover" not in team.prompt(team.ask("@claude"))


def project(team, *seats, **settings):
    name, room = f"p{new_tag()}".lower(), team.room(*seats)
    team.helix.call("workspace.create", name=name, host=HOST, **settings)
    team.helix.call("workspace.attach", name=name, room=room.id)
    return name, room


def test_a_program_that_the_host_lacks_is_asked_for_there(team):
    team.helix.config["accounts"]["lacking"] = {"provider": "claude", "command": "/x/absent"}
    team.helix.add_account("keyed", "claude", MADE_UP_KEY)
    team.helix.config["accounts"]["keyed"]["command"] = "/x/absent"
    team.configure("wary", account="keyed")
    cure = re.compile(f"`absent` was not found on `{HOST}`; .* PATH of a login shell there")
    question = team.ask("@wary")
    assert cure.search(team.notice(question, "cannot-start"))
    team.configure("wary", account="claude")
    _, shown = converse(team.helix, "account", "login", "lacking", "--host", HOST, answers=[])
    assert cure.search(shown)
    team.answer(question)


def test_a_seat_whose_program_is_only_there_is_not_parked(team):
    team.helix.add_account("only-there", "claude", MADE_UP_KEY)
    team.helix.config["accounts"]["only-there"]["command"] = "/absent/claude"
    team.configure("wary", account="only-there")
    team.answer(team.ask("@wary"))
    team.helix.quiet()
    assert team.helix.call("status")["seats"]["wary"]["state"] in ("ready", "working")
    team.configure("wary", account="claude")


def test_a_directory_that_has_gone_is_not_made_anew(team):
    (notes := team.far.home / "my notes").mkdir()
    _, room = project(team, "claude", source=str(notes))
    away = notes.rename(notes.with_name("away"))
    question = team.ask("@claude", channel=room)
    assert f"{notes}, is missing" in team.notice(question, "cannot-start")
    assert not notes.exists()
    away.rename(notes)
    team.answered_once_in_order([question, team.ask("@claude", channel=room)])


def test_a_room_can_leave_a_host_that_is_gone(team):
    _, room = project(team, "claude")
    lost, hold = team.under_way("claude", channel=room)
    team.far.stop()
    try:
        team.notice(lost, "unreachable")
        team.say("@claude stop", channel=room)
        team.notice(lost, "stopped")
        waiting = team.ask("@claude", channel=room)
        team.notice(waiting, "unreachable")
        team.helix.call("workspace.detach", room=room.id)
        team.answer(waiting)
    finally:
        hold.released.set()
        team.far.start()


def test_a_stopped_seat_does_not_keep_calling_a_host_that_is_away(team):
    _, room = project(team, "local")
    team.far.stop()
    try:
        team.notice(question := team.ask("@local", channel=room), "unreachable")
        team.helix.call("seat.stop", seat="local")
        eventually(lambda: not any(p.startswith("seats/local/") for p in team.helix.tree()))
    finally:
        team.far.start()
        team.helix.call("seat.start", seat="local")
    team.answer(question)


@pytest.mark.exhaustive
def test_a_slow_clone_is_explained_to_the_room_and_awaited_by_the_command(team, monkeypatch):
    source, gate = repository(team.far.directory / "big", {"a": "a"}), team.far.home / "gate"
    wait = 'while [ -e "$HOME/gate" ]; do sleep 0.1; done'
    script(team.far.home / "bin/git-remote-slow", f'{wait}; exec git remote-ext "$1" "%S $2"')
    name, room = project(team, "local", source=f"slow::{source}")
    gate.touch()
    question = team.ask("@local", channel=room)
    with ThreadPoolExecutor() as pool:
        try:
            with monkeypatch.context() as patch:
                patch.setattr(client, "_PATIENCE_SECONDS", 5)
                fetching = pool.submit(client.call, team.helix.home, "workspace.fetch", name=name)
                assert "a copy of this project's" in team.notice(question, "checking-out")
        finally:
            gate.unlink()
        assert fetching.result()["branch"] == "trunk"
    team.answer(question)


@pytest.mark.exhaustive
def test_the_doctor_examines_each_host_and_disturbs_no_turn(team):
    def verdicts():
        checks = json.loads(team.helix.run("doctor", "--json").stdout)["checks"]
        return {c["check"]: f"{c['level']}: {c['detail']}" for c in checks}

    source = repository(team.far.home / "examined", {"a": "a"})
    project(team, "local", source=str(source))
    team.helix.call("workspace.create", name="near", source=f"file://{source}")
    question, hold = team.under_way("local")
    found = verdicts()
    assert found["host"].startswith(f"ok: `{HOST}` has this Helix, bubblewrap, git version 2.")
    assert found["git"].startswith("ok: git version 2.")
    hold.released.set()
    team.answer(question)
    assert len(team.requests(question)) == 1

    old = script(team.far.home / "bin/git", "echo git version 2.9.5")
    assert verdicts()["host"].startswith(f"failed: on `{HOST}`, git version 2.9.5 is too old")
    old.unlink()
    team.far.stop()
    try:
        assert re.match("failed: cannot reach the host .*refused", verdicts()["host"])
    finally:
        team.far.start()


@pytest.mark.exhaustive
@pytest.mark.parametrize("seat", ["claude", "local"])
def test_cuts_at_any_moment_lose_no_message_and_repeat_none(team, seat):
    chance = random.Random(seat)
    source = repository(team.far.home / f"shaken-{seat}", {"a": "a"})
    _, room = project(team, seat, source=str(source))
    questions = []
    for _ in range(10):
        file = team.alice.upload(room, "a.bin", chance.randbytes(2_000_000))
        questions.append(team.ask(f"@{seat}", channel=room, files=[file]))
        time.sleep(chance.uniform(0, 3))
        outposts = [p for p in team.far.sessions() if p.name().startswith("python")]
        for pid in chance.choice([[p.pid for p in outposts], [n["pid"] for n in lines(team)]]):
            with suppress(ProcessLookupError, TypeError):  # it has ended, or not yet begun
                os.kill(pid, signal.SIGKILL)
    team.answered_once_in_order(questions)
    for node in team.helix.call("workspace.list"):
        team.helix.call("workspace.close", name=node["name"])
    eventually(lambda: not team.far.sessions(), what=team.far.sessions)
