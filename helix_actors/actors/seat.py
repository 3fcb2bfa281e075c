"""One model: replays its mailbox, and keeps a conversation open wherever there is mail.

A seat that cannot run stays alive with its reason, so that it can tell those who wait.
"""

import logging
import time
from collections.abc import Mapping, Sequence
from functools import partial

import trio
from attrs import frozen

from helix_actors.actors import models
from helix_actors.actors.conversation import Conversation, Retire
from helix_actors.actors.messages import (
    OUTBOX,
    PATIENT,
    Drain,
    Flush,
    Mail,
    Reconfigured,
    RoomMoved,
    TurnStopped,
    Vacate,
)
from helix_actors.delivery.courier import AccountReport, CannotStart
from helix_actors.delivery.handover import Handover
from helix_actors.delivery.leftovers import count_leftovers
from helix_actors.errors import HelixError
from helix_actors.services import Services
from helix_actors.store import seats, turns, workspaces
from helix_actors.store.seats import Overrides
from helix_actors.terminal.program import find_program
from protocols import accounts, notices
from protocols.accounts import Rest
from protocols.notices import Notice
from protocols.transcript import Cause, Trouble
from supervisors import Child, ChildExited, Request, Restart, Supervisor

_PARKED_SECONDS = 60
_LOGIN_CHECK_SECONDS = 2


class Refresh(Request[None]):
    """An operator has changed something: read the overrides again, and forget any trouble."""


@frozen
class _Loaded:
    overrides: Overrides
    has_hosts: bool
    request: Refresh | None


@frozen
class _Waiting:
    conversation_ids: Sequence[int]


@frozen
class _Rested:
    pass


@frozen
class _Unpark:
    conversation_id: int | None
    has_hosts: bool


@frozen
class _Obstacle:
    state: str
    reason: str
    notice: Notice


