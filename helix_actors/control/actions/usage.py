"""What has been spent, and how the budgets stand."""

from collections.abc import AsyncIterator
from datetime import UTC, date, datetime, timedelta
from typing import Annotated, Literal

from attrs import asdict
from pydantic import Field

from helix_actors.control.actions.group import ActionGroup
from helix_actors.store import budgets, usage
from helix_actors.store.reports import Report
from protocols.budgets import Facet, Standing

_CHARTED = 5


class Spending(ActionGroup):
    async def usage(
        self,
        by: Literal["seat", "account", "room", "person", "day"] = "seat",
        days: Annotated[int, Field(ge=1, le=36_500)] = 30,
        daily: bool = False,
    ) -> Report:
        """With `daily`, the largest few are also given day by day."""
        today = datetime.now(UTC).date()
        since, facet = today - timedelta(days - 1), None if by == "day" else Facet(by)
        rows = await self._db.run(usage.totals, facet, since)
        report = {
            "by": by,
            "since": since,
            "today": today,
            "rows": rows,
            "total": {figure: sum(row[figure] for row in rows) for figure in usage.FIGURES},
            "budgets": [gauge async for gauge in self._gauges(today)],
        }
        if daily and facet:
            largest = [row["name"] for row in rows[:_CHARTED]]
            report["daily"] = await self._db.run(usage.daily, facet, largest, since)
        return report

    async def _gauges(self, today: date) -> AsyncIterator[Report]:
        for budget in self._services.config.all_budgets():
            shares = await self._db.run(budgets.standings, budget, today) or {"": Standing()}
            for share, standing in shares.items():
                for gauge in budget.gauges(standing):
                    yield {
                        "name": budget.name,
                        "share": share or None,
                        "per": budget.per,
                        "renews": budget.per.renewal(today),
                        "state": gauge.state,
                        **asdict(gauge),
                    }
