"""The `search` tool over a million posts: how long it takes, and that it stays within its scope."""

import random
import re
import statistics
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from types import SimpleNamespace

import trio

from bench.stage import show
from helix_actors.chat.chats import Chats
from helix_actors.credentials import Credentials
from helix_actors.home import Home
from helix_actors.store import embedded, indexing, schema
from helix_actors.store.database import Database
from helix_actors.tools.history import Search
from protocols.chat import Channel, RoomKind

ALLOWED_MS = 50
POSTS, ROOMS, WORDS, ROUNDS = 1_000_000, 1000, 100_000, 60
HUGE = ROOMS + 1
"""The room that has half of all posts. It is public, as are nine in ten of the others."""
SCOPES = {
    # The seat, the room that it is asked in, and the public rooms that it is in besides.
    "one small room": ("small", 500, []),
    "the huge room": ("huge", HUGE, []),
    "20 rooms": ("twenty", 10, range(101, 122)),
    "90 small rooms": ("ninety", 990, range(901, 1000)),
    "360 small rooms": ("many", 980, range(601, 1000)),
    "all 901 open rooms": ("all", 20, range(1, HUGE + 1)),
}
draw = random.Random(1)


def is_private(room):
    return room % 10 == 0


def zipf(count):
    return list(accumulate(1 / rank for rank in range(1, count + 1)))


def spell(rank):
    """A made-up word. The commonest is in two posts of three."""
    syllables = [c + v for c in "bdfgkmpvxz" for v in "aou"]
    return (spell(rank // 30 - 1) if rank >= 30 else "") + syllables[rank % 30] + "k"


VOCABULARY = [spell(rank) for rank in range(WORDS)]


def word(first, last):
    return VOCABULARY[draw.randrange(first, last)]


QUERIES = {
    "common": lambda: word(0, 20),
    "rare": lambda: word(10_000, WORDS),
    "absent": lambda: word(0, WORDS) + "q",
    "two words": lambda: f"{word(0, 100)} {word(100, 5000)}",
    "phrase": lambda: f'"{word(0, 50)} {word(0, 500)}"',
}


def made_up_posts(first, count, words=zipf(WORDS), rooms=zipf(ROOMS)):  # noqa: B008
    for number in range(first, first + count):
        room = HUGE if number % 2 else draw.choices(range(1, HUGE), cum_weights=rooms)[0]
        length = min(int(draw.lognormvariate(2.6, 0.9)) + 1, 1500)
        text = " ".join(draw.choices(VOCABULARY, cum_weights=words, k=length))
        yield room, f"h_{room}_{number}", text, number * 30_000


async def add_rooms(db):
    for room in range(1, HUGE + 1):
        seats = [
            seat
            for seat, own, others in SCOPES.values()
            if room == own or room in others  # a seat is in the private ones too
        ]
        await db.execute(
            """with room as (insert into rooms (chat_id, kind, name) values ($1, 'channel', $1))
               insert into helix_chat.channels (id, kind, name, private, members)
               values ($1, 'channel', $1, $2, $3)""",
            *(f"h_{room}", is_private(room), seats),
        )


async def add_posts(db, posts):
    await db.execute(
        """insert into posts (room_id, chat_id, text, created_ms, author_id, author_name,
                              author_kind, files, edited_ms, deleted, routing)
           select *, 'a', 'a', 'human', '[]', 0, false, ''
           from unnest($1::bigint[], $2::text[], $3::text[], $4::bigint[])""",
        *zip(*posts, strict=True),
    )


async def fill(db):
    await db.run(schema.migrate)
    await db.run(add_rooms)
    for first in range(0, POSTS, 20_000):
        await db.run(add_posts, made_up_posts(first, 20_000))
    began = time.perf_counter()
    while await db.run(indexing.step):
        pass
    print(f"Indexed {POSTS:,} posts in {time.perf_counter() - began:.0f} s.")


async def measure(services, seat, own, others, query):
    """Milliseconds for each call. A post arrives before each, as the question would."""
    allowed = {own, *(room for room in others if not is_private(room))}
    channel = Channel(f"h_{own}", RoomKind.CHANNEL, "asked")
    turn = SimpleNamespace(
        conversation=SimpleNamespace(seat=seat, channel=channel), message=SimpleNamespace(id="")
    )
    context = SimpleNamespace(services=services, turn=turn)
    for _ in range(ROUNDS):
        await services.db.run(add_posts, [(own, f"h_{own}_{time.time_ns()}", "a question", 0)])
        began = time.perf_counter()
        result = await Search(query=query()).run(context)
        yield (time.perf_counter() - began) * 1000
        if strays := {int(room) for room in re.findall(r"\bh_(\d+)_", result)} - allowed:
            sys.exit(f"a search from room {own} showed rooms {strays}")


async def main(directory):
    db, home = Database(), Home(directory, directory)
    services = SimpleNamespace(db=db, chats=Chats(db, Credentials(home)))
    async with embedded.run_postgres(home.postgres):
        with embedded.address_of(home.postgres) as address, db.opened(address):
            if not (directory / "filled").exists():
                await fill(db)
                (directory / "filled").touch()
            show("p95, ms", *QUERIES, width=20)
            worst = 0
            for name, scope in SCOPES.items():
                row = []
                for query in QUERIES.values():
                    samples = [took async for took in measure(services, *scope, query)]
                    row.append(statistics.quantiles(samples, n=20)[-1])
                show(name, *(f"{p95:.1f}" for p95 in row), width=20)
                worst = max(worst, *row)
    return worst


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:  # or name a directory, to fill it only once
        worst = trio.run(main, Path(sys.argv[1] if sys.argv[1:] else scratch))
    sys.exit(f"a 95th percentile is over {ALLOWED_MS} ms" if worst > ALLOWED_MS else 0)
