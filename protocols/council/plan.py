"""A plan for work orders: steps, what each depends on, and how each is checked.

Stored plans are read with these models, so they may not become stricter.
"""

import json
import re
from graphlib import CycleError, TopologicalSorter
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from protocols.text import plain

SHAPE = (
    '{"steps": [{"id": "schema", "title": "…", "details": "…", "depends_on": ["another-id"], '
    '"checks": ["how to tell that it is done"]}]}'
)
_FENCE = re.compile(r"\A```(?:json)?|```\Z", re.IGNORECASE)

# JSON's escapes can spell the control characters that the rules keep out of other text.
_Text = Annotated[str, AfterValidator(plain)]
_Words = Annotated[str, Field(min_length=1), AfterValidator(plain)]


class BadPlan(Exception):
    pass


class _Strict(BaseModel):
    model_config = ConfigDict(
        extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True, defer_build=True
    )


class Step(_Strict):
    id: str = Field(pattern=r"^[\w.-]{1,40}$")
    title: _Words
    details: _Text = ""
    depends_on: list[str] = []
    checks: list[_Words] = Field(min_length=1)


class Plan(_Strict):
    steps: list[Step] = Field(min_length=1, max_length=100)


def parse(text: str) -> Plan:
    try:
        plan = Plan.model_validate_json(_FENCE.sub("", text.strip()))
    except ValidationError as error:
        first = error.errors()[0]
        where = json.dumps(".".join(map(str, first["loc"]))) if first["loc"] else "the plan"
        raise BadPlan(f"{where}: {first['msg']}; a plan is JSON like {SHAPE}") from None
    needs = {step.id: step.depends_on for step in plan.steps}
    if len(needs) < len(plan.steps):
        raise BadPlan("two steps have the same id")
    if unknown := {each for step in plan.steps for each in step.depends_on} - needs.keys():
        raise BadPlan(f"a step depends on {json.dumps(min(unknown))}, which is no step's id")
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        raise BadPlan(f"these steps depend on each other: {', '.join(error.args[1])}") from None
    return plan


def canonical(text: str) -> str:
    """One spelling, so that one plan has one hash."""
    return parse(text).model_dump_json(indent=2)


def as_markdown(plan: Plan) -> str:
    def entry(number: int, step: Step) -> str:
        needs = [f"After: {', '.join(step.depends_on)}"] * bool(step.depends_on)
        lines = [step.details, *needs, *(f"Check: {check}" for check in step.checks)]
        bullets = "".join(f"\n   - {' '.join(line.split())}" for line in lines if line)
        return f"{number}. **{' '.join(step.title.split())}** (`{step.id}`){bullets}"

    return "\n".join(entry(number, step) for number, step in enumerate(plan.steps, start=1))
