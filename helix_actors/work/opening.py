"""Starting work orders, from a request or from a council's plan."""

from collections.abc import Mapping
from graphlib import TopologicalSorter

from attrs import evolve

from helix_actors.errors import HelixError
from helix_actors.profiles.personas import persona_of
from helix_actors.services import Services
from helix_actors.store import councils, rooms, seating
from helix_actors.store.worklog import Draft
from protocols.council import plan
from protocols.council.events import Goal
from protocols.council.events import Phase as CouncilPhase
from protocols.vendor import Tools
from protocols.work import events as e
from protocols.work import rules
from protocols.work.events import Phase
from protocols.workspace import Workspace


async def cast(
    services: Services, workspace: Workspace, origin: str, chosen: Mapping[Phase, str]
) -> dict[Phase, str]:
    """From the seats of the room that it is started in, since the others may not read that."""
    present = await services.db.run(seating.seats_in, await services.db.run(rooms.id_of, origin))
    accounts, config = await services.accounts_in_use(), services.config
    at_hand = [seat for seat in present if seat in accounts and not accounts[seat].is_cpu]
    at_hand.sort(key=lambda s: (s != workspace.default_seat, not accounts[s].vendor))
    if missing := [seat for seat in chosen.values() if seat not in at_hand]:
        raise HelixError(f"`{missing[0]}` is not in that room, or its model cannot use tools")
    families, able = {}, []
    for seat in at_hand:
        persona = persona_of(services, seat, workspace, config.seats[seat].account[0])
        families[seat] = accounts[seat].provider if accounts[seat].vendor else f"/{persona.model}"
        able += [seat] * (persona.tools is not Tools.NONE)
    return rules.cast(families, able, chosen)


async def from_plan(services: Services, number: int, opened: e.Opened) -> list[Draft]:
    """An order for each of its steps, after those that the step depends on."""
    council, _ = await services.db.run(councils.load, number)
    version = council.current
    if not (version and version.goal is Goal.PLAN and council.phase is CouncilPhase.AGREED):
        raise HelixError(
            f"council {number} has not agreed on a plan; once it has agreed on an outcome, "
            f"run `helix council plan {number}`"
        )
    steps = {step.id: step for step in plan.parse(version.text).steps}
    in_order = list(TopologicalSorter({n: s.depends_on for n, s in steps.items()}).static_order())
    drafts = []
    for step in map(steps.__getitem__, in_order):
        checks = "\n".join(f"- {check}" for check in step.checks)
        request = "\n\n".join(
            filter(None, [step.title, step.details, f"It is done when:\n{checks}"])
        )
        after = sorted({in_order.index(each) for each in step.depends_on})
        order = evolve(opened, request=request, steps=[step.title], after=after, council=number)
        drafts.append(Draft(order, f"{number}:{version.number}:{step.id}"))
    return drafts
