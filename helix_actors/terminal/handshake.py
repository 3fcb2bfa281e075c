"""Typing into a program that can lose keys: each step waits for the screen to show the last."""

from typing import TYPE_CHECKING

import trio

from protocols.screen import Picture
from protocols.transcript import Trouble
from protocols.vendor import Activity, Handshake, InputBox

if TYPE_CHECKING:
    from helix_actors.terminal.terminal import Terminal

_PROBE_INTERVAL = 0.1
_LISTING_SECONDS = 10
_TAKING_IN_SECONDS = 0.02


async def probe(terminal: "Terminal", keys: Handshake) -> None:
    """Wait until the program reads keys, which can be later than it draws its box."""
    while not isinstance(sight := await next_sight(terminal), Trouble):
        if not terminal.vendor.has_loaded(terminal.picture()):
            await terminal.next_change()
        elif sight is InputBox.EMPTY:
            await terminal.press(keys.probe)
            with trio.move_on_after(_PROBE_INTERVAL):
                await next_sight(terminal, other_than=InputBox.EMPTY)
        else:
            await terminal.press(keys.erase)
            return


async def take_in_tools(terminal: "Terminal", keys: Handshake, listed: trio.Event) -> None:
    """Wait until a program has the tools that it was sent, which it takes in on a short timer.

    A key's echo shows that it has read all that came before, however starved of time it is. A hook
    could make a prompt wait instead, but would slow every prompt by 10 ms.
    """
    with trio.move_on_after(_LISTING_SECONDS):
        await listed.wait()
    if listed.is_set() and await next_sight(terminal) is InputBox.EMPTY:
        await terminal.press(keys.probe)
        if await next_sight(terminal, other_than=InputBox.EMPTY) is InputBox.HOLDS_TEXT:
            await trio.sleep(_TAKING_IN_SECONDS)
            await terminal.press(keys.erase)
            await next_sight(terminal, other_than=InputBox.HOLDS_TEXT)


async def enter_until_taken(terminal: "Terminal", keys: Handshake) -> None:
    """Press Enter on the text in the box, and again only on proof that it was ignored."""
    pressed_at, listens_at = None, trio.current_time() + keys.deaf_seconds
    while terminal.activity is Activity.IDLE:
        sight, place = terminal.inspect(), _cursor_within_text(terminal.picture())
        if sight not in (InputBox.HOLDS_TEXT, InputBox.ABSENT):
            return
        if sight is InputBox.ABSENT or place == pressed_at:
            await terminal.next_change()
        elif pressed_at and trio.current_time() < listens_at:
            await trio.sleep_until(listens_at)  # to draw each ignored key would keep it deaf longer
        else:
            pressed_at = place
            await terminal.press(keys.enter)


async def next_sight(
    terminal: "Terminal", other_than: InputBox = InputBox.ABSENT
) -> InputBox | Trouble:
    """Wait for trouble, or an idle program's box. A half-drawn screen shows neither."""
    while True:
        sight = terminal.inspect()
        at_box = terminal.activity is Activity.IDLE and sight not in (InputBox.ABSENT, other_than)
        if at_box or isinstance(sight, Trouble):
            return sight
        await terminal.next_change()


def _cursor_within_text(picture: Picture) -> tuple[int, int]:
    """Line breaks since the last text, and the column: unmoved by what is printed above a box."""
    above = "\n".join(picture.lines[: picture.cursor_row + 1])
    return len(above) - len(above.rstrip("\n")), picture.cursor_column
