"""Budgets: which of them a turn draws on, and whether they can afford it."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from enum import StrEnum

from attrs import evolve, frozen

_USUAL_RESERVE = 20_000


class Facet(StrEnum):
    """What a turn is charged to."""

    SEAT = "seat"
    ACCOUNT = "account"
    ROOM = "room"
    PERSON = "person"


class Period(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"

    def start(self, today: date) -> date:
        days_in = {Period.DAY: 0, Period.WEEK: today.weekday(), Period.MONTH: today.day - 1}
        return today - timedelta(days_in[self])

    def renewal(self, today: date) -> date:
        longest = {Period.DAY: 1, Period.WEEK: 7, Period.MONTH: 31}
        return self.start(self.start(today) + timedelta(longest[self]))


@frozen
class Standing:
    """What has been drawn on a budget in this period."""

    turns: int = 0
    tokens: int = 0
    reserved_turns: int = 0
    under_way: int = 0
    """The turns whose cost is not yet known. A retried one is among these, and not the reserved."""


@frozen
class Gauge:
    """One of a budget's limits, and how near it is."""

    unit: str
    limit: int
    used: int
    reserved: int
    needed: int
    """By the next turn."""

    @property
    def has_room(self) -> bool:
        return not self.needed or self.used + self.reserved + self.needed <= self.limit

    @property
    def is_spent(self) -> bool:
        """There would be no room even if the turns under way came to nothing."""
        return not evolve(self, reserved=0).has_room

    @property
    def state(self) -> str:
        return "open" if self.has_room else "spent" if self.is_spent else "reserved"


@frozen(kw_only=True)
class Budget:
    name: str
    per: Period
    turns: int | None = None
    tokens: int | None = None
    reserve: int | None = None
    only: Mapping[Facet, Sequence[str]]
    """A facet that is left out limits nothing."""
    each: Sequence[Facet] = ()
    """Every value of these has the whole allowance to itself."""

    def share_for(self, charge: Mapping[Facet, str]) -> "Budget | None":
        """The part of it that a turn draws on, if any."""
        if any(charge[facet] not in names for facet, names in self.only.items()):
            return None
        return evolve(self, only={**self.only, **{facet: [charge[facet]] for facet in self.each}})

    def gauges(self, standing: Standing, *, is_counted: bool = False) -> list[Gauge]:
        """A turn that has been counted, and is now retried, needs only tokens."""
        gauges = []
        if self.turns:
            needed = 0 if is_counted else 1
            gauges += [Gauge("turns", self.turns, standing.turns, standing.reserved_turns, needed)]
        if self.tokens:
            reserve = self.reserve or min(_USUAL_RESERVE, max(self.tokens // 10, 1))
            reserved = standing.under_way * reserve
            gauges += [Gauge("tokens", self.tokens, standing.tokens, reserved, reserve)]
        return gauges


def refusal(
    standings: Sequence[tuple[Budget, Standing]], today: date, *, is_counted: bool
) -> str | None:
    """Why a turn may not start. Of several budgets, it names the one that will hold out longest."""
    short = [
        (budget, gauge)
        for budget, standing in standings
        for gauge in budget.gauges(standing, is_counted=is_counted)
        if not gauge.has_room
    ]
    if not short:
        return None
    budget, gauge = max(short, key=lambda pair: (pair[1].is_spent, pair[0].per.renewal(today)))
    whose = f" for each {' and '.join(budget.each)}" if budget.each else ""
    unit = gauge.unit.removesuffix("s") if gauge.limit == 1 else gauge.unit
    facts = [f"{gauge.used:,} used"]
    if gauge.reserved:
        facts.append(f"{gauge.reserved:,} reserved for turns under way")
    if gauge.unit == "tokens":
        facts.append(f"{gauge.needed:,} needed to start")
    return (
        f"the budget `{budget.name}` allows {gauge.limit:,} {unit} a {budget.per}{whose} "
        f"({', '.join(facts)}). It renews on {budget.per.renewal(today)} at 00:00 UTC"
    )
