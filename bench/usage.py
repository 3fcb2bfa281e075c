"""Reports and budgets on the daily totals of a million turns, spread evenly over a year."""

import statistics
import time
from functools import partial

from bench.stage import leave_the_network, round_trip, show, stage
from tests.support.spending import set_budgets

ROUNDS = 60
# Forty rooms, each with three seats and ten people who all ask alike.
FILL = """
    with made as (
        insert into rooms (chat_id, kind, name)
        select 'made-' || n, 'channel', 'room-' || n from generate_series(1, 40) as n returning id
    ), drawn as (
        select current_date - floor(random() * 365)::integer as day, floor(random() * 3) as seat,
               (select min(id) from made) + n % 40 as room, floor(random() * 10) as person
        from generate_series(1, 1000000) as n
    )
    insert into usage
    select day, 'seat-' || seat, 'local', room, 'person-' || room + person,
           count(*), 9000 * count(*), 700 * count(*), 40000 * count(*)
    from drawn group by day, seat, room, person"""
A_WHOLE_MONTH = """update usage set day = day + 400
    where day < date_trunc('month', current_date) and day > current_date - 31"""
TIDY = "vacuum full analyze usage, monthly_usage"
PLENTY = {"turns": 10**9, "tokens": 10**15}
BUDGETS = {
    "no budget": {},
    "a daily budget": {"all": {"per": "day", **PLENTY}},
    "a monthly budget": {"all": {"per": "month", **PLENTY}},
}


def milliseconds(work):
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def main():
    leave_the_network()
    with stage(seats={"ada": {"account": "local"}}) as team, team.alice.events() as socket:
        helix = team.helix
        helix.sql(FILL)
        helix.sql(TIDY)
        show("median ms", "", width=28)
        for days in (30, 365):
            report = partial(helix.call, "usage", by="person", days=days)
            median = statistics.median(milliseconds(report) for _ in range(9))
            show(f"usage, {days} days", f"{median:.1f}", width=28)

        for name, budgets in BUDGETS.items():
            if name == "a monthly budget":  # as at a month's end, whatever today is
                helix.sql(A_WHOLE_MONTH)
                helix.sql(TIDY)
            set_budgets(helix, **budgets)
            room = team.room("ada")  # a new one, since a turn slows as its window fills
            turns = [round_trip(team, socket, room, "@ada") for _ in range(ROUNDS)]
            show(f"a turn, {name}", f"{statistics.median(turns):.1f}", width=28)


if __name__ == "__main__":
    main()
