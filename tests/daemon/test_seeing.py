"""What an operator can see and do, and what nobody can: a credential."""

import json
import re
import signal
import urllib.request

import pytest

from tests.support.helix import eventually
from tests.support.model.script import Run, Say
from tests.support.programs import MADE_UP_KEY
from tests.support.talk import message_in, open_team
from tests.support.viewer import Viewer


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    seats = {
        "ada": {"account": "claude", "tools": "auto"},
        "bo": {"account": "codex"},
        "cy": {"account": "gemini"},
    }
    with open_team(tmp_path_factory.mktemp("seeing"), seats) as team:
        yield team


def reconfigure(team, **tables):
    team.helix.config.update(tables)
    team.helix.save()
    return team.helix.call("reload")["changed"]


def test_trace_tells_a_messages_whole_story(team):
    question, _ = team.under_way("ada")
    team.helix.crash(team.helix.conversation("ada", team.channel) + "/watcher")
    answer = team.answer(question)
    team.helix.quiet()
    story = team.helix.cli("trace", f"{team.site.url}/team/pl/{answer['id']}")
    steps = [
        "posted by alice",
        "routed to ada: mentioned",
        "typed, on the account claude",
        "the whole prompt was seen in the claude transcript",
        "turn.restarted ada",
        "do not start afresh",
        f"posted as {answer['id']}",
        "is now posted",
    ]
    assert re.search(".*".join(map(re.escape, steps)), story, re.DOTALL), story
    attempts = team.helix.cli("trace", question["id"], "--json")["turns"][0]["attempts"]
    assert attempts[-1]["prompt"] in team.requests(question)[-1].prompt
    assert "has not seen" in team.helix.refusal("trace", "nothing")


def test_peoples_text_cannot_drive_the_operators_terminal(team):
    assert "<U+001B>[2J" in team.helix.cli("trace", team.helix.trace(team.ask("\x1b[2J"))["post"])


def test_turns_can_be_listed_stopped_and_retried(team):
    helix = team.helix
    running, _ = team.under_way("bo")
    waiting, last = team.ask("@bo"), team.ask("@bo")
    helix.trace(last)
    listed = helix.cli("turn", "list", "--seat", "bo", "--json")
    assert [turn["state"] for turn in listed] == ["delivered", "queued", "queued"]
    assert "not one that failed" in helix.refusal("turn", "retry", listed[0]["id"])
    for turn, question in ((listed[1], waiting), (listed[0], running)):
        helix.cli("turn", "stop", turn["id"])
        assert "an operator stopped it" in team.notice(question, "stopped")
    team.answer(last)
    helix.call("seat.restart", seat="bo")
    assert helix.cli("turn", "list") == "No turns.\n"
    assert [len(team.requests(question)) for question in (running, waiting)] == [1, 0]
    helix.cli("turn", "retry", listed[1]["id"])
    team.answer(waiting)


@pytest.mark.parametrize("seat", ["ada", "bo", "cy"])
@pytest.mark.sweep(3)
def test_an_attached_operator_types_while_deliveries_wait(team, seat):
    opening = team.ask(f"@{seat}")
    team.answer(opening)
    viewer = Viewer(team.helix, seat)
    viewer.sees(f"answer to {opening['tag']}")
    viewer.types("leftover")
    question = team.ask(f"@{seat}")
    assert "An operator is at my terminal" in team.notice(question, "attached")
    assert team.requests(question) == []
    viewer.leaves()
    team.answer(question)
    (request,) = team.requests(question)
    assert "leftover" not in str(request.prompts)
    assert opening["tag"] in str(request.prompts)


def test_a_long_silence_is_reported_and_not_cut_short(team):
    reconfigure(team, limits={"silence_seconds": 1})
    question, hold = team.under_way("bo")
    assert "still on this" in team.notice(question, "silent")
    hold.released.set()
    team.answer(question)
    assert len(team.requests(question)) == 1
    reconfigure(team, limits={})


def test_a_reload_touches_only_the_seats_that_changed(team):
    helix, seats = team.helix, team.helix.config["seats"]
    team.answer(team.ask("@bo"))
    running, hold = team.under_way("ada")
    pid = helix.program_pid("ada", team.channel)
    seats["bo"]["model"], seats["di"] = "gpt-6-luna", {"account": "codex"}
    del seats["cy"]
    assert reconfigure(team) == ["bo", "cy", "di"]
    helix.init(team.channel)
    question = team.ask("@bo @di")
    team.answers(question, 2)
    assert "gpt-6-luna" in [request.model for request in team.requests(question)]
    assert list(helix.call("status")["seats"]) == ["ada", "bo", "di"]

    helix.home.config_file.write_text("[oops")
    helix.process.send_signal(signal.SIGHUP)
    eventually(lambda: "daemon.not_reloaded" in helix.log)
    helix.save()
    hold.released.set()
    team.answer(running)
    assert helix.program_pid("ada", team.channel) == pid


def test_health_and_metrics(team):
    team.answer(team.ask("@ada"))
    team.helix.until(lambda now: now["healthy"])
    url = team.helix.tree()["control/http"]["details"]["url"]
    assert url.startswith("http://127.0.0.1:")
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    assert json.load(fetch(f"{url}/health")) == {"healthy": True}
    metrics = fetch(f"{url}/metrics").read().decode()
    assert 'helix_chat_connected{seat="ada"} 1.0' in metrics
    assert re.search(r'helix_events_total{kind="turn.answered"} [1-9]', metrics)


def test_no_credential_is_stored_logged_shown_or_posted(team):
    helix, refreshed = team.helix, "made-up-refreshed-token-0123456789"
    bot_token = json.loads(helix.home.tokens_file.read_text())["ada"]["token"]

    def repeat_it(request):
        if request.tool_results:
            return Say("found: " + "".join(request.tool_results))
        return Run("cat /proc/[0-9]*/environ | tr '\\0' '\\n' | grep API_KEY")

    printed = team.ask("@ada", repeat_it)
    assert "ANTHROPIC_API_KEY=[redacted]" in team.answer(printed)["message"]
    assert MADE_UP_KEY in "".join(team.requests(printed)[-1].tool_results)
    named = team.alice.upload(team.channel, f"{bot_token}.txt", b"x")
    pasted = team.ask(f"@ada is {bot_token} yours?", files=[named])
    assert "is [redacted] yours?" in message_in(team.prompt(pasted))

    login = helix.home.account("login") / ".claude/.credentials.json"
    login.parent.mkdir(parents=True)
    helix.add_account("login", "claude", key=None)
    reconfigure(team)

    def refresh(_):
        login.write_text(json.dumps({"claudeAiOauth": {"accessToken": refreshed}}))
        return Say(f"another account has {refreshed}")

    leaked = team.ask("@ada", refresh)
    assert team.answer(leaked)["message"] == "another account has [redacted]"

    helix.settled()
    outputs = [
        helix.dump(),
        helix.log,
        *(helix.cli(command, "--json") for command in ("status", "tree", "events")),
        *(helix.cli("trace", post["id"]) for post in (printed, pasted, leaked)),
        json.dumps(team.said(team.channel)),
    ]
    assert printed["tag"] in outputs[0]
    for secret in (MADE_UP_KEY, bot_token, refreshed):
        assert [secret in output for output in outputs] == [False] * len(outputs)
