"""The limits on unfinished turns. The statement that captures a post applies them.

A turn past one is born stopped, so it is on record, shows its reaction and can be retried.
"""

from attrs import frozen

from helix_actors.store import outbox
from helix_actors.store.database import Connection
from helix_actors.store.turns import IN_MAILBOX, MAILBOX_FULL, TOO_MANY
from protocols import notices

HAS_LAPSED = "overflows.at < now() - interval '1 minute'"


@frozen
class Capacity:
    mailbox: int
    per_person: int


def reason(conversation: str, mailbox: str, asker: str, per_person: str) -> str:
    """SQL for why one more turn does not fit, or else null. Each argument is an expression."""
    unfinished = f"select from turns where {IN_MAILBOX}"
    return f"""case
        when exists ({unfinished} and conversation_id = {conversation} offset {mailbox} - 1)
        then '{MAILBOX_FULL}'
        when exists ({unfinished} and asker = {asker} offset {per_person} - 1)
        then '{TOO_MANY}' end"""


async def places(
    db: Connection, capacity: Capacity, conversation_id: int, asker: str | None
) -> int:
    """How many more turns fit. With no asker, only the mailbox counts."""
    count = f"select count(*) from turns where {IN_MAILBOX}"
    free: int = await db.fetchval(
        f"""select least($1 - ({count} and conversation_id = $2), case
                when $4::text is not null then $3 - ({count} and asker = $4) end)""",
        *(capacity.mailbox, conversation_id, capacity.per_person, asker),
    )
    return max(free, 0)


async def tell(db: Connection, room_id: int) -> None:
    """Safe to repeat, so a room does it at its start too, in case a crash came in between."""
    rows = await db.fetch(
        """select post_id, seat, reason from overflows
           join conversations c on c.id = conversation_id where room_id = $1 order by post_id""",
        room_id,
    )
    for post_id, seat, why in rows:
        await outbox.add_notice(db, post_id, seat, notices.overflow(seat, why))
    if rows:
        await db.execute(
            f"delete from overflows where post_id = any($1) and {HAS_LAPSED}",
            [row["post_id"] for row in rows],
        )
