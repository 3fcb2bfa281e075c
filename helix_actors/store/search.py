"""Finding posts and library pages, in the rooms that the caller names and in no other."""

from collections.abc import Collection, Iterator, Mapping

from helix_actors.store import posts
from helix_actors.store.database import Connection, Row
from helix_actors.store.indexing import STRETCH
from protocols.chat import Channel, RoomKind
from protocols.search import Found, Query

Scope = Mapping[int, Channel]
"""Rooms, by their ids."""

_WIDEST = 16
"""Stretches in one probe."""
_FEW_ROOMS, _SMALL_SHARE = 64, 0.05
_SAMPLED_EVERY = 4099  # a prime, so that no rhythm of posting misleads


async def scope_of(db: Connection, channel_ids: Collection[str]) -> Scope:
    rows = await db.fetch(
        "select id, chat_id, kind, name from rooms where chat_id = any($1)", channel_ids
    )
    return {room: Channel(chat_id, RoomKind(kind), name) for room, chat_id, kind, name in rows}


async def find_posts(
    db: Connection, scope: Scope, query: Query, but: str, skip: int, limit: int
) -> list[Found]:
    """The last captured first.

    The index gives its matches in no order, and a common word has a million. So it is asked for
    a few stretches at a time, until there are enough. What is shown is decided by `posts` itself.
    """
    newest = await db.fetchval("select coalesce(max(post_id), 0) from post_words")
    # The index can pick out the rooms, at a cost that grows with the square of their number. Or
    # the table can, at the cost of reading the matches in all other rooms.
    by_index = len(scope) <= _FEW_ROOMS or await _share(db, scope, newest) < _SMALL_SHARE
    in_scope = "words @@ $6::text::tsquery" if by_index else "room_id = any($6)"
    rows = await db.fetch(
        f"""select posts.* from unnest($7::text[]) as stretches,
            lateral (
                select post_id, revision from post_words
                where words @@ stretches::tsquery
                and words @@ (select websearch_to_tsquery('words', $2))
                and {in_scope}
                order by post_id + 0 desc offset 0
            ) as hit, lateral (
                select * from posts where id = post_id and revision = hit.revision
                and room_id = any($1) and not deleted and chat_id <> $3 offset 0
            ) as posts
            offset $4 limit $5""",
        *(list(scope), query.text, but, skip, limit),
        "|".join(f"#{room}" for room in scope) if by_index else list(scope),
        list(_windows(newest // STRETCH)),
    )
    return [_found(row, scope) for row in rows]


async def find_pages(
    db: Connection, scope: Scope, query: Query, limit: int
) -> list[tuple[int, int]]:
    """For each document, the id of its newest version that matches, and the first such page."""
    rows = await db.fetch(
        """with hit as materialized (
               select hash, min(page) as page from page_words
               where words @@ (select websearch_to_tsquery('words', $2)) group by hash
           )
           select * from (
               select distinct on (document_id) versions.id, page from hit
               join versions on content = hit.hash join documents on documents.id = document_id
               where room_id = any($1) order by document_id, number desc
           ) as newest order by id desc limit $3""",
        *(list(scope), query.text, limit),
    )
    return [(version_id, page) for version_id, page in rows]


async def thread(db: Connection, scope: Scope, post_id: str, skip: int, limit: int) -> list[Found]:
    """The thread that a post is in, oldest first."""
    rows = await db.fetch(
        """select * from posts where not (deleted or is_cue) and (room_id, root) = (
               select room_id, root from posts
               where chat_id = $2 and room_id + 0 = any($1) and not deleted limit 1)
           order by created_ms, id offset $3 limit $4""",
        *(list(scope), post_id, skip, limit),
    )
    return [_found(row, scope) for row in rows]


async def _share(db: Connection, scope: Scope, newest: int) -> float:
    """Roughly, how much of the history is in these rooms."""
    sample = await db.fetch(
        f"""select (select room_id from post_words where post_id >= at order by post_id limit 1)
            from generate_series(0, $1::bigint, {_SAMPLED_EVERY}) as at""",
        newest,
    )
    return sum(room_id in scope for (room_id,) in sample) / len(sample)


def _windows(stretch: int) -> Iterator[str]:
    """From this stretch down, and ever more of them, since what was not found yet is rare."""
    width = 1
    while stretch >= 0:
        yield "|".join(f"@{each}" for each in range(stretch, max(stretch - width, -1), -1))
        stretch, width = stretch - width, min(width * 4, _WIDEST)


def _found(row: Row, scope: Scope) -> Found:
    channel = scope[row["room_id"]]
    return Found(posts.from_row(row, channel.id), channel, row["moved"])
