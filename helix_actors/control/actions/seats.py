"""Operating a seat."""

from helix_actors.actors.messages import SEATS
from helix_actors.actors.roster import RestartSeat
from helix_actors.actors.seat import Refresh
from helix_actors.control.actions.group import ActionGroup, known_seat
from helix_actors.errors import HelixError
from helix_actors.store import seats
from protocols.hints import nearest


class _Refreshing(ActionGroup):
    async def _refresh(self, seat: str, event: str, detail: str = "") -> object:
        await (self._root / SEATS / seat).ask(Refresh())
        self._record(event, seat, detail)
        return {"seat": seat, **(await self._status())["seats"][seat]}


class Seats(_Refreshing):
    prefix = "seat."

    async def restart(self, seat: str) -> object:
        await self._db.run(seats.set_stopped, known_seat(self._services, seat), False)
        await (self._root / SEATS).ask(RestartSeat(seat))
        return await self._refresh(seat, "seat.restarted")

    async def stop(self, seat: str) -> object:
        await self._db.run(seats.set_stopped, known_seat(self._services, seat), True)
        await (self._root / SEATS).ask(RestartSeat(seat))
        return await self._refresh(seat, "seat.stopped")

    async def start(self, seat: str) -> object:
        await self._db.run(seats.set_stopped, known_seat(self._services, seat), False)
        return await self._refresh(seat, "seat.started")

    async def switch(self, seat: str, account: str) -> object:
        config = self._services.config
        usual = config.seats[known_seat(self._services, seat)].account[0]
        if account not in config.accounts:
            hint = nearest(account, config.accounts)
            raise HelixError(f"there is no account `{account}`; {hint}")
        await self._db.run(seats.switch, seat, account, usual)
        return await self._refresh(seat, "seat.switched", f"to {account}")


class Accounts(_Refreshing):
    prefix = "account."

    async def changed(self, account: str) -> None:
        """After a login. A running program may still hold the old one."""
        for name, seat in (await self._status())["seats"].items():
            if account in (seat["account"], *self._services.config.seats[name].account):
                await self._refresh(name, "account.changed", account)
