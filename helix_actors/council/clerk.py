"""Keeps a council's record: commits each event with its posts and turns, and sends the hints."""

from datetime import UTC, datetime
from io import BytesIO

from helix_actors.actors.messages import HERALD, OUTBOX, SEATS, Flush, Mail, Stir, TurnStopped
from helix_actors.errors import HelixError, Outage
from helix_actors.library.accession import LARGEST, take_in
from helix_actors.services import Services
from helix_actors.store import councils, minutes
from helix_actors.store.councils import Place
from helix_actors.store.documents import Entry
from helix_actors.store.minutes import Minute
from helix_actors.store.outbox import Lane
from protocols.council import events as e
from protocols.council import views
from protocols.council.events import Event, Phase
from protocols.council.state import Council
from protocols.replies import into_posts
from protocols.routing import HELIX
from supervisors import Ref


class Clerk:
    def __init__(
        self, services: Services, root: Ref, place: Place, council: Council, record: list[Event]
    ) -> None:
        self.council, self.record = council, record
        self._services, self._root, self._place = services, root, place
        self._host = place.host

    async def host(self) -> str:
        """The seat that speaks for the council."""
        if self._host:
            return self._host
        seats = await self._services.db.run(councils.seats_in, self._place.room_id)
        return HELIX if HELIX in seats else next(iter(seats), HELIX)

    async def enter(self, event: Event, source: tuple[int, int] | None = None) -> None:
        at, place, before = datetime.now(UTC), self._place, self.council
        after, host = before.after(event, at.timestamp()), await self.host()
        has_ended = before.is_sitting and not after.is_sitting
        text = views.verdict(place.id, after) if has_ended else views.post_for(after, event)
        length = self._services.chats.of(place.channel).post_length
        minute = Minute(
            event=event,
            at=at,
            after=after,
            host=host,
            speaker=event.seat if isinstance(event, e.Move) else host,
            parts=into_posts(text or "", length),
            status=into_posts(views.status(place.id, after), length)[0],
            result=await self._result(after, [*self.record, event], host) if has_ended else None,
            dismissed=[seat for seat in before.members if _is_dismissed(seat, before, after)],
            source=source,
        )
        touched = await self._services.db.run(minutes.add, place, minute)
        self.council, self._host = after, host
        self.record.append(event)
        self._pass_on(minute, touched)

    def _pass_on(self, minute: Minute, touched: dict[str, int]) -> None:
        event, root = minute.event, self._root
        if minute.parts or minute.after.last == 1:
            (root / OUTBOX).tell(Flush(Lane(self._place.channel, minute.speaker)))
        for seat, conversation in touched.items():
            hint = Mail(conversation) if isinstance(event, e.Woken) else TurnStopped(conversation)
            (root / SEATS / seat).tell(hint)
        (root / HERALD).tell(Stir())
        if isinstance(event, e.Order | e.Closed | e.GaveUp):
            kind, subject = f"council.{type(event).__name__.lower()}", f"council {self._place.id}"
            self._services.journal.record(kind, subject, minute.after.reason)

    async def _result(self, council: Council, record: list[Event], host: str) -> Entry | None:
        """A council closes even if its document cannot be stored: the record has it all."""
        number = self._place.id
        text = self._services.credentials.redact(views.result(number, council, record))
        try:
            content = await take_in(self._services, BytesIO(text.encode()), LARGEST)
        except Outage:
            raise
        except HelixError as error:
            self._services.journal.record("council.unpublished", f"council {number}", str(error))
            return None
        return Entry(name=f"council-{number}.md", content=content, author=host)


def _is_dismissed(seat: str, before: Council, after: Council) -> bool:
    return before.phase is Phase.OPEN and (
        after.phase is not Phase.OPEN or seat not in after.members
    )
