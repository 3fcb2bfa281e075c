"""What an older Helix left in the database means the same after an upgrade."""

from datetime import date

from helix_actors.store import budgets, councils, indexing, outbox, schema
from protocols.budgets import Budget, Period
from tests.support.postgres import new_database

AT_SCHEMA_12 = """
    insert into rooms (chat_id, kind, name) values ('room', 'channel', 'general');
    insert into posts (room_id, chat_id, thread, author_id, author_name, author_kind, text, files,
                       created_ms, edited_ms, deleted, routing)
    select 1, chat_id, thread, 'id', 'alice', 'human', 'words', '[]', 1, 0, false, routing
    from (values ('opening', null, 'the council: an order'),
                 ('remark', 'opening', 'the council: a comment'),
                 ('pause', 'opening', 'the council: an order')) as old (chat_id, thread, routing);
    insert into councils (room_id, root, post_id, heard) values (1, 'opening', 1, 0);
    insert into outbox (key, post_id, seat, channel, text, after_ms, chat_id, refusal)
    values ('landed', 1, 'ada', 'room', '', 0, 'post', 'lost'),
           ('owed', 1, 'ada', 'room', '', 0, null, null);
    insert into indexed_rooms values (1, 3);
    update sweep set through = 3"""
SPENT_AT_SCHEMA_12 = """
    insert into rooms (chat_id, kind, name) values ('1', 'channel', 'old'), ('2', 'channel', 'new');
    insert into usage select day::date, 'ada', 'local', 1, 'alice', n, 100 * n, 10 * n, 7
    from (values ('2026-02-28', 1), ('2026-03-01', 2), ('2026-03-31', 4)) as old (day, n)"""


async def test_unheard_directives_an_unfinished_sweep_and_a_blocked_lane_go_on(tmp_path):
    async def upgrade(db):
        await schema.migrate(db, 12)
        await db.execute(AT_SCHEMA_12)
        await schema.migrate(db)
        await outbox.revive(db)
        assert (await outbox.claim(db, outbox.Lane("room", "ada"))).key == "owed"
        while await indexing.step(db, size=2):
            pass
        return await db.fetch(
            "select routing from posts join post_words on post_id = id order by id"
        )

    async with new_database(tmp_path / "postgres") as db:
        routings = [routing for (routing,) in await db.run(upgrade)]
    assert routings == [councils.DIRECTIVE, councils.COMMENT, councils.DIRECTIVE]


async def test_a_monthly_budget_counts_what_was_spent_before_and_follows_each_change(tmp_path):
    each = Budget(name="each", per=Period.MONTH, turns=99, only={}, each=["room"])

    async def upgrade(db):
        await schema.migrate(db, 12)
        await db.execute(SPENT_AT_SCHEMA_12)
        await schema.migrate(db)
        found = []
        for change in (
            "select",
            "update usage set turns = turns + 1",
            "update usage set room_id = 2",
        ):
            await db.execute(change)
            shares = await budgets.standings(db, each, date(2026, 3, 31))
            found.append({room: (drawn.turns, drawn.tokens) for room, drawn in shares.items()})
        return found

    async with new_database(tmp_path / "postgres") as db:
        found = await db.run(upgrade)
    assert found == [
        {"old": (6, 660)},
        {"old": (8, 660)},
        {"new": (8, 660)},
    ]
