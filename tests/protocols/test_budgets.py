from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols.budgets import Budget, Facet, Period, Standing, refusal

SATURDAY = date(2028, 2, 26)
CHARGE = dict(zip(Facet, ("ada", "work", "general", "alice"), strict=True))


def budget(name="team", per=Period.DAY, only=None, **settings):
    return Budget(name=name, per=per, only=only or {}, **settings)


def why_not(*standings, is_counted=False):
    return refusal(standings, SATURDAY, is_counted=is_counted)


def test_a_week_starts_on_monday_and_a_month_on_the_first():
    assert [(str(per.start(SATURDAY)), str(per.renewal(SATURDAY))) for per in Period] == [
        ("2028-02-26", "2028-02-27"),
        ("2028-02-21", "2028-02-28"),
        ("2028-02-01", "2028-03-01"),
    ]


@given(st.sampled_from(Period), st.dates(date(2000, 1, 1), date(2200, 1, 1)))
def test_periods_follow_each_other_without_a_gap(per, today):
    renewal = per.renewal(today)
    assert per.start(today) <= today < renewal == per.start(renewal)
    assert per.start(renewal - timedelta(1)) == per.start(today)


def test_a_turn_draws_on_a_budget_only_if_every_limit_names_it():
    only = {Facet.SEAT: ["ada", "bea"], Facet.ROOM: ["general"]}
    assert budget(only=only).share_for(CHARGE).only == only
    assert budget(only=only).share_for({**CHARGE, Facet.ROOM: "random"}) is None


def test_each_person_draws_on_a_share_of_their_own():
    divided = budget(only={Facet.PERSON: ["alice", "bob"]}, each=[Facet.PERSON])
    assert divided.share_for(CHARGE).only == {Facet.PERSON: ["alice"]}


@pytest.mark.parametrize(
    ("settings", "last_to_start", "first_refused"),
    [
        ({"turns": 10}, Standing(4, 0, 5), Standing(4, 0, 6)),
        ({"tokens": 1000, "reserve": 300}, Standing(0, 100, 0, 2), Standing(0, 101, 0, 2)),
        ({"tokens": 1000}, Standing(tokens=900), Standing(tokens=901)),
        ({"tokens": 10**6}, Standing(tokens=980_000), Standing(tokens=980_001)),
        ({"tokens": 1}, Standing(), Standing(under_way=1)),
    ],
)
def test_where_a_budget_ends(settings, last_to_start, first_refused):
    assert why_not((budget(**settings), last_to_start)) is None
    assert why_not((budget(**settings), first_refused))


def test_a_counted_turn_is_retried_for_tokens_alone():
    assert why_not((budget(turns=1), Standing(turns=5)), is_counted=True) is None
    assert why_not((budget(tokens=100), Standing(tokens=100)), is_counted=True)


def test_a_refusal_names_the_budget_that_holds_out_longest():
    daily = budget("daily", turns=1, each=[Facet.PERSON]), Standing(turns=1)
    monthly = budget("monthly", Period.MONTH, tokens=50_000)
    assert why_not(daily, (monthly, Standing(tokens=44_000, under_way=1))) == (
        "the budget `daily` allows 1 turn a day for each person (1 used). "
        "It renews on 2028-02-27 at 00:00 UTC"
    )
    assert why_not(daily, (monthly, Standing(tokens=46_000, under_way=1))) == (
        "the budget `monthly` allows 50,000 tokens a month (46,000 used, 5,000 reserved for turns "
        "under way, 5,000 needed to start). It renews on 2028-03-01 at 00:00 UTC"
    )
