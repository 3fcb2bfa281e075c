"""Adding to a work order's record. An event and all that follows from it are one transaction."""

import secrets
from collections.abc import Callable, Sequence

from attrs import evolve, frozen

from helix_actors.store import nodes, outbox, turns, work
from helix_actors.store.database import Connection
from protocols.notices import Notice
from protocols.refusal import Refused
from protocols.routing import HELIX
from protocols.tree import Kind, Node
from protocols.work import events as e
from protocols.work import rules
from protocols.work.events import Event, Phase
from protocols.work.state import Order

_NOT_NEEDED = "its work order has no more need of it"


@frozen
class Draft:
    opened: e.Opened
    """Its `after` holds places in the list of drafts."""
    plan_step: str | None = None


@frozen
class Entered:
    order: Order
    conversation: int | None
    """The one that was given a turn, or had one taken away."""
    seat: str


async def open_all(db: Connection, project: str, origin: str, drafts: Sequence[Draft]) -> list[int]:
    """Each comes after those that it builds on."""
    numbers: list[int] = []
    async with db.transaction():
        await db.execute("lock table nodes in share row exclusive mode")
        if started := await db.fetchval(
            "select min(id) from orders where plan_step = any($1)", [d.plan_step for d in drafts]
        ):
            raise Refused(f"that plan has been started already, with order {started}")
        for draft in drafts:
            opened = evolve(draft.opened, after=[numbers[each] for each in draft.opened.after])
            numbers.append(await _open(db, project, origin, opened, draft.plan_step))
    return numbers


async def _open(
    db: Connection, project: str, origin: str, opened: e.Opened, step: str | None
) -> int:
    name = None
    while name is None or await db.fetchval("select true from nodes where name = $1", name):
        number = await db.fetchval("select nextval(pg_get_serial_sequence('orders', 'id'))")
        name = f"order-{number}"
    node = Node(id=await nodes.next_id(db), name=name, kind=Kind.ORDER)
    await nodes.create(db, node, project, None)
    await db.execute(
        """insert into orders (id, node_id, origin_id, plan_step, after) overriding system value
           select $1, $2, id, $4, $5 from rooms where chat_id = $3""",
        *(number, node.id, origin, step, opened.after),
    )
    await _append(db, number, 1, opened)
    return int(number)


async def enter(
    db: Connection,
    number: int,
    event: Event,
    after: int | None,
    words: Callable[[Order, Event], str | None],
    message: str = "",
) -> Entered | None:
    """None if its latest event is no longer `after`. `message` is what a cue asks."""
    async with db.transaction():
        await db.execute("select from orders where id = $1 for update", number)
        before = await work.load(db, number)
        if after not in (None, before.last):
            return None
        rules.admit(before, event)
        if rules.is_repeated(before, event):
            return Entered(before, None, "")
        touched: tuple[int | None, str] = None, ""
        if isinstance(event, e.Cued):
            conversation, turn = await _cue(db, before, event, message)
            event, touched = evolve(event, turn=turn), (conversation, event.seat)
        order = before.after(event)
        if (
            before.cue
            and not order.cue
            and (cut := await turns.end(db, before.cue.turn, _NOT_NEEDED))
        ):
            touched = cut.conversation_id, cut.seat
        await _append(db, number, order.last, event)
        await db.execute("update orders set state = $2 where id = $1", number, order.state)
        if text := words(order, event):
            await say(db, number, Notice(f"order-{number}-{_mark(order.last)}", text))
        return Entered(order, *touched)


async def say(db: Connection, number: int, notice: Notice) -> None:
    """At the top of its channel or, while it has none, of the room that it was started from."""
    async with db.transaction():
        row = await db.fetchrow(
            """select posts.id, rooms.chat_id, (
                   select seat from conversations where room_id = rooms.id and is_member
                   order by seat <> $2, seat limit 1)
               from orders join posts on posts.id = coalesce(
                   post_id, (select max(id) from posts where room_id = origin_id))
               join rooms on rooms.id = posts.room_id where orders.id = $1""",
            *(number, HELIX),
        )
        if row:
            await outbox.announce(db, row[0], row[2] or HELIX, row[1], notice)


async def settle_in(db: Connection, number: int, channel_id: str, post: str) -> bool:
    """Give it its channel, once the room has captured the opening post and no turn is at work."""
    async with db.transaction():
        post_id = await db.fetchval(
            """select posts.id from posts join rooms on rooms.id = room_id
               where posts.chat_id = $2 and rooms.chat_id = $1""",
            *(channel_id, post),
        )
        place = await work.place(db, number)
        if place.channel:
            return True
        if not (post_id and await nodes.place(db, channel_id, place.name)):
            return False
        await db.execute("update orders set post_id = $2 where id = $1", number, post_id)
        return True


async def seat_for(db: Connection, number: int, phase: Phase, seat: str) -> str:
    """The folder of the phase's conversation."""
    folder: str | None = await db.fetchval(
        """insert into conversations (room_id, seat, order_id, phase, is_member)
           select room_id, seat, $1, $2, true from conversations
           where seat = $3 and is_rooms and is_member and room_id = (
               select room_id from orders join posts on posts.id = post_id where orders.id = $1)
           on conflict (order_id, phase) where order_id is not null do update set seat = $3
           returning folder::text""",
        *(number, phase, seat),
    )
    if folder is None:
        raise Refused(f"`{seat}` is not in the order's channel, or is a seat no more")
    return folder


async def note_cleared(db: Connection, number: int) -> None:
    await db.execute("update orders set is_cleared = true where id = $1", number)


async def _cue(db: Connection, order: Order, cue: e.Cued, message: str) -> tuple[int, int]:
    """The turn is charged to whoever started the order."""
    row = await db.fetchrow(
        """with cue as (
               insert into posts (room_id, chat_id, thread, author_id, author_name, author_kind,
                                  text, files, created_ms, edited_ms, deleted, routing, is_cue)
               select room_id, concat(chat_id, '-', $2::text), root, author_id, $3, 'system',
                      $4, '[]', extract(epoch from now()) * 1000, 0, false, $5, true
               from orders join posts on posts.id = post_id where orders.id = $1 returning id
           )
           insert into turns (post_id, conversation_id, why)
           select cue.id, c.id, 'work order' from cue, conversations c
           where order_id = $1 and phase = $6 returning conversation_id, id""",
        *(order.id, _mark(order.last + 1), order.opened.by, message),
        *(f"{cue.seat}: {cue.phase} of order {order.id}", cue.phase),
    )
    assert row
    return row[0], row[1]


def _mark(event_number: int) -> str:
    """After a restore, the chat may have the posts of another event of the same number."""
    return f"{event_number}-{secrets.token_hex(4)}"


async def _append(db: Connection, order_id: int, number: int, event: Event) -> None:
    await db.execute(
        "insert into order_events (order_id, number, kind, fields) values ($1, $2, $3, $4)",
        *(order_id, number, *e.encode(event)),
    )
