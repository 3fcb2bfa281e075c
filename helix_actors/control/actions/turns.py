"""Listing, retrying and stopping turns."""

from helix_actors.actors.messages import HERALD, OUTBOX, SEATS, Flush, Mail, Stir, TurnStopped
from helix_actors.control.actions.group import ActionGroup, Id, Limit, known_seat
from helix_actors.errors import HelixError
from helix_actors.store import reports, turns


class Turns(ActionGroup):
    prefix = "turn."

    async def list(
        self, seat: str | None = None, finished: bool = False, limit: Limit = 50
    ) -> object:
        seat = seat and known_seat(self._services, seat)
        return await self._db.run(reports.list_turns, seat, finished, limit)

    async def retry(self, turn: Id) -> object:
        if (moved := await self._db.run(turns.retry, turn)) is None:
            raise HelixError(
                f"turn {turn} is not one that failed or was stopped, or its message is deleted "
                "or its room has moved; see `helix turn list --all`"
            )
        (self._root / SEATS / moved.seat).tell(Mail(moved.conversation_id))
        if moved.seat not in self._services.config.seats:
            await self._db.run(turns.stop, turn, turns.UNSEATED)
            raise HelixError(f"turn {turn} is for `{moved.seat}`, which is no longer a seat")
        (self._root / HERALD).tell(Stir())
        self._record("turn.retried", moved.seat, turn_id=turn)
        return {"turn": turn, "state": "queued"}

    async def stop(self, turn: Id) -> object:
        if (moved := await self._db.run(turns.stop, turn, turns.BY_OPERATOR)) is None:
            raise HelixError(f"turn {turn} is not waiting or running; see `helix turn list`")
        (self._root / SEATS / moved.seat).tell(TurnStopped(moved.conversation_id, turn))
        (self._root / OUTBOX).tell(Flush())
        self._record("turn.stopped", moved.seat, turn_id=turn)
        return {"turn": turn, "state": "stopped"}
