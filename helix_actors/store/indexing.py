"""Keeping the search index up with the posts and the library, a short step at a time.

Capturing a post does nothing for the index. A room's revisions rise in the order of its commits,
so a mark for each room says what is new. More than one step's worth is left to the sweep, which
goes down the table from its newest post to the oldest that may be missing.
"""

from collections.abc import Collection, Sequence

from helix_actors.store import contents
from helix_actors.store.database import Connection
from protocols.search import words_in

STRETCH = 16_384
"""How many consecutive ids share a mark. A search reads the newest stretch first."""

_POSTS_A_STEP = 250
_POSTS_A_PAGE = 16  # in the time that they take
_OVERLAP = 256  # so that a phrase is found although a page ends in it


async def step(
    db: Connection, room_ids: Collection[int] | None = None, size: int = _POSTS_A_STEP
) -> bool:
    """Index the newest of what these rooms, or all, are missing. Say whether more is left."""
    behind = await db.fetch(
        """select id, coalesce(through, 0), latest from rooms
           left join indexed_rooms on room_id = id,
           lateral (select max(revision) from posts where room_id = rooms.id) as newest (latest)
           where ($1::bigint[] is null or id = any($1)) and latest > coalesce(through, 0)""",
        room_ids,
    )
    async with db.transaction():
        await db.execute("set local synchronous_commit = off")  # what is lost is done again
        await _lock(db)
        if behind:
            await _catch_up(db, size, *zip(*behind, strict=True))
        return any([await _sweep(db, size), await _index_pages(db, size // _POSTS_A_PAGE + 1)])


async def forget(db: Connection, post_ids: Sequence[int]) -> None:
    """Call this in the transaction that deletes the posts."""
    await _lock(db)
    await db.execute("delete from post_words where post_id = any($1)", post_ids)


async def sweep_again(db: Connection, down_to: int = 0) -> None:
    await db.execute(
        """update sweep set through = (select coalesce(max(id), 0) from posts),
               down_to = least($1, case when through > down_to then down_to end)""",
        down_to,
    )


async def _lock(db: Connection) -> None:
    await db.execute("select from sweep where only_row for update")


async def _catch_up(
    db: Connection, size: int, room_ids: Sequence[int], marks: Sequence[int], latest: Sequence[int]
) -> None:
    new = await db.fetch(
        """select id from unnest($1::bigint[], $2::bigint[]) as room (room, mark), lateral (
               select id, revision from posts where room_id = room and revision > mark
               order by revision desc limit $3
           ) as new order by revision desc limit $3""",
        *(room_ids, marks, size),
    )
    await _index(db, [row["id"] for row in new])
    if len(new) == size:
        oldest = await db.fetchval(
            """select min(id + 0) from unnest($1::bigint[], $2::bigint[]) as room (room, mark)
               join posts on room_id = room and revision > mark""",
            *(room_ids, marks),
        )
        await sweep_again(db, oldest - 1)
    await db.execute(
        """insert into indexed_rooms select * from unnest($1::bigint[], $2::bigint[])
           on conflict (room_id) do update set through = excluded.through""",
        *(room_ids, latest),
    )


async def _sweep(db: Connection, size: int) -> bool:
    rows = await db.fetch(
        """select id from posts where id <= (select through from sweep where only_row)
           and id > (select down_to from sweep where only_row) order by id desc limit $1""",
        size,
    )
    if ids := [row["id"] for row in rows]:
        await _index(db, ids)
    has_more = len(ids) == size
    await db.execute(
        "update sweep set through = coalesce($1, down_to) where through > down_to",
        ids[-1] - 1 if has_more else None,
    )
    return has_more


async def _index(db: Connection, post_ids: Sequence[int]) -> None:
    rows = await db.fetch(
        """select id, room_id, revision, text, files from posts
           where id = any($1) and not (deleted or is_cue) and (room_id, revision) is distinct from
               (select (room_id, revision) from post_words where post_id = id)
           order by id""",
        post_ids,
    )
    if not rows:
        return
    texts = [" ".join([row["text"], *(name for _, name in row["files"])]) for row in rows]
    await db.execute(
        f"""insert into post_words
            select id, room, revision, to_tsvector('words', words)
                   || array_to_tsvector(array['#' || room, '@' || id / {STRETCH}])
            from unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::text[])
                 as post (id, room, revision, words)
            on conflict (post_id) do update
            set room_id = excluded.room_id, revision = excluded.revision, words = excluded.words""",
        *([row[column] for row in rows] for column in ("id", "room_id", "revision")),
        [words_in(text) for text in texts],
    )


async def _index_pages(db: Connection, most: int) -> bool:
    """First pages first, so that a long text does not keep a short one waiting."""
    pages = await db.fetch(
        f"""with waiting as (
                select * from contents
                where is_text and indexed_pages * {contents.PAGE}::bigint < size
                for no key update skip locked
            )
            select hash, page from waiting, generate_series(indexed_pages, least(
                indexed_pages + $1, (size - 1) / {contents.PAGE})::integer) as page
            order by page limit $1""",
        most,
    )
    for digest, page in pages:
        await db.execute(
            """with done as (update contents set indexed_pages = $2 + 1 where hash = $1)
               insert into page_words values ($1, $2, to_tsvector('words', $3))""",
            *(digest, page, words_in(await contents.page(db, digest, page, _OVERLAP))),
        )
    return len(pages) == most
