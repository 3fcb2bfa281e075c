"""kill -9 of the daemon at each step from a post's arrival to its reply's commit."""

from contextlib import suppress
from itertools import product

import httpx2
import pytest

from tests.support.helix import PAIRINGS, eventually, living
from tests.support.model.script import Hold, Say
from tests.support.talk import new_tag, open_team

# The step, and how often the model is then asked. Only a prompt that it has is asked again.
STEPS = [
    ("capture.intake", "Intake._arrival", "before", {1}),
    ("store.posts", "capture", "before", {1}),
    ("store.posts", "capture", "after", {1}),
    ("store.conversations", "next_with_context", "after", {1}),
    ("store.attempts", "begin", "before", {1}),
    ("store.attempts", "begin", "after", {1}),
    ("terminal.terminal", "Terminal.submit", "after", {1, 2}),
    ("store.attempts", "prove", "before", {2}),
    ("store.attempts", "prove", "after", {2}),
    ("store.attempts", "settle", "before", {1}),
    ("store.attempts", "settle", "after", {1}),
    ("chat.mattermost.client", "Mattermost.send", "before", {1}),
    ("chat.mattermost.client", "Mattermost.send", "after", {1}),
    ("store.outbox", "record_posted", "before", {1}),
    ("store.outbox", "record_posted", "after", {1}),
]
# The same steps, for a local seat and on the built-in chat.
INSTEAD = {
    ("local", "Terminal.submit"): ("local.endpoint", "Endpoint.complete"),
    ("built-in", "Mattermost.send"): ("chat.builtin.client", "BuiltIn.send"),
}


@pytest.fixture(scope="module")
def team(tmp_path_factory, pairing):
    provider, chat = pairing
    seats = {"ada": {"account": provider}}
    with open_team(tmp_path_factory.mktemp("points"), seats, chat=chat) as team:
        team.answer(team.ask("@ada"))
        yield team


def cases():
    """Outside the attempt itself, all providers run the same code."""
    for pairing, step in product(PAIRINGS, STEPS):
        is_same = pairing[0] != "local" and step[0] not in ("store.attempts", "terminal.terminal")
        name = "-".join([*pairing, *step[1:3]])
        yield pytest.param(pairing, *step, id=name, marks=[pytest.mark.exhaustive] * is_same)


@pytest.mark.parametrize(
    ("pairing", "module", "name", "when", "asked"),
    list(cases()),
    indirect=["pairing"],
    scope="module",
)
@pytest.mark.sweep(9)
def test_exactly_one_reply(team, pairing, module, name, when, asked):
    helix = team.helix
    for part in pairing:
        module, name = INSTEAD.get((part, name), (module, name))
    helix.settled()
    family = helix.descendants()
    helix.call("test.die_at", module=f"helix_actors.{module}", name=name, when=when, skip=0)
    tag = new_tag()
    plan = [Hold(Say(f"answer to {tag}"))] if name == "prove" else []
    with suppress(httpx2.TransportError):  # the built-in chat can die before it has responded
        team.ask("@ada", *plan, tag=tag)
    assert helix.process.wait(60) == -9
    eventually(lambda: not living(family))

    helix.up()
    (post,) = (p for p in team.alice.posts(team.channel) if p["message"] == f"@ada {tag}")
    question = {**post, "tag": tag, "channel": team.channel, "by": team.alice}
    team.answered_once_in_order([question])
    assert len(team.requests(question)) in asked
    assert "outbox.duplicate" not in helix.log
