"""kill -9 of the daemon at each step from a post's arrival to its reply's commit."""

import pytest

from tests.support.helix import eventually, living
from tests.support.talk import open_team

# The step, and how often the model is then asked. Only a prompt that it has is asked again.
STEPS = [
    ("actors.intake", "Intake._arrival", "before", {1}),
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


@pytest.fixture(scope="module")
def team(tmp_path_factory, vendor):
    with open_team(tmp_path_factory.mktemp("points"), {"ada": {"account": vendor}}) as team:
        team.answer(team.ask("@ada"))
        yield team


@pytest.mark.parametrize(("module", "name", "when", "asked"), STEPS, ids=lambda v: str(v)[-24:])
def test_exactly_one_reply(team, module, name, when, asked):
    helix = team.helix
    helix.settled()
    family = helix.descendants()
    helix.call("test.die_at", module=f"helix_actors.{module}", name=name, when=when, skip=0)
    question = team.held("@ada")[0] if name == "prove" else team.ask("@ada")
    assert helix.process.wait(60) == -9
    eventually(lambda: not living(family))

    helix.up()
    team.answered_once_in_order([question])
    assert len(team.requests(question)) in asked
    assert "outbox.duplicate" not in helix.log
