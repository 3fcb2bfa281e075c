"""Owns a vendor's program on its terminal, and tells its parent what the program is doing."""

from collections.abc import Mapping

import trio
from attrs import frozen

from helix_actors.engines.launcher import Start
from helix_actors.terminal.slots import Slots
from helix_actors.terminal.terminal import Terminal, open_terminal
from protocols.transcript import Trouble
from protocols.vendor import InputBox
from supervisors import Actor, Request


@frozen
class Sight:
    box: InputBox | Trouble
    screen: str


class Look(Request[Sight]):
    pass


class AwaitInputBox(Request[Trouble | None]):
    pass


@frozen
class Submit:
    text: str


@frozen
class Running:
    pid: int


class Borrow(Request[Terminal]):
    """The terminal itself, as for an attached operator, who watches the screen and types."""


class Pty(Actor):
    """Ready once the program runs, which may have to wait for a free slot."""

    def __init__(self, start: Start, slots: Slots, listed: trio.Event) -> None:
        self._start = start
        self._slots = slots
        self._listed = listed
        self._terminal: Terminal | None = None

    def start(self) -> None:
        self.spawn(self._run)

    def receive(self, message: object) -> None:
        match message, self._terminal:
            case Look() as look, Terminal() as terminal:
                look.reply(Sight(terminal.inspect(), terminal.picture().text))
            case AwaitInputBox() as request, Terminal() as terminal:
                self.spawn(self._await_input_box, terminal, request)
            case Submit(text), Terminal() as terminal:
                self.spawn(self._submit, terminal, text)
            case Borrow() as request, Terminal() as terminal:
                request.reply(terminal)
            case _:
                super().receive(message)

    def details(self) -> Mapping[str, object]:
        if self._terminal is None:
            return {}
        return {"pid": self._terminal.pid, "activity": self._terminal.activity.name.lower()}

    async def _run(self) -> None:
        start, report = self._start, self.parent.tell
        async with (
            self._slots.taking(self.parent.path),
            open_terminal(
                start.machine,
                start.vendor,
                start.stage.command,
                start.stage.profile,
                report,
                tools=start.tools,
                listed=self._listed,
            ) as terminal,
        ):
            self._terminal = terminal
            self.ready()
            self.parent.tell(Running(terminal.pid))
            await trio.sleep_forever()

    async def _await_input_box(self, terminal: Terminal, request: AwaitInputBox) -> None:
        request.reply(await terminal.wait_for_input_box())

    async def _submit(self, terminal: Terminal, text: str) -> None:
        # The screen may be half drawn by now. Trouble on it is for the next `Look` to find.
        if await terminal.wait_for_input_box() is None:
            await terminal.submit(text)
