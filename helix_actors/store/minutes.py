"""Adding to a council's record. An event and all that follows from it are one transaction."""

from collections.abc import Sequence
from datetime import datetime

from attrs import evolve, frozen

from helix_actors.store import documents, outbox, turns
from helix_actors.store.councils import Heard, Place
from helix_actors.store.database import Connection
from helix_actors.store.documents import Entry
from protocols import library
from protocols.council import events
from protocols.council.events import Event, Opened, Reopened, Woken
from protocols.council.state import Council
from protocols.notices import Notice
from protocols.signs import COUNCIL

_ADJOURNED = "its council has no more need of it"


@frozen(kw_only=True)
class Minute:
    event: Event
    at: datetime
    after: Council
    speaker: str
    parts: Sequence[str]
    """What the speaker posts of it."""
    status: str
    ends_it: bool
    dismissed: Sequence[str]
    """The seats whose turns it ends."""
    source: Heard | None


async def add(db: Connection, place: Place, minute: Minute) -> dict[str, int]:
    """Return, by seat, the conversations that it gave a turn or took one from."""
    council, event, source = minute.after, minute.event, minute.source
    async with db.transaction():
        if isinstance(event, Opened):
            await _begin(db, place, minute)
        post_id = await db.fetchval(
            """with event as (
                   insert into council_events values ($1, $2, $3, $4, $5)
               ), council as (
                   update councils set phase = $6, roster = $7, heard = coalesce($8, heard),
                       owes_result = $10
                   where id = $1 returning post_id, status_key
               ), status as (
                   update outbox set revised = $9 from council
                   where key = status_key and coalesce(revised, text) <> $9
               )
               select post_id from council""",
            *(place.id, council.last, minute.at, *events.encode(event)),
            *(council.phase, list(council.members), source and source.revision, minute.status),
            minute.ends_it,
        )
        if minute.parts:
            # In reply to the directive, so the chat shows a restored database that it was obeyed.
            to = source.id if source and isinstance(event, Reopened) else post_id
            await outbox.add_parts(
                db, to, minute.speaker, f"{COUNCIL}-{council.last}", minute.parts
            )
        if isinstance(event, Woken):
            return {event.seat: await _cue(db, place, post_id, council, event.seat)}
        return await _dismiss(db, place, minute.dismissed) if minute.dismissed else {}


async def publish(db: Connection, council_id: int, ending: int, result: Entry | None) -> None:
    """Post the document of the sitting that this event ended, unless its question is deleted."""
    async with db.transaction():
        post_id = await db.fetchval(
            """update councils set owes_result = false from posts
               where councils.id = $1 and posts.id = post_id
               returning case when not deleted then post_id end""",
            council_id,
        )
        if result and post_id:
            version, _ = await documents.add(db, post_id, result)
            notice = evolve(library.published(version), topic=f"{COUNCIL}-result-{ending}")
            await outbox.add_file(db, post_id, result.author, notice, version, in_thread=True)


async def pass_over(
    db: Connection, council_id: int, heard: Heard, why: tuple[str, Notice] | None
) -> None:
    """A post that makes no event is heard once too, and told once why."""
    async with db.transaction():
        await db.execute("update councils set heard = $2 where id = $1", council_id, heard.revision)
        if why:
            await outbox.add_notice(db, heard.id, *why)


async def _begin(db: Connection, place: Place, minute: Minute) -> None:
    """The thread's first directive may have been refused, so the opening post is only now known."""
    post_id = await db.fetchval(
        """update councils set post_id = coalesce($2, post_id), question = $3 where id = $1
           returning post_id""",
        *(place.id, minute.source and minute.source.id, minute.after.question),
    )
    topic = f"{COUNCIL}-status"
    (key,) = await outbox.add_parts(db, post_id, minute.speaker, topic, [minute.status])
    await db.execute("update councils set status_key = $2 where id = $1", place.id, key)


async def _cue(db: Connection, place: Place, post_id: int, council: Council, seat: str) -> int:
    """The turn is charged to whoever opened the council."""
    assert council.opened
    conversation_id = await db.fetchval(
        """insert into conversations (room_id, seat, council_id, is_member)
           select $1, $2, $3, is_member from conversations
           where room_id = $1 and seat = $2 and is_rooms
           on conflict (council_id, seat) where council_id is not null do update set seat = $2
           returning id""",
        *(place.room_id, seat, place.id),
    )
    await db.execute(
        """with cue as (
               insert into posts (room_id, chat_id, thread, author_id, author_name, author_kind,
                                  text, files, created_ms, edited_ms, deleted, routing, is_cue)
               select room_id, concat(chat_id, '-', $3::integer), root, author_id, $5,
                      'system', '', '[]', extract(epoch from now()) * 1000, 0, false, $4, true
               from posts where id = $1 returning id
           ), turn as (
               insert into turns (post_id, conversation_id, why) select id, $2, 'council' from cue
               returning id
           )
           update conversations set cued_turn_id = turn.id from turn where conversations.id = $2""",
        *(post_id, conversation_id, council.last, f"{seat}: council {place.id}"),
        council.opened.by,
    )
    return int(conversation_id)


async def _dismiss(db: Connection, place: Place, seats: Sequence[str]) -> dict[str, int]:
    rows = await db.fetch(
        """select seat, id, cued_turn_id from conversations
           where council_id = $1 and seat = any($2)""",
        *(place.id, seats),
    )
    for row in rows:
        await turns.end(db, row["cued_turn_id"], _ADJOURNED)
    return {row["seat"]: row["id"] for row in rows}
