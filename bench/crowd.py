"""A turn and the start, with 1,000 rooms, 9 seats and 1,000,000 posts, beside one empty room."""

import statistics
import sys
import time

import psutil

from bench.stage import leave_the_network, round_trip, show, stage
from tests.support.helix import eventually

ROOMS, POSTS, ROUNDS, STARTS = 1000, 1_000_000, 400, 3
SLOWER, START_MS = 1.2, 3000
SEATS = {name: {"account": "local"} for name in ("helix", *(f"seat{n}" for n in range(8)))}

# Half are in one room. As moved posts they need not be in the chat, and they count as indexed.
_FILL = """
    with room as (select array_agg(id order by id) as ids from rooms where chat_id = any($1))
    insert into posts (room_id, chat_id, text, created_ms, author_id, author_name, author_kind,
                       files, edited_ms, deleted, routing, moved)
    select ids[case when n % 2 = 0 then 1 else 1 + n / 2 % cardinality(ids) end], 'old' || n,
           repeat(md5(n::text) || ' ', 3), n, 'a', 'a', 'human', '[]', 0, false, '', true
    from room, generate_series(1, $2::integer) as n"""
_INDEXED = """
    insert into indexed_rooms select room_id, max(revision) from posts group by room_id
    on conflict (room_id) do update set through = excluded.through"""


def until_idle(helix):
    daemon = psutil.Process(helix.process.pid)
    eventually(lambda: daemon.cpu_percent(0.5) < 5, 300)


def fill(team):
    helix = team.helix
    helix.stop()
    rooms = [team.room(*SEATS) for _ in range(ROOMS)]
    helix.up(module="helix_actors")
    eventually(lambda: helix.sql("select count(*) from rooms")[0][0] > ROOMS, 300)
    until_idle(helix)
    with helix.frozen():
        helix.sql(_FILL, [room.id for room in rooms], POSTS)
        for statement in (_INDEXED, "vacuum analyze", "checkpoint"):
            helix.sql(statement)
    ((largest,),) = helix.sql(
        "select chat_id from rooms where id = (select room_id from posts where chat_id = 'old2')"
    )
    return next(room for room in rooms if room.id == largest), rooms


def start(team, room):
    """From the launch until a mention that was waiting is answered, and until all is quiet."""
    team.helix.stop()
    with team.alice.events() as socket:
        tag = team.ask("@helix", channel=room)["tag"]
        began = time.perf_counter()
        team.helix.launch(module="helix_actors")
        socket.expect("posted", timeout=300, message=f"answer to {tag}")
    answered = time.perf_counter() - began
    until_idle(team.helix)
    return answered * 1000, (time.perf_counter() - began - 0.5) * 1000


def main():
    leave_the_network()
    with stage(seats=SEATS) as empty, stage(seats=SEATS) as full:
        largest, rooms = fill(full)
        places = {
            "one empty room": (empty, empty.room(*SEATS)),
            "a room of 500 posts": (full, rooms[-1]),
            "a room of 500,000": (full, largest),
        }
        with empty.alice.events() as one, full.alice.events() as other:
            sockets = {empty: one, full: other}
            taken = [
                [round_trip(team, sockets[team], room, "@helix") for team, room in places.values()]
                for _ in range(ROUNDS)
            ]
        medians = [statistics.median(each) for each in zip(*taken, strict=True)]
        show("turn, ms", "first", "median", "ratio", width=24)
        for name, first, median in zip(places, taken[0], medians, strict=True):
            show(name, f"{first:.1f}", f"{median:.1f}", f"{median / medians[0]:.2f}", width=24)
        starts = [start(full, rooms[(n + 1) * ROOMS // (STARTS + 1)]) for n in range(STARTS)]
        answered, quiet = map(statistics.median, zip(*starts, strict=True))
        memory = psutil.Process(full.helix.process.pid).memory_full_info().pss / 2**20
    show("start, ms", "first answer", "all rooms", "PSS, MiB", width=24)
    show("", f"{answered:.0f}", f"{quiet:.0f}", f"{memory:.0f}", width=24)
    is_missed = max(medians) > SLOWER * medians[0] or answered > START_MS
    sys.exit("a target is missed" if is_missed else 0)


if __name__ == "__main__":
    main()
