"""Each attempt's tokens are counted once, however it ends, for every provider."""

import os
import re
import signal
from contextlib import suppress

import httpx2
import pytest

from helix_actors.errors import HelixError
from tests.support.helix import eventually
from tests.support.model.script import Fail, Hold, Run, Say
from tests.support.spending import counted, has_recorded_a_cost, spent
from tests.support.talk import open_team

PROVIDERS = {"cleo": "claude", "cody": "codex", "gem": "gemini", "lou": "local"}
CALL = Run("true")
ANSWER = Say("done", tokens_used=1200, output_tokens=34, cached_tokens=5000)
# Turns, and input, output and cached tokens. The scripted model reports 100 and 10 for a tool call.
OF_ANSWER, OF_CALL, OF_BOTH = (1, 1200, 34, 5000), (1, 100, 10, 0), (1, 1300, 44, 5000)


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    seats = {seat: {"account": provider} for seat, provider in PROVIDERS.items()}
    for settings in seats.values():
        settings["tools"] = "auto"
    with open_team(tmp_path_factory.mktemp("usage"), seats, chat="built-in") as team:
        yield team


def after_a_tool_call(team, seat, room, *then):
    """A question whose turn has paid for one request, and waits for the next."""
    hold = Hold(ANSWER)
    question = team.ask(f"@{seat}", CALL, hold, *then, channel=room)
    assert hold.reached.wait(60)
    (turn,) = team.helix.trace(question)["turns"]
    eventually(lambda: has_recorded_a_cost(team.helix, turn["id"]))
    return question, turn["id"]


class Meter:
    """What a room has spent since it was last read."""

    def __init__(self, helix, room):
        self._read = lambda: spent(helix, "room", room.name)
        self._helix, self._last = helix, self._read()

    def read(self):
        counted(self._helix)
        before, self._last = self._last, self._read()
        return tuple(now - then for now, then in zip(self._last, before, strict=True))


@pytest.mark.parametrize("seat", PROVIDERS, ids=PROVIDERS.values())
@pytest.mark.sweep(4)
def test_an_answer_a_tool_call_a_stop_and_a_failure(team, seat):
    helix, room = team.helix, team.room(seat)
    meter = Meter(helix, room)
    team.answer(team.ask(f"@{seat}", ANSWER, channel=room))
    assert meter.read() == OF_ANSWER
    team.answer(team.ask(f"@{seat}", CALL, ANSWER, channel=room))
    assert meter.read() == OF_BOTH

    question, _ = after_a_tool_call(team, seat, room)
    team.alice.post(room, f"@{seat} stop")
    team.notice(question, "stopped")
    assert meter.read() == OF_CALL

    failing = team.ask(f"@{seat}", CALL, *[Fail("bad_request")] * 9, channel=room)
    team.notice(failing, "failed")
    assert meter.read() == OF_CALL


def test_a_turn_is_counted_from_the_transcript_that_a_new_start_leaves_behind(team):
    room = team.room("lou")
    after_a_tool_call(team, "lou", room)
    team.site.admin.post(room, "@lou new")
    eventually(lambda: spent(team.helix, "room", room.name) == OF_CALL)


@pytest.mark.exhaustive
def test_a_daemon_killed_in_mid_turn_counts_both_attempts_and_one_turn(team):
    helix, rooms = team.helix, {seat: team.room(seat) for seat in PROVIDERS}
    questions = [after_a_tool_call(team, *place, ANSWER)[0] for place in rooms.items()]
    helix.kill()
    helix.up()
    for question in questions:
        team.answer(question)
    assert {seat: spent(helix, "room", room.name) for seat, room in rooms.items()} == dict.fromkeys(
        PROVIDERS, OF_BOTH
    )
    told = helix.cli("trace", questions[0]["id"])
    assert "spent 1,300 input, 44 output and 5,000 cached tokens" in told


def test_a_program_killed_in_mid_turn_is_counted_in_the_metrics_too(team):
    helix, room = team.helix, team.room("cleo")

    def input_tokens():
        url = helix.tree()["control/http"]["details"]["url"]
        metrics = httpx2.get(f"{url}/metrics", trust_env=False).text
        found = re.search(r'tokens_total{account="claude",kind="input",seat="cleo"} (.*)', metrics)
        return float(found[1]) if found else 0

    before = input_tokens()
    question, _ = after_a_tool_call(team, "cleo", room, ANSWER)
    os.kill(helix.program_pid("cleo", room), signal.SIGKILL)
    team.answer(question)
    assert spent(helix, "room", room.name) == OF_BOTH
    assert input_tokens() - before == OF_BOTH[1]


def test_a_stop_is_counted_though_the_daemon_dies_and_the_seat_is_removed(team):
    helix, room = team.helix, team.room("cody")
    _, turn = after_a_tool_call(team, "cody", room)
    helix.call(
        "test.die_at", module="helix_actors.store.usage", name="count", when="before", skip=0
    )
    with suppress(HelixError):  # it can die before it has responded
        helix.call("turn.stop", turn=turn)
    assert helix.process.wait(60) == -9
    seats = helix.config["seats"]
    helix.config["seats"] = {"lou": seats["lou"]}
    helix.save()
    helix.up()
    eventually(lambda: spent(helix, "room", room.name) == OF_CALL)
    helix.config["seats"] = seats
    helix.save()
    helix.call("reload")


def test_nonsense_from_a_server_does_not_cost_the_answer(team):
    room = team.room("lou")
    team.answer(team.ask("@lou", Say("done", 10**30, -5), channel=room))
    assert spent(team.helix, "room", room.name) == (1, 10**12, 0, 0)


def test_every_grouping_has_the_same_total(team):
    helix, bob = team.helix, team.site.person("bob")
    team.answer(team.ask("@lou", ANSWER, by=bob))
    reports = [helix.call("usage", by=by) for by in ("seat", "account", "room", "person", "day")]
    assert all(report["total"] == reports[0]["total"] for report in reports)
    assert {row["name"] for row in reports[1]["rows"]} <= set(PROVIDERS.values())
    table = [line.split() for line in helix.cli("usage", "--by", "person").splitlines()]
    assert table[1] == ["PERSON", "TURNS", "TOKENS", "INPUT", "OUTPUT", "CACHED"]
    assert ["bob", "1", "1,234", "1,200", "34", "5,000"] in table

    helix.sql("update usage set day = day - 7 where person = 'bob'")
    assert "bob" not in helix.cli("usage", "--by", "person", "--days", "7")
    assert "'person' or 'day'" in helix.refusal("usage", "--by", "team")
