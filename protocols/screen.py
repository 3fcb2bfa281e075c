"""A terminal's screen: bytes in, a title and a picture out.

A picture is seldom needed, so output waits in a backlog until somebody looks.
"""

import codecs
import re
from collections.abc import Callable

from attrs import frozen

from protocols.grid import Grid

ROWS, COLUMNS = 40, 120

_BACKLOG_LIMIT = 256 * 1024
_SEQUENCE_LIMIT = 1024
_TITLE = re.compile(r"\x1b\][02];([^\x07\x1b]*)(?:\x07|\x1b\\)")
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\x07\x1b]*\x1b?|[ -/]*)\Z")
_TOKEN = re.compile(
    r"(?P<text>[^\x00-\x1f\x7f-\x9f]+)"
    r"|\x1b\[(?P<numbers>[0-9;]{0,32})(?P<command>[@-ln-~])"
    r"|\x1b\[\?(?P<modes>[0-9;]*)(?P<switch>[hl])"
    # Colours, keyboard protocols and strings draw nothing.
    r"|\x1b\[[0-?]*[ -/]*[@-~]?|\x1b[\]PX^_][^\x07\x1b]*\x07?"
    r"|(?P<control>\x1b[ -/]*[0-~]?|[\x00-\x1f])"
)
_ANSWERS = {
    "\x1b[6n": b"\x1b[1;1R",
    "\x1b]10;?": b"\x1b]10;rgb:ffff/ffff/ffff\x1b\\",
    "\x1b]11;?": b"\x1b]11;rgb:0000/0000/0000\x1b\\",
    "\x1b[c": b"\x1b[?62;22c",
}
_QUERY = re.compile("|".join(map(re.escape, _ANSWERS)))


@frozen
class Picture:
    lines: tuple[str, ...]
    cursor_row: int
    cursor_column: int

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip("\n")


class Screen:
    def __init__(self) -> None:
        self.title = ""
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unfinished = ""
        self._backlog = ""
        self._grid = Grid(ROWS, COLUMNS)
        self._picture: Picture | None = None

    def feed(self, output: bytes) -> bytes:
        """Take a program's output, and return a terminal's answers to any queries in it."""
        text, self._unfinished = self._unfinished + self._decoder.decode(output), ""
        if cut := _UNFINISHED.search(text):
            text, rest = text[: cut.start()], cut[0]
            # An endless sequence loses its middle.
            self._unfinished = rest[:-1][:_SEQUENCE_LIMIT] + rest[-1]
        if titles := _TITLE.findall(text):
            self.title = titles[-1]
        # The closing NUL keeps a sequence that was cut short from swallowing the next read.
        self._backlog += text + "\0"
        self._picture = None
        # Programs repaint only what has changed, so no output can be skipped.
        if (excess := len(self._backlog) - _BACKLOG_LIMIT) > 0:
            self.draw(excess)
        return b"".join(_ANSWERS[query] for query in _QUERY.findall(text))

    def draw(self, size: int) -> bool:
        """Draw some of the backlog, and say whether any is left."""
        drawn = len(self._backlog)
        for token in _TOKEN.finditer(self._backlog):
            if token.start() >= size:
                drawn = token.start()
                break
            if token.lastgroup:
                _obey(self._grid, token)
        self._backlog = self._backlog[drawn:]
        return bool(self._backlog)

    def picture(self) -> Picture:
        if self._picture is None:
            self.draw(len(self._backlog))
            grid = self._grid
            self._picture = Picture(grid.lines(), grid.row, min(grid.column, COLUMNS - 1))
        return self._picture


def _obey(grid: Grid, token: re.Match[str]) -> None:
    match token.lastgroup:
        case "text":
            grid.write(token[0])
        case "switch":
            for mode in token["modes"].split(";"):
                _switch(grid, mode, on=token["switch"] == "h")
        case "command" if command := _COMMANDS.get(token["command"]):
            first, second, *_ = f"{token['numbers']};".split(";")
            command(grid, min(int(first or 0), COLUMNS), int(second or 0))
        case "control" if control := _CONTROLS.get(token[0]):
            control(grid)


def _switch(grid: Grid, mode: str, *, on: bool) -> None:
    if mode == "7":
        grid.wraps = on
    elif mode in ("47", "1047", "1049"):
        grid.show_alternate(on=on, restore_cursor=mode == "1049")


_CONTROLS: dict[str, Callable[[Grid], None]] = {
    "\b": lambda grid: grid.move_right(-1),
    "\t": lambda grid: grid.move_right(8 - grid.column % 8),
    "\r": lambda grid: grid.move_to_column(0),
    **dict.fromkeys(("\n", "\v", "\f", "\x1bD"), Grid.index),
    "\x1bE": Grid.next_line,
    "\x1bM": Grid.reverse_index,
    "\x1b7": Grid.save_cursor,
    "\x1b8": Grid.restore_cursor,
    "\x1bc": Grid.reset,
}
# A number that is left out is 0, which as a count or a place means 1.
_COMMANDS: dict[str, Callable[[Grid, int, int], None]] = {
    "@": lambda grid, n, _: grid.splice(0, n or 1),
    "A": lambda grid, n, _: grid.move_down(-(n or 1)),
    **dict.fromkeys("Be", lambda grid, n, _: grid.move_down(n or 1)),
    **dict.fromkeys("Ca", lambda grid, n, _: grid.move_right(n or 1)),
    "D": lambda grid, n, _: grid.move_right(-(n or 1)),
    "E": lambda grid, n, _: grid.move_down(n or 1, column=0),
    "F": lambda grid, n, _: grid.move_down(-(n or 1), column=0),
    **dict.fromkeys("G`", lambda grid, n, _: grid.move_to_column(n - 1)),
    **dict.fromkeys("Hf", lambda grid, n, m: grid.move_to(n - 1, m - 1)),
    # 3 erases only the scrollback.
    "J": lambda grid, n, _: grid.erase_screen(before=n in (1, 2), after=n in (0, 2)),
    "K": lambda grid, n, _: grid.erase_line(before=n in (1, 2), after=n in (0, 2)),
    "L": lambda grid, n, _: grid.scroll(-(n or 1), grid.row),
    "M": lambda grid, n, _: grid.scroll(n or 1, grid.row),
    "P": lambda grid, n, _: grid.splice(n or 1, 0),
    "S": lambda grid, n, _: grid.scroll(n or 1),
    "T": lambda grid, n, _: grid.scroll(-(n or 1)),
    "X": lambda grid, n, _: grid.splice(n or 1, n or 1),
    "b": lambda grid, n, _: grid.repeat(n or 1),
    "d": lambda grid, n, _: grid.move_to_row(n - 1),
    "r": lambda grid, n, m: grid.set_region((n or 1) - 1, (m or ROWS) - 1),
    "s": lambda grid, *_: grid.save_cursor(),
    "u": lambda grid, *_: grid.restore_cursor(),
}
