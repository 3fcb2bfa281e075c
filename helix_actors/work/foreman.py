"""Does a work order's tasks. Each gives an event for its record, and can be done again."""

import logging
import traceback
from collections.abc import Awaitable, Callable
from typing import TypeVar

import trio
from attrs import frozen

from helix_actors.actors.messages import ROOMS, CatchUp
from helix_actors.actors.rooms import caught_up
from helix_actors.chat.builtin.model import TreeChanged
from helix_actors.delivery.handover import explain
from helix_actors.errors import HelixError, Outage, root_cause
from helix_actors.machines.machine import Args
from helix_actors.machines.site import Site
from helix_actors.services import Services
from helix_actors.store import rooms, seating, work, worklog
from helix_actors.store.work import Ending, Place
from helix_actors.work import analyzer, commits, performance, record, security, trial
from protocols.git import Worktree
from protocols.refusal import Refused
from protocols.routing import speaker_among
from protocols.text import gist
from protocols.work import briefs, rules, views
from protocols.work import events as e
from protocols.work.events import Event, Phase
from protocols.work.reports import Trial
from protocols.work.state import Order, State, branch_of
from protocols.workspace import Berth
from supervisors import Ref

T = TypeVar("T")

_CAPTURE_SECONDS = 0.02


@frozen
class Foreman:
    _services: Services
    _root: Ref
    _place: Place
    _order: Order

    async def house(self) -> Event:
        services, place, order = self._services, self._place, self._order
        run, chat = services.db.run, services.chats.of(place.origin)
        present = await run(seating.seats_in, await run(rooms.id_of, place.origin))
        host = speaker_among(present)
        seats = {host, *order.opened.seats.values()} & services.config.seats.keys()
        invited = set().union(*(services.approvers(seat, place.origin) for seat in seats))
        name = f"{place.workspace.name}-{place.name}"
        purpose = f"Work order {order.id} of {place.workspace.name} ({place.key[:8]})"
        channel = await chat.branch_off(host, place.origin, name, purpose, seats, invited)
        key, text = f"order-{place.key}", record.one_post(views.opening(order), chat.post_length)
        post = await chat.find(host, channel, key, 0) or await chat.send(
            host, channel, None, text, key
        )
        while not await run(worklog.settle_in, order.id, channel, post):
            await self._catch_up(channel)
            await trio.sleep(_CAPTURE_SECONDS)
        await self._catch_up(channel)  # with its place in the tree, and all its seats
        services.chats.server.announce(TreeChanged())
        return e.Housed()

    async def begin(self) -> Event | None:
        earlier = await self._services.db.run(work.before, self._order)
        if any(each.state not in (State.READY, State.MERGED) for each in earlier):
            return None
        tips = [each.tip for each in earlier]
        return e.Began(await self._errand(commits.base_for, self._place.workspace, tips))

    async def brief(self, phase: Phase) -> str:
        """Make the phase's worktree ready, and say what its seat is to be asked."""
        order, changes = self._order, None
        if order.opened.seats[phase] not in self._services.config.seats:
            raise HelixError(f"`{order.opened.seats[phase]}` is a seat no more")
        await self._errand(
            commits.bring, await self._worktree(phase), order.tip, phase is Phase.ENGINEER
        )
        if phase is Phase.REVIEWER:
            changes = await self._errand(
                commits.changes, self._place.workspace, order.base, order.tip
            )
        return briefs.message(order, phase, changes)

    async def conclude(self, cue: e.Cued, ending: Ending) -> Event:
        order = self._order
        if event := rules.after_turn(order, ending.failure, ending.answer):
            return event
        step = len(order.done) + 1
        subject = gist(order.steps[step - 1])
        message = f"{subject}\n\nHelix-Order: {order.id}\nHelix-Step: {step}"
        worktree = await self._worktree(cue.phase)
        sealed = await self._errand(commits.seal, worktree, order.tip, order.base, message)
        return e.Committed(
            step=step,
            commit=sealed.commit,
            parent=order.tip,
            base=sealed.base,
            seat=cue.seat,
            turn=cue.turn,
            summary=sealed.summary,
        )

    async def run(self, phase: Phase) -> Event:
        workspace, base, tip = self._place.workspace, self._order.base, self._order.tip
        if phase is Phase.ANALYZER:
            return e.Analyzed(await self._errand(analyzer.analyze, workspace, tip))
        if phase is Phase.ENGINEER:
            return e.Tried(await self._errand(trial.try_out, workspace, tip))
        audit = security.audit if phase is Phase.SECURITY else performance.audit
        return e.Audited(phase, await self._errand(audit, workspace, base, tip))

    def failure(self, task: rules.Task, raised: Exception) -> Event:
        """An outage is waited out, and is no fault of the task's."""
        if isinstance(error := root_cause(raised), Outage):
            raise error
        if not isinstance(error, HelixError | Refused):
            detail, subject = "".join(traceback.format_exception(error)), f"order {self._order.id}"
            self._services.journal.record("order.crashed", subject, detail, level=logging.ERROR)
        reason = str(error) if isinstance(error, Refused) else explain(error)
        match task:
            case rules.Run(Phase.ENGINEER):
                return e.Tried(
                    Trial(passed=None, summary=reason, obstacle="Helix could not run them")
                )
            case rules.Ask(phase) | rules.Run(phase) | rules.Await(e.Cued(phase)):
                return rules.broken(phase, reason)
        return e.Failed(reason)

    async def _worktree(self, phase: Phase) -> Worktree:
        number, seat = self._order.id, self._order.opened.seats[phase]
        folder = await self._services.db.run(worklog.seat_for, number, phase, seat)
        return Worktree(Berth(folder, self._place.workspace), branch_of(number, phase), seat)

    async def _catch_up(self, channel: str) -> None:
        (self._root / ROOMS / channel).tell(CatchUp())
        await caught_up(self._root, channel)

    async def _errand(self, errand: Callable[[Site, *Args], Awaitable[T]], *args: *Args) -> T:
        return await self._services.machine(self._place.workspace).run(errand, *args)
