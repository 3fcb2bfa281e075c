"""A vendor's program in a terminal: what it is doing, and the only way to type into it."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path
from typing import NoReturn

import trio

from helix_actors.errors import HelixError
from helix_actors.machines.machine import Machine
from helix_actors.terminal import handshake
from helix_actors.terminal.jail import Command
from helix_actors.terminal.process import Process, open_process
from helix_actors.terminal.program import Program
from helix_actors.terminal.status import StatusFile, open_status
from protocols.screen import Picture, Screen
from protocols.transcript import Trouble
from protocols.vendor import Activity, InputBox, Tools, Vendor

_APPROVE_AFTER = 0.05
_APPROVE_AGAIN_AFTER = 1.0
_DRAW_AFTER_SILENCE = 0.02
_DRAW_SLICE = 512
_BY_SIGNAL = 128  # bubblewrap reports a signal as this plus its number


class ProgramExited(HelixError):
    def __init__(self, vendor: Vendor, status: int, picture: Picture) -> None:
        status = _BY_SIGNAL - status if status > _BY_SIGNAL else status
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        super().__init__(f"{vendor.title} {how}")
        self.status = status
        self.screen = picture.text
        sight = vendor.inspect(picture)
        self.trouble = sight if isinstance(sight, Trouble) else None


class NotAtInputBox(HelixError):
    """Keys were held back, because something else would have received them."""


class Terminal:
    def __init__(
        self,
        vendor: Vendor,
        process: Process,
        pid: int,
        on_activity: Callable[[Activity], None],
        listed: trio.Event | None,
    ) -> None:
        self.activity = Activity.STARTING
        self.pid = pid
        self.closed = trio.Event()
        self.vendor = vendor
        self._process = process
        self._on_activity = on_activity
        self._listed = listed
        self._screen = Screen()
        self._status: bytes | None = None
        self._started = False
        self._last_output = trio.current_time()
        self._changed = trio.Event()

    def picture(self) -> Picture:
        return self._screen.picture()

    def inspect(self) -> InputBox | Trouble:
        return self.vendor.inspect(self.picture())

    async def has_commands_running(self, program: Program) -> bool:
        return await self._process.has_commands_running(program)

    async def next_change(self) -> None:
        await self._changed.wait()

    async def press(self, keys: bytes) -> None:
        """Send keys, for a caller who has just seen where they will go."""
        await self._process.write(keys)

    async def wait_for_input_box(self) -> Trouble | None:
        """Wait until keys would go to an empty input box, or the screen shows that none will."""
        if (keys := self.vendor.handshake) and not self._started:
            await handshake.probe(self, keys)
        if (keys := self.vendor.tool_handshake) and self._listed is not None and not self._started:
            await handshake.take_in_tools(self, keys, self._listed)
        while True:
            changed = self._changed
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
        paste = self.vendor.paste(text)
        if keys := self.vendor.handshake:
            await self.press(paste)
            await handshake.next_sight(self, other_than=InputBox.EMPTY)
            self._require(InputBox.HOLDS_TEXT)
            await handshake.enter_until_taken(self, keys)
        else:
            await self.press(paste + b"\r")

    def _require(self, sight: InputBox) -> None:
        if self.activity is not Activity.IDLE or self.inspect() is not sight:
            raise NotAtInputBox(f"{self.vendor.title} left its input box")

    async def _silence(self, seconds: float) -> None:
        while trio.current_time() < (end := self._last_output + seconds):  # noqa: ASYNC110
            await trio.sleep_until(end)

    def _note_change(self) -> None:
        activity = self.vendor.activity(self._screen.title, self._status)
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
                await self._process.write(self.vendor.terminal_claims + answers)
        raise ProgramExited(self.vendor, await self._process.wait(), self.picture())

    async def _draw_in_pauses(self) -> NoReturn:
        """Draw between turns, so that none waits for the picture or shares its time with it."""
        while True:
            await self._changed.wait()
            await self._silence(_DRAW_AFTER_SILENCE)
            while self.activity is not Activity.BUSY and self._screen.draw(_DRAW_SLICE):
                await trio.lowlevel.checkpoint()

    async def _approve(self) -> NoReturn:
        """Answer each approval that the vendor knows, while title and screen both show it."""
        while True:
            if self._approval():
                await trio.sleep(_APPROVE_AFTER)  # a dialog is drawn before it listens
            if not (keys := self._approval()):
                await self._changed.wait()
                continue
            await self._process.write(keys)
            # The keys can be lost, and the next dialog can look just like this one.
            with trio.move_on_after(_APPROVE_AGAIN_AFTER):
                while self._approval():
                    await self._changed.wait()

    def _approval(self) -> bytes | None:
        return self.vendor.approval(self.picture()) if self.activity is Activity.DIALOG else None

    async def _read_status(self, file: StatusFile) -> NoReturn:
        while True:
            self._status = await file.other_than(self._status)
            self._note_change()


@asynccontextmanager
async def open_terminal(
    machine: Machine,
    vendor: Vendor,
    command: Command,
    profile: Path,
    on_activity: Callable[[Activity], None] = lambda _: None,
    *,
    tools: Tools = Tools.NONE,
    listed: trio.Event | None = None,
) -> AsyncIterator[Terminal]:
    """Run the program until the block ends. If it exits first, raise `ProgramExited`."""
    pattern = vendor.status_files
    async with (
        machine.open(open_status, profile, pattern) if pattern else nullcontext() as status,
        machine.open(open_process, command) as process,
        trio.open_nursery() as nursery,
    ):
        terminal = Terminal(vendor, process, await process.pid(), on_activity, listed)
        nursery.start_soon(terminal._read_output)
        nursery.start_soon(terminal._draw_in_pauses)
        if tools is not Tools.NONE:  # under `ask`, the hook has had its answer before any dialog
            nursery.start_soon(terminal._approve)
        if status:
            nursery.start_soon(terminal._read_status, status)
        try:
            yield terminal
        finally:
            terminal.closed.set()
        nursery.cancel_scope.cancel()
