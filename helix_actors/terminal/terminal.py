"""A vendor's program in a terminal: what it is doing, and the only way to type into it."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NoReturn

import trio

from helix_actors.terminal.changes import Changes
from helix_actors.terminal.jail import Command
from helix_actors.terminal.process import Process, open_process
from helix_actors.terminal.profile import open_within, remove
from protocols.screen import Picture, Screen
from protocols.transcript import Trouble
from protocols.vendor import Activity, InputBox, Vendor

_DRAW_AFTER_SILENCE = 0.02
_DRAW_SLICE = 512
_STATUS_LIMIT = 64 * 1024


class ProgramExited(Exception):
    def __init__(self, vendor: Vendor, status: int, screen: str) -> None:
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        super().__init__(f"{vendor.title} {how}")
        self.status = status
        self.screen = screen


class NotAtInputBox(Exception):
    """Keys were held back, because something else would have received them."""


class Terminal:
    def __init__(
        self, vendor: Vendor, process: Process, on_activity: Callable[[Activity], None]
    ) -> None:
        self.activity = Activity.STARTING
        self.pid = process.pid
        self._vendor = vendor
        self._process = process
        self._on_activity = on_activity
        self._screen = Screen()
        self._status: bytes | None = None
        self._started = False
        self._last_output = trio.current_time()
        self._changed = trio.Event()

    def picture(self) -> Picture:
        return self._screen.picture()

    def inspect(self) -> InputBox | Trouble:
        return self._vendor.inspect(self.picture())

    async def wait_for_input_box(self) -> Trouble | None:
        """Wait until keys would go to an empty input box, or the screen shows that none will."""
        while True:
            changed = self._changed
            if not self._started:
                await self._silence(self._vendor.settle)
            if self.activity is not Activity.BUSY:
                sight = self.inspect()
                if isinstance(sight, Trouble):
                    return sight
                if sight is InputBox.EMPTY and self.activity is Activity.IDLE:
                    self._started = True
                    return None
            await changed.wait()

    async def submit(self, text: str) -> None:
        """Paste spelled text and press Enter, each only at the input box."""
        self._require(InputBox.EMPTY)
        paste = self._vendor.paste(text)
        if self._vendor.enter_delay:
            await self._process.write(paste)
            await trio.sleep(self._vendor.enter_delay)
            self._require(InputBox.EMPTY, InputBox.HOLDS_TEXT)
            paste = b""
        await self._process.write(paste + b"\r")

    def _require(self, *sights: InputBox) -> None:
        if self.activity is not Activity.IDLE or self.inspect() not in sights:
            raise NotAtInputBox(f"{self._vendor.title} left its input box")

    async def _silence(self, seconds: float) -> None:
        while trio.current_time() < (end := self._last_output + seconds):  # noqa: ASYNC110
            await trio.sleep_until(end)

    def _note_change(self) -> None:
        activity = self._vendor.activity(self._screen.title, self._status)
        if activity is not self.activity:
            self.activity = activity
            self._on_activity(activity)
        self._changed.set()
        self._changed = trio.Event()

    async def _read_output(self) -> NoReturn:
        while output := await self._process.read():
            self._last_output = trio.current_time()
            answers = self._screen.feed(output)
            self._note_change()
            # Later, a query could come from a model's text, and its answer would be keys.
            if answers and not self._started:
                await self._process.write(answers)
        raise ProgramExited(self._vendor, await self._process.wait(), self.picture().text)

    async def _draw_in_pauses(self) -> NoReturn:
        """Keep the picture nearly current, so that no turn waits for it to be drawn."""
        while True:
            await self._changed.wait()
            await self._silence(_DRAW_AFTER_SILENCE)
            while self._screen.draw(_DRAW_SLICE):
                await trio.lowlevel.checkpoint()
            self.picture()

    async def _read_status(self, profile: Path, pattern: str) -> NoReturn:
        with Changes(profile, pattern) as changes:
            while True:
                for name in changes.matches()[:1]:
                    if file := open_within(profile, name):
                        with file:
                            self._status = file.read(_STATUS_LIMIT)
                        self._note_change()
                await changes.wait()


@asynccontextmanager
async def open_terminal(
    vendor: Vendor,
    command: Command,
    profile: Path,
    on_activity: Callable[[Activity], None] = lambda _: None,
) -> AsyncIterator[Terminal]:
    """Run the program until the block ends. If it exits first, raise `ProgramExited`."""
    if vendor.status_files:
        with Changes(profile, vendor.status_files) as changes:
            for stale in changes.matches():  # a killed program leaves its last status behind
                remove(profile / stale)
    async with open_process(command) as process, trio.open_nursery() as nursery:
        terminal = Terminal(vendor, process, on_activity)
        nursery.start_soon(terminal._read_output)
        nursery.start_soon(terminal._draw_in_pauses)
        if vendor.status_files:
            nursery.start_soon(terminal._read_status, profile, vendor.status_files)
        yield terminal
        nursery.cancel_scope.cancel()
