"""A seat's results in a work order. Only these calls count: nothing is read into its prose."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from helix_actors.store import work
from helix_actors.tools.tool import Context, Tool
from helix_actors.work import record
from protocols.git import is_short_for
from protocols.work import events as e
from protocols.work import rules
from protocols.work.events import Event, Phase

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=8000)]


class Plan(Tool):
    """Give the work order's steps."""

    name = "order_plan"
    steps: list[_Text] = Field(
        min_length=1, max_length=rules.MOST_STEPS, description="In order, without numbers"
    )

    async def run(self, context: Context) -> str:
        return await _enter(context, e.Planned(self.steps, context.turn.id))


class Verdict(Tool):
    """Give your verdict on the work order's commit."""

    name = "order_verdict"
    commit: str = Field(description="The one that you reviewed")
    verdict: Literal["ship", "hold"]
    reasons: _Text = Field(description="For a hold, all that the Engineer must put right")

    async def run(self, context: Context) -> str:
        turn, typed = context.turn, self.commit.strip("` ")
        tip = (await context.services.db.run(work.load, _order_of(context))).tip
        judged = e.Judged(
            commit=tip if is_short_for(typed, tip) else typed,
            ship=self.verdict == "ship",
            reasons=self.reasons,
            seat=turn.conversation.seat,
            turn=turn.id,
        )
        return await _enter(context, judged)


TOOLS: dict[str | None, tuple[type[Tool], ...]] = {
    Phase.PLANNER: (Plan,),
    Phase.REVIEWER: (Verdict,),
}


def _order_of(context: Context) -> int:
    assert context.turn.conversation.order_id
    return context.turn.conversation.order_id


async def _enter(context: Context, event: Event) -> str:
    await record.enter(context.services, context.root, _order_of(context), event)
    return "Recorded."
