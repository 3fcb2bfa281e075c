"""Keeps a council's record: commits each event with its posts and turns, and sends the hints."""

from collections.abc import Mapping
from datetime import UTC, datetime
from io import BytesIO

import trio
from attrs import define

from helix_actors.actors.messages import HERALD, OUTBOX, SEATS, Flush, Mail, Stir, TurnStopped
from helix_actors.errors import HelixError, Outage
from helix_actors.library.accession import LARGEST, take_in
from helix_actors.services import Services
from helix_actors.store import councils, minutes, seating
from helix_actors.store.councils import Heard, Place
from helix_actors.store.documents import Entry
from helix_actors.store.minutes import Minute
from helix_actors.store.outbox import Lane
from protocols.council import events as e
from protocols.council import views
from protocols.council.events import Event, Phase
from protocols.council.state import Council
from protocols.notices import Notice
from protocols.replies import into_posts
from protocols.routing import speaker_among
from supervisors import Ref

_HEAD_START_SECONDS = 0.1


@define
class Clerk:
    _services: Services
    _root: Ref
    _place: Place
    council: Council
    record: list[Event]
    _owes_result: bool

    @classmethod
    async def open(cls, services: Services, root: Ref, place: Place) -> "Clerk":
        council, record = await services.db.run(councils.load, place.id)
        owes_result = await services.db.run(councils.owes_result, place.id)
        return cls(services, root, place, council, record, owes_result)

    async def enter(self, event: Event, source: Heard | None = None) -> None:
        await self.wind_up()
        at, place, before = datetime.now(UTC), self._place, self.council
        after = before.after(event, at.timestamp())
        has_ended = before.is_sitting and not after.is_sitting
        speaker = event.seat if isinstance(event, e.Move | e.Woken | e.Rested) else None
        speaker = speaker or await self._host()
        text = views.verdict(place.id, after) if has_ended else views.post_for(after, event)
        length = self._services.chats.of(place.channel).post_length
        minute = Minute(
            event=event,
            at=at,
            after=after,
            speaker=speaker,
            parts=into_posts(text or "", length),
            status=into_posts(views.status(place.id, after), length)[0],
            ends_it=has_ended,
            dismissed=[
                seat
                for seat in before.members
                if _is_in_session(seat, before) and not _is_in_session(seat, after)
            ],
            source=source,
        )
        touched = await self._services.db.run(minutes.add, place, minute)
        self.council, self._owes_result = after, has_ended
        self.record.append(event)
        if minute.parts or isinstance(event, e.Opened):
            (self._root / OUTBOX).tell(Flush(Lane(place.channel, speaker)))
        if not has_ended:
            self._hint(touched)
        if isinstance(event, e.Directive | e.Closed | e.GaveUp):
            kind = f"council.{type(event).__name__.lower()}"
            detail = views.announcement(event) if isinstance(event, e.Directive) else after.reason
            self._services.journal.record(kind, f"council {place.id}", detail)

    async def wind_up(self) -> None:
        """Once a sitting has ended, and behind its closing post: its seats, and its document."""
        if self._owes_result:
            await trio.sleep(_HEAD_START_SECONDS)
            result = await self._result()
            await self._services.db.run(minutes.publish, self._place.id, self.council.last, result)
            self._owes_result = False
            await self.hint_all()

    async def pass_over(self, heard: Heard, why: Notice | None) -> None:
        said = (await self._host(), why) if why else None
        await self._services.db.run(minutes.pass_over, self._place.id, heard, said)
        if said:
            (self._root / OUTBOX).tell(Flush())

    async def hint_all(self) -> None:
        (self._root / OUTBOX).tell(Flush())
        self._hint(await self._services.db.run(councils.conversations, self._place.id))

    def _hint(self, conversations: Mapping[str, int]) -> None:
        for seat, each in conversations.items():
            hint = Mail(each) if _is_in_session(seat, self.council) else TurnStopped(each)
            (self._root / SEATS / seat).tell(hint)
        (self._root / HERALD).tell(Stir())

    async def _host(self) -> str:
        """Asked anew each time, since it may have left the room."""
        return speaker_among(await self._services.db.run(seating.seats_in, self._place.room_id))

    async def _result(self) -> Entry | None:
        """None if it cannot be stored. The record still has it all."""
        number = self._place.id
        text = self._services.credentials.redact(views.result(number, self.council, self.record))
        try:
            content = await take_in(self._services, BytesIO(text.encode()), LARGEST)
        except Outage:
            raise
        except HelixError as error:
            self._services.journal.record("council.unpublished", f"council {number}", str(error))
            return None
        return Entry(name=f"council-{number}.md", content=content, author=await self._host())


def _is_in_session(seat: str, council: Council) -> bool:
    return council.phase is Phase.OPEN and seat in council.members