class Seat(Supervisor):
    def __init__(self, services: Services, name: str) -> None:
        super().__init__(PATIENT)
        self._services, self._name = services, name
        self._overrides: Overrides | None = None
        self._accounts: Sequence[str] = ()
        self._account = ""
        self._resting: dict[str, Rest] = {}
        self._parked: dict[int | None, str] = {}
        """Why a conversation cannot start or, under None, why none can on this machine."""
        self._draining = False
        self._warming = trio.CancelScope()
        self._handovers: dict[int, Handover] = {}

    def start(self) -> None:
        self.spawn(self._read_overrides, None)

    def receive(self, message: object) -> None:  # noqa: C901
        match message:
            case Mail(int(conversation_id)):
                self._parked.pop(conversation_id, None)  # its profile may have been mended
                self._attend([conversation_id])
            case Mail():
                self.coalesce(self._replay)
            case _Waiting(conversation_ids):
                self._attend(conversation_ids)
            case ChildExited(name):
                super().receive(message)
                if not self.has_child(name):
                    del self._handovers[int(name)]
                self._look_again()  # it may have ended between a commit and its hint
            case AccountReport(account, None):
                if account in self._resting and self._resting[account].until <= time.time():
                    del self._resting[account]
            case AccountReport(account, Trouble() as trouble, credentials):
                if credentials == self._services.credentials_now(account):  # or try the new ones
                    self._rest(account, trouble)
            case _Rested():
                self._choose_account()
            case CannotStart(reason, conversation_id, seconds):
                self._park(reason, conversation_id, seconds)
                (self.ref / str(conversation_id)).tell(Retire())
            case _Unpark(conversation_id, has_hosts):
                self._parked.pop(conversation_id, None)
                self._check_program(has_hosts=has_hosts)
                self._look_again()
            case TurnStopped(conversation_id, turn_id):
                handover = self._handovers.get(conversation_id)
                if handover and turn_id in (None, handover.turn_id):
                    self.restart_child(str(conversation_id))
                else:
                    self.coalesce(self._count_leftovers)
            case RoomMoved(conversation_ids):
                for conversation_id in conversation_ids:
                    (self.ref / str(conversation_id)).tell(Retire())
            case Vacate():
                for name in self.child_names:
                    (self.ref / name).tell(message)
            case Refresh():
                self.spawn(self._read_overrides, message)
            case Reconfigured():
                self.spawn(self._read_overrides, None)
            case _Loaded(overrides, has_hosts, request):
                self._obey(overrides, has_hosts=has_hosts)
                if request:
                    request.reply(None)
            case Drain():
                self._draining = True
                self._retire_all()
            case _:
                super().receive(message)

    def details(self) -> Mapping[str, object]:
        if obstacle := self._obstacle(next(iter(self._parked), None)):
            return {"seat": obstacle.state, "account": self._account, "reason": obstacle.reason}
        return {"seat": "ready" if self._overrides else "starting", "account": self._account}

    def _attend(self, conversation_ids: Sequence[int]) -> None:
        if self._overrides is None or self._draining:
            return
        held: dict[Notice, list[int]] = {}
        for conversation_id in conversation_ids:
            name = str(conversation_id)
            if self.has_child(name):
                (self.ref / name).tell(Mail())
            elif obstacle := self._obstacle(conversation_id):
                held.setdefault(obstacle.notice, []).append(conversation_id)
            else:
                self._handovers[conversation_id] = Handover()
                make = partial(self._conversation, conversation_id)
                self.start_child(Child(name, make, Restart.TRANSIENT))
        for notice, waiting in held.items():
            self.coalesce(self._tell, tuple(waiting), notice)

    def _conversation(self, conversation_id: int) -> Conversation:
        retiring = self._draining or bool(self._obstacle(conversation_id))
        handover = self._handovers[conversation_id]
        return Conversation(self._services, conversation_id, self._account, handover, retiring)

    def _obstacle(self, conversation_id: int | None) -> _Obstacle | None:
        if self._overrides and self._overrides.stopped:
            reason = f"by an operator; run `helix seat start {self._name}`"
            return _Obstacle("stopped", reason, notices.seat_stopped(self._name))
        if parked := self._parked.get(conversation_id):
            return _Obstacle("parked", parked, notices.cannot_start(parked))
        if (rest := self._resting.get(self._account)) and rest.until > time.time():
            reason = f"the account `{self._account}`: {rest.trouble.detail}"
            if rest.trouble.cause is Cause.LOGGED_OUT:
                reason += f"; run `helix account login {self._account}` or replace its key"
            return _Obstacle("parked", reason, notices.no_account(self._account, rest.trouble))
        return None

    def _obey(self, overrides: Overrides, *, has_hosts: bool) -> None:
        config, self._overrides = self._services.config, overrides
        self._accounts = config.accounts_of(self._name, overrides.account, overrides.instead_of)
        self._account = self._accounts[0]
        self._resting.clear()
        self._parked.clear()
        self._check_program(has_hosts=has_hosts)
        self._warm_up(wanted=not overrides.stopped)
        self._retire_all()
        if overrides.stopped:
            for name in self.child_names:
                self.restart_child(name)  # ends the program; the next life only tidies up
        self._look_again()
        self.ready()

    def _rest(self, account: str, trouble: Trouble) -> None:
        earlier = self._resting.get(account)
        rest = self._resting[account] = accounts.rest(trouble, time.time(), earlier)
        if rest is not earlier:
            detail = f"{account}: {trouble.detail}"
            self._services.journal.record(
                f"account.{trouble.cause}", self._name, detail, level=logging.WARNING
            )
            self.spawn(self._outwait, account, rest)
        if account == self._account:
            self._retire_all()
            self._choose_account()

    def _choose_account(self) -> None:
        chosen = accounts.choose(self._accounts, self._account, self._resting, time.time())
        if chosen != self._account:
            self._account = chosen
            self._services.journal.record("seat.switched", self._name, f"to {chosen}")
        self._look_again()

    def _check_program(self, *, has_hosts: bool) -> None:
        """With remote projects, it may be needed only there. A turn that lacks it says so."""
        settings = self._services.config.accounts[self._account]
        try:
            if settings.vendor and not has_hosts:
                find_program(settings.vendor, settings.command)
        except HelixError as error:
            self._park(str(error), None, _PARKED_SECONDS)

    def _warm_up(self, *, wanted: bool) -> None:
        """Keep a model that Helix runs loaded, so that no message waits for that."""
        config, earlier = self._services.config, self._warming
        if wanted and config.accounts[self._account].is_cpu:
            model = config.model_of(self._name, self._account)
            self._warming = self.spawn(models.keep_loaded, self.root, model)
        earlier.cancel()

    def _park(self, reason: str, conversation_id: int | None, seconds: float) -> None:
        if conversation_id not in self._parked:
            self._services.journal.record("seat.parked", self._name, reason, level=logging.WARNING)
            self.spawn(self._sit_out, conversation_id, seconds)
        self._parked[conversation_id] = reason

    def _retire_all(self) -> None:
        for name in self.child_names:
            (self.ref / name).tell(Retire())

    def _look_again(self) -> None:
        self.coalesce(self._replay)
        (self.root / OUTBOX).tell(Flush())

    async def _read_overrides(self, request: Refresh | None) -> _Loaded:
        overrides = await self._services.db.run(seats.overrides, self._name)
        return _Loaded(overrides, await self._has_hosts(), request)

    async def _sit_out(self, conversation_id: int | None, seconds: float) -> _Unpark:
        await trio.sleep(seconds)
        return _Unpark(conversation_id, await self._has_hosts())

    async def _has_hosts(self) -> bool:
        return any(each.host for each in await self._services.db.run(workspaces.live))

    async def _count_leftovers(self) -> None:
        await count_leftovers(self._services)

    async def _replay(self) -> _Waiting:
        await self._count_leftovers()
        return _Waiting(await self._services.db.run(turns.with_mail, self._name))

    async def _tell(self, conversation_ids: Sequence[int], notice: Notice) -> None:
        await self._services.db.run(turns.tell_waiting, conversation_ids, notice)
        (self.root / OUTBOX).tell(Flush())

    async def _outwait(self, account: str, rest: Rest) -> _Rested:
        """Wait until the rest is over, or the account has a new login or key."""
        credentials = partial(self._services.credentials_now, account)
        refused = credentials()
        while (left := rest.until - time.time()) > 0 and self._resting.get(account) is rest:
            await trio.sleep(min(left, _LOGIN_CHECK_SECONDS))
            if credentials() not in (refused, frozenset()):
                self._resting.pop(account, None)
        return _Rested()
