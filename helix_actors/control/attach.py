"""An operator at a seat's terminal: pictures of the screen one way, and keys the other."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

import attrs
import trio

from helix_actors.actors.conversation import Attach, Retire
from helix_actors.actors.messages import SEATS
from helix_actors.actors.pty import Borrow
from helix_actors.errors import HelixError
from helix_actors.terminal.terminal import Terminal
from protocols import control
from supervisors import ActorGone, Node, Ref

_FRAME_SECONDS = 0.03


async def attach(
    root: Ref,
    seat: str,
    room: object,
    lines: AsyncIterator[bytes],
    send: Callable[[object], Awaitable[None]],
) -> None:
    """Last until the operator hangs up or the terminal closes."""
    conversation = root / SEATS / seat / _choose(await root.snapshot(), seat, room)
    with suppress(ActorGone):
        await conversation.ask(Attach())
        try:
            terminal = await (conversation / "pty").ask(Borrow())
            async with trio.open_nursery() as nursery:
                nursery.start_soon(_pass_keys, lines, terminal, nursery.cancel_scope)
                nursery.start_soon(_show, terminal, send, nursery.cancel_scope)
                await terminal.closed.wait()
                nursery.cancel_scope.cancel()
        finally:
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
    lines: AsyncIterator[bytes], terminal: Terminal, done: trio.CancelScope
) -> None:
    with suppress(trio.BrokenResourceError, trio.ClosedResourceError, control.ControlError):
        async for line in lines:
            _, arguments = control.decode_request(line)
            await terminal.press(str(arguments.get("keys", "")).encode(errors="replace"))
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
