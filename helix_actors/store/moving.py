"""Handing one room's posts, documents and conversations to another."""

from attrs import frozen

from helix_actors.errors import HelixError
from helix_actors.store import documents, indexing, nodes, outbox, posts
from helix_actors.store.councils import NEEDS_ACTOR, SITTING
from helix_actors.store.database import Connection, Row
from helix_actors.store.turns import IN_MAILBOX
from protocols import notices
from protocols.export import as_markdown


@frozen
class End:
    """One of the two rooms."""

    channel: str
    name: str
    chat: str
    speaker: str
    """A seat that is in it."""


@frozen
class Moved:
    posts: int
    seats: list[str]
    """Those that bring a conversation."""
    conversations: frozenset[int]
    """All that either room had."""


async def is_busy(db: Connection, *ends: End) -> bool:
    channels = [end.channel for end in ends]
    if council := await db.fetchval(
        f"""select councils.id from councils join rooms on rooms.id = room_id
            where chat_id = any($1) and {SITTING}""",
        channels,
    ):
        raise HelixError(f"council {council} is sitting; wait for its end, or cancel it")
    rows = await db.fetch(
        """select c.id from conversations c join rooms on rooms.id = room_id
           where chat_id = any($1)""",
        channels,
    )
    return bool(await db.fetchval(_BUSY, [row["id"] for row in rows], channels))


async def move(db: Connection, source: End, target: End) -> Moved | None:
    """Do nothing while either room has work in hand. Neither may capture a post meanwhile."""
    async with db.transaction():
        if await is_busy(db, source, target):
            return None
        of_channel = "select id from rooms where chat_id = $1"
        old, new = [await db.fetchval(of_channel, end.channel) for end in (source, target)]
        await nodes.bring_along(db, old, new)
        both = await db.fetch("select * from conversations where room_id in ($1, $2)", old, new)
        history = await db.fetch(
            """select * from posts where room_id = $1 and not (deleted or is_cue)
               order by created_ms""",
            old,
        )
        if not await db.fetchval(_HAS_HISTORY, old, new):
            raise HelixError("that room has no history to move")
        for statement in _MOVE:
            await db.execute(statement, old, new)
        await documents.move(db, old, new)
        await indexing.sweep_again(db)
        await _announce(db, source, target, history)
    begun = [row for row in both if row["provider_id"] and row["is_rooms"]]
    seats = [row["seat"] for row in begun if row["room_id"] == old]
    return Moved(len(history), sorted(seats), frozenset(row["id"] for row in both))


async def _announce(db: Connection, source: End, target: End, history: list[Row]) -> None:
    """Bots cannot post as people, so people get the history as a file."""
    text = as_markdown(source.name, [posts.from_row(row, source.channel) for row in history])
    arrival = notices.moved_here(source.name, target.channel, text)
    farewell = notices.moved_away(target.name, target.channel, target.chat)
    for end, notice in ((target, arrival), (source, farewell)):
        await outbox.announce(db, history[-1]["id"], end.speaker, end.channel, notice)


_BUSY = f"""select exists (select from turns where conversation_id = any($1) and {IN_MAILBOX})
            or exists (select from attempts join turns on turns.id = turn_id
                       where not counted and conversation_id = any($1))
            or exists (select from outbox where channel = any($2) and settled_at is null)
            or exists (select from councils join rooms on rooms.id = room_id
                       where {NEEDS_ACTOR} and chat_id = any($2))
            or exists (select from (select post_id from keeps union all select post_id from chores)
                       as pending join posts on posts.id = post_id
                       join rooms on rooms.id = room_id where rooms.chat_id = any($2))"""

# An earlier move leaves its farewell behind, and the old room may capture its last posts again.
_HAS_HISTORY = """select exists (
    select chat_id from posts
    where room_id = $1 and not deleted and author_kind in ('human', 'agent')
    except select chat_id from posts where room_id = $2)"""

_MOVE = (
    # The old channel stays a room, which starts afresh and answers nothing twice.
    """update rooms set history_ms = (select max(created_ms) from posts
                                      where room_id = $1 and not is_cue)
       where id = $1 and id <> $2""",
    """update rooms set mapped_ms = (select coalesce(max(created_ms), 1) from posts
                                     where room_id = $2 and not is_cue)
       where id = $2 and mapped_ms is null
       and (select mapped_ms is not null from rooms where id = $1)""",
    # A seat keeps one of its two conversations: the one that moves, if that has begun.
    """with pair as (
           select case when old.provider_id is null then new.id else old.id end as kept,
                  case when old.provider_id is null then old.id else new.id end as dropped
           from conversations old join conversations new using (seat)
           where old.room_id = $1 and new.room_id = $2
           and old.is_rooms and new.is_rooms
       ), their_turns as (
           update turns set conversation_id = kept from pair where conversation_id = dropped
       ), their_seen as (delete from seen using pair where conversation_id = dropped)
       delete from conversations using pair where id = dropped""",
    # One that stays has seen none of what arrives.
    """with staying as (
           update conversations set offered_through = 0, remembers_after = null
           where room_id = $2 and room_id <> $1 returning id
       ) delete from seen using staying where conversation_id = id""",
    # What was spent there is added to what was spent here.
    """with gone as (delete from usage where room_id = $1 returning *)
       insert into usage select day, seat, account, $2, person, turns, input, output, cached
       from gone on conflict (day, room_id, seat, account, person) do update
       set turns = usage.turns + excluded.turns, input = usage.input + excluded.input,
           output = usage.output + excluded.output, cached = usage.cached + excluded.cached""",
    # As members, so that what is said during the move is not taken for history.
    """update conversations set room_id = $2, is_member = true
       where room_id = $1 and is_rooms""",
    # What was said in the new channel is news to the conversations that arrive.
    "update posts set revision = nextval('revisions') where room_id = $2 and room_id <> $1",
    """update councils set heard = nextval('revisions') where room_id = $2 and room_id <> $1""",
    """update posts set moved = true, room_id = case
           when chat_id in (select chat_id from posts where room_id = $2) then $1 else $2 end
       where room_id = $1""",
)
