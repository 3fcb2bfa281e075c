"""The chart of usage, and the budgets, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.model.script import Say
from tests.support.spending import set_budgets
from tests.support.talk import open_team


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    seats = {"helix": {"account": "local"}, "ada": {"account": "local"}}
    with open_team(tmp_path_factory.mktemp("usage"), seats, chat="built-in") as team:
        yield team


def test_usage_is_charted_by_each_grouping_beside_the_budgets(visit, team):
    me = visit()
    me.operate("Usage")
    expect(me.region("Usage")).to_contain_text("No turns")
    team.answer(team.ask("@ada", Say("yes", 2900, 100, 7000)))
    for name in ("bob", "cy", "di", "ed", "flo", "gus"):
        team.answer(team.ask("@helix", Say("no", 200, 50), by=team.site.person(name)))
    set_budgets(team.helix, own={"person": ["alice", "bob"], "each": "person", "tokens": 3000})

    me.page.reload()
    today = me.page.get_by_role("list", name="Each day").get_by_role("listitem")
    expect(today).to_contain_text("ada 3,000, helix 1,500")
    tall, short = (bar.bounding_box()["height"] for bar in today.locator("rect").all())
    assert tall / short == pytest.approx(2, abs=0.05)
    cells = me.region("Usage").get_by_role("row", name="ada").get_by_role("cell")
    expect(cells).to_have_text(["1", "3,000", "2,900", "100", "7,000"])
    for grouping, told in {
        "Account": "local 4,500",
        "Room": "general 4,500",
        "Person": "alice 3,000, bob 250, cy 250, di 250, ed 250, all others 500",
    }.items():
        me.page.get_by_label("Group by").select_option(label=grouping)
        expect(today).to_contain_text(told)
    me.page.get_by_role("combobox", name="Show").select_option(label="Turns")
    expect(today).to_contain_text("ed 1, all others 2")

    budgets = me.region("Budgets")
    expect(budgets.get_by_role("row", name="for alice")).to_contain_text("spent3,000 of 3,000")
    expect(budgets.get_by_role("row", name="for bob")).to_contain_text("open250 of 3,000")
