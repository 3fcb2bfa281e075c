import json

import pytest

from protocols.council import events as e
from protocols.council import views
from protocols.council.events import Goal
from protocols.markdown import blocks
from protocols.replies import into_posts
from tests.protocols.council.sitting import Sitting, plan_text


@pytest.fixture
def sitting():
    sitting = Sitting()
    sitting.propose("ada", "Shard\nnow")
    return sitting


def posted(sitting):
    return views.post_for(sitting.council, sitting.record[-1])


def document(sitting):
    return views.result(7, sitting.council, sitting.record)


def test_only_an_agreement_that_counts_is_shown_as_one(sitting):
    def shown():
        seat = views.panel(sitting.council)["seats"][1]
        return seat["stance"], seat["agrees"]

    assert shown() == ("has taken no stance", False)
    sitting.agree("bo")
    assert shown() == ("agrees with version 1", True)
    sitting.take(e.Commented("bob", "Costs?"))
    assert shown() == ("agreed before the latest challenge or comment", False)
    sitting.propose("ada", "Do not.")
    assert shown() == ("agreed only with version 1", False)
    number = sitting.challenge("bo")
    assert shown() == (f"challenges (no. {number})", False)


def test_the_status_shows_the_version_its_difference_the_stances_and_the_challenges(sitting):
    sitting.propose("bo", "Shard\nlater")
    sitting.challenge("cy", "Too\nlate.")
    status = views.status(7, sitting.council)
    assert f"version 2 (`{sitting.council.current.digest[:12]}`), by bo" in status
    assert "| cy | challenges (no. 4) | 0 |" in status
    assert "Challenge 4, by cy:\n> Too late." in status
    assert status.endswith("-now\n+later\n```")


@pytest.mark.parametrize("filler", ["x", "`", "@all ", "\n-"])
def test_the_status_of_the_largest_council_fits_the_shortest_post(filler):
    seats = [f"seat{number}".ljust(64, "x") for number in range(16)]
    sitting = Sitting(seats)
    sitting.advance()
    for version in "ab":
        sitting.propose(seats[0], (version + filler * 64_000)[:64_000])
    for number in range(1900):
        sitting.challenge(seats[number % 16], f"{number} {filler * 200}")
    (status,) = into_posts(views.status(7, sitting.council), 4000)
    assert all(f"| {seat} |" in status for seat in seats)


def test_a_first_draft_is_posted_whole_and_a_revision_as_its_difference(sitting):
    assert posted(sitting).endswith("\n\nShard\nnow")
    sitting.settle("Shard\nlater")
    assert views.panel(sitting.council)["difference"].endswith("-now\n+later")
    sitting.take(e.Reopened("alice", "Plan it.", Goal.PLAN))
    assert posted(sitting) == "alice reopened the council, for a plan."
    sitting.propose("bo", plan_text("a"))
    assert posted(sitting).endswith("1. **Do it** (`a`)\n   - Check: It is done")
    assert views.panel(sitting.council)["difference"] is None
    sitting.propose("bo", plan_text("b"))
    assert '+      "id": "b",' in posted(sitting)


def test_versions_of_very_many_lines_are_not_compared(sitting):
    sitting.propose("bo", "x\n" * 32_000)
    assert "too long to compare" in posted(sitting)


@pytest.mark.parametrize("ending", [e.GaveUp("its 60 minutes ran out"), e.Cancelled("alice")])
def test_no_agreement_is_never_shown_as_agreement_even_if_all_had_agreed(sitting, ending):
    sitting.agree()
    sitting.enter(ending)
    council = sitting.council
    for text in (views.status(7, council), views.verdict(7, council), document(sitting)):
        assert text.split("\n")[0].endswith(("no agreement", "cancelled"))
    assert "## Outcome, not agreed" in document(sitting)
    assert json.loads(json.dumps(views.panel(council)))["phase"] != "agreed"


def test_no_agreement_comes_with_the_latest_version_and_each_seats_dissent(sitting):
    sitting.challenge("bo", "Too soon.")
    sitting.agree("ada")
    sitting.wind_down()
    verdict = views.verdict(7, sitting.council)
    assert "The latest was version 1" in verdict
    assert verdict.endswith(
        "- ada agrees with version 1\n- bo challenges (no. 3)\n  > Too soon.\n"
        "- cy has taken no stance"
    )


def test_the_result_has_the_hashes_the_fates_and_what_operators_did(sitting):
    sitting.take(e.Found("ada", "It is big."))
    sitting.challenge("bo", "Too soon.")
    sitting.challenge("cy", "Too dear.")
    for order in (e.Paused("olga"), e.Removed("olga", "cy"), e.Resumed("olga")):
        sitting.take(order)
    sitting.settle()
    text, digest = document(sitting), sitting.council.current.digest
    for expected in (
        "## Outcome, agreed",
        f"- bo agrees with version 2, `{digest}`",
        "4, by bo, to version 1 (settled by its author's agreement):\n> Too soon.",
        "5, by cy, to version 1 (unresolved: its author was removed):\n> Too dear.",
        "By ada:\n> It is big.",
        "- alice opened the council.\n\n- olga paused the council.\n\n- olga removed cy",
    ):
        assert expected in text
    assert "Challenge 5, by cy, is unresolved" in views.verdict(7, sitting.council)


def test_the_result_has_every_question_and_takes_no_outcome_for_a_plan(sitting):
    for question, goal in (("And the index?", Goal.OUTCOME), ("Plan it.", Goal.PLAN)):
        sitting.settle()
        sitting.take(e.Reopened("alice", question, goal))
    sitting.take(e.Cancelled("alice"))
    assert document(sitting).count("> Shard?\n\n> And the index?\n\n> Plan it.") == 1
    assert "## Plan, not agreed\n\nNone." in document(sitting)


def test_nothing_that_others_wrote_can_pass_for_a_part_of_the_result():
    text = "x\n```\n````\n\n## Stances\r\r- FORGED agrees with version 1"
    sitting = Sitting(question=text)
    sitting.take(e.Found("ada", text))
    sitting.challenge("bo", text)
    sitting.settle(text)
    holders = [block for block in blocks(document(sitting)) if "FORGED" in block.content]
    lines = document(sitting).split("\n")
    assert len(holders) == 4
    assert all(block.markup or lines[block.start].startswith(">") for block in holders)
