"""An operator at a seat's terminal: pictures of the screen one way, and keys the other."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

import attrs
import trio

from helix_actors.actors.conversation import Attach, Retire
from helix_actors.actors.messages import SEATS
from helix_actors.actors.pty import Borrow
from helix_actors.control.actions.group import known_seat
from helix_actors.errors import HelixError
from helix_actors.services import Services
from helix_actors.terminal.terminal import Terminal
from protocols.control import ControlError
from supervisors import ActorGone, Node, Ref

_FRAME_SECONDS = 0.03


async def attach(
    services: Services,
    root: Ref,
    seat: str,
    room: object,
    keys: AsyncIterator[str],
    send: Callable[[object], Awaitable[None]],
    *,
    typing: bool = True,
) -> None:
    """Last until the operator hangs up or the terminal closes. Watching alone disturbs nothing."""
    seat = known_seat(services, seat)
    conversation = root / SEATS / seat / _choose(await root.snapshot(), seat, room)
    with suppress(ActorGone):
        if typing:
            await conversation.ask(Attach())
        try:
            terminal = await (conversation / "pty").ask(Borrow())
            async with trio.open_nursery() as nursery:
                keyboard = terminal if typing else None
                nursery.start_soon(_pass_keys, keys, keyboard, nursery.cancel_scope)
                nursery.start_soon(_show, terminal, send, nursery.cancel_scope)
                await terminal.closed.wait()
                nursery.cancel_scope.cancel()
        finally:
            if typing:
                conversation.tell(Retire())
    raise HelixError("the terminal has closed")


def _choose(tree: Node, seat: str, room: object) -> str:
    opened = [child for child in tree.at(f"{SEATS}/{seat}").children if child.at("pty").details]
    if room:
        opened = [child for child in opened if child.details["room"] == room]
    elif blocked := [child for child in opened if child.details["blocked_by"] is not None]:
        opened = blocked[:1]
    if not opened:
        raise HelixError(f"`{seat}` has no such terminal open; a mention opens one")
    if len(opened) > 1:
        rooms = ", ".join(str(child.details["room"]) for child in opened)
        raise HelixError(f"`{seat}` has a terminal in each of these; choose with --room: {rooms}")
    return opened[0].name


async def _pass_keys(
    keys: AsyncIterator[str], terminal: Terminal | None, done: trio.CancelScope
) -> None:
    with suppress(trio.BrokenResourceError, trio.ClosedResourceError, ControlError):
        async for typed in keys:
            if terminal:
                await terminal.press(typed.encode(errors="replace"))
    done.cancel()


async def _show(
    terminal: Terminal, send: Callable[[object], Awaitable[None]], done: trio.CancelScope
) -> None:
    shown = None
    with suppress(trio.BrokenResourceError):
        while True:
            if (picture := terminal.picture()) == shown:
                await terminal.next_change()
            else:
                await send(attrs.asdict(shown := picture))
                await trio.sleep(_FRAME_SECONDS)
    done.cancel()
