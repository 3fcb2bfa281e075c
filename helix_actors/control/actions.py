"""What an operator can ask of the daemon. Each is written once, however it is reached."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any

import attrs
from pydantic import Field, ValidationError, validate_call

from helix_actors.actors.messages import (
    CONNECTIONS,
    OUTBOX,
    RECONCILER,
    ROOMS,
    SEATS,
    CatchUp,
    Flush,
    Mail,
    Reconfigured,
    Sweep,
)
from helix_actors.actors.roster import RestartSeat
from helix_actors.actors.seat import Refresh, TurnStopped
from helix_actors.config import load_config, nearest
from helix_actors.control.status import status
from helix_actors.errors import HelixError
from helix_actors.services import Services
from helix_actors.store import events, reports, seats, turns
from supervisors import ActorGone, Ref

_Id = Annotated[int, Field(ge=0, lt=2**63)]
_Limit = Annotated[int, Field(gt=0, le=10_000)]
_NEEDS_RESTART = ("database", "http")


class Actions:
    def __init__(self, services: Services, root: Ref) -> None:
        self._services, self._db, self._root = services, services.db, root
        methods: list[Callable[..., Awaitable[object]]] = [
            *(self.status, self.tree, self.events, self.trace, self.reload),
            *(self.seat_restart, self.seat_stop, self.seat_start, self.seat_switch),
            *(self.turn_list, self.turn_retry, self.turn_stop, self.account_changed),
        ]
        self._table = {method.__name__.replace("_", "."): method for method in methods}
        self._checked: dict[str, Callable[..., Awaitable[object]]] = {}

    async def perform(self, action: str, arguments: dict[str, Any]) -> object:
        if action not in self._table:
            raise HelixError(f"there is no action `{action}`; {nearest(action, self._table)}")
        if action not in self._checked:
            self._checked[action] = validate_call(self._table[action])
        try:
            return await self._checked[action](**arguments)
        except ValidationError as error:
            first = error.errors()[0]
            raise HelixError(f"{action}: `{first['loc'][0]}`: {first['msg']}") from None
        except ActorGone as error:
            raise HelixError(f"{error}; see `helix status`, and try again") from None

    async def status(self) -> dict[str, Any]:
        return await status(self._services, self._root)

    async def tree(self) -> dict[str, Any]:
        return attrs.asdict(await self._root.snapshot())

    async def events(self, limit: _Limit = 50, after: _Id = 0) -> object:
        await self._services.journal.flush(self._db)
        return await self._db.run(events.latest, limit, after)

    async def trace(self, post: Annotated[str, Field(pattern=r"^[^\x00]+$")]) -> object:
        """`post` is an id, or a link that ends in one."""
        await self._services.journal.flush(self._db)
        story = await self._db.run(reports.trace, post.strip().rstrip("/").rpartition("/")[2])
        if story is None:
            raise HelixError(f"Helix has not seen the post `{post}`; is a seat in its channel?")
        return story

    async def reload(self) -> dict[str, list[str]]:
        services = self._services
        old, new = services.config, load_config(services.home)
        services.credentials.learn_all(new)
        fixed = [key for key in _NEEDS_RESTART if getattr(old, key) != getattr(new, key)]
        if fixed or old.mattermost.url != new.mattermost.url:
            table = fixed[0] if fixed else "mattermost"
            raise HelixError(f"that change to [{table}] needs a restart; nothing was reloaded")
        in_use = {name: seat["account"] for name, seat in (await self.status())["seats"].items()}
        changed = frozenset(
            name
            for name in {*old.seats, *new.seats}
            if old.all_about(name, in_use.get(name)) != new.all_about(name, in_use.get(name))
        )
        services.config = new
        services.slots.resize(new.limits.terminals)
        for branch in (SEATS, CONNECTIONS):
            (self._root / branch).tell(Reconfigured(changed))
        (self._root / ROOMS).tell(CatchUp())
        (self._root / RECONCILER).tell(Sweep())
        services.journal.record("daemon.reloaded", "root", ", ".join(sorted(changed)))
        return {"changed": sorted(changed)}

    async def seat_restart(self, seat: str) -> object:
        await self._db.run(seats.set_stopped, self.known_seat(seat), False)
        await (self._root / SEATS).ask(RestartSeat(seat))
        return await self._refresh(seat, "seat.restarted")

    async def seat_stop(self, seat: str) -> object:
        await self._db.run(seats.set_stopped, self.known_seat(seat), True)
        await (self._root / SEATS).ask(RestartSeat(seat))
        return await self._refresh(seat, "seat.stopped")

    async def seat_start(self, seat: str) -> object:
        await self._db.run(seats.set_stopped, self.known_seat(seat), False)
        return await self._refresh(seat, "seat.started")

    async def seat_switch(self, seat: str, account: str) -> object:
        config = self._services.config
        usual = config.seats[self.known_seat(seat)].account[0]
        if account not in config.accounts:
            raise HelixError(
                f"there is no account `{account}`; {nearest(account, config.accounts)}"
            )
        if config.accounts[account].provider != (provider := config.accounts[usual].provider):
            raise HelixError(
                f"`{seat}` has its conversations with {provider}; name such an account"
            )
        await self._db.run(seats.switch, seat, account, usual)
        return await self._refresh(seat, "seat.switched", f"to {account}")

    async def account_changed(self, account: str) -> None:
        """After a login. A running program may still hold the old one."""
        for name, seat in (await self.status())["seats"].items():
            if account in (seat["account"], *self._services.config.seats[name].account):
                await self._refresh(name, "account.changed", account)

    async def turn_list(
        self, seat: str | None = None, finished: bool = False, limit: _Limit = 50
    ) -> object:
        return await self._db.run(
            reports.list_turns, seat and self.known_seat(seat), finished, limit
        )

    async def turn_retry(self, turn: _Id) -> object:
        if (moved := await self._db.run(turns.retry, turn)) is None:
            raise HelixError(
                f"turn {turn} is not one that failed or was stopped, or its message is deleted; "
                "see `helix turn list --all`"
            )
        (self._root / SEATS / moved.seat).tell(Mail(moved.conversation_id))
        if moved.seat not in self._services.config.seats:
            await self._db.run(turns.stop, turn, turns.UNSEATED)
            raise HelixError(f"turn {turn} is for `{moved.seat}`, which is no longer a seat")
        self._services.journal.record("turn.retried", moved.seat, turn_id=turn)
        return {"turn": turn, "state": "queued"}

    async def turn_stop(self, turn: _Id) -> object:
        if (moved := await self._db.run(turns.stop, turn, turns.BY_OPERATOR)) is None:
            raise HelixError(f"turn {turn} is not waiting or running; see `helix turn list`")
        (self._root / SEATS / moved.seat).tell(TurnStopped(moved.conversation_id, turn))
        (self._root / OUTBOX).tell(Flush())
        self._services.journal.record("turn.stopped", moved.seat, turn_id=turn)
        return {"turn": turn, "state": "stopped"}

    def known_seat(self, name: str) -> str:
        if name not in (known := self._services.config.seats):
            raise HelixError(f"there is no seat `{name}`; {nearest(name, known)}")
        return name

    async def _refresh(self, seat: str, event: str, detail: str = "") -> object:
        await (self._root / SEATS / seat).ask(Refresh())
        self._services.journal.record(event, seat, detail)
        return {"seat": seat, **(await self.status())["seats"][seat]}
