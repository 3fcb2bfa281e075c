"""A terminal's screen: bytes in, a title and a picture out.

Drawing is slow and seldom needed, so output waits in a backlog until somebody looks.
"""

import re

import pyte
from attrs import frozen

ROWS, COLUMNS = 40, 120

_BACKLOG_LIMIT = 256 * 1024
_TITLE = re.compile(rb"\x1b\][02];([^\x07\x1b]*)(?:\x07|\x1b\\)")
_UNFINISHED = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*|\][^\x07\x1b]*\x1b?)?\Z")
# Colours, keyboard protocols and strings draw nothing; pyte is slow on some and misreads others.
_INVISIBLE = re.compile(
    rb"\x1b\[(?:[0-9;:]*m|[<=>][0-?]*[ -/]*[@-~]|\?[0-9;]*[ -/]*[^hl0-9; -/]|[0-9;]*[ -/]+[@-~])"
    rb"|\x1b[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)"
)
_ANSWERS = {
    b"\x1b[6n": b"\x1b[1;1R",
    b"\x1b]10;?": b"\x1b]10;rgb:ffff/ffff/ffff\x1b\\",
    b"\x1b]11;?": b"\x1b]11;rgb:0000/0000/0000\x1b\\",
    b"\x1b[c": b"\x1b[?62;22c",
}
_QUERY = re.compile(b"|".join(map(re.escape, _ANSWERS)))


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
        self._unfinished = b""
        self._backlog = bytearray()
        self._grid = pyte.Screen(COLUMNS, ROWS)
        self._stream = pyte.ByteStream(self._grid)
        self._lines = [""] * ROWS

    def feed(self, output: bytes) -> bytes:
        """Take a program's output, and return a terminal's answers to any queries in it."""
        output = self._unfinished + output
        cut = _UNFINISHED.search(output, max(0, len(output) - 1024))
        output, self._unfinished = (output[: cut.start()], cut[0]) if cut else (output, b"")
        if titles := _TITLE.findall(output):
            self.title = titles[-1].decode(errors="replace")
        self._backlog += _INVISIBLE.sub(b"", output)
        del self._backlog[:-_BACKLOG_LIMIT]
        return b"".join(_ANSWERS[query] for query in _QUERY.findall(output))

    def draw(self, size: int) -> bool:
        """Draw some of the backlog, and say whether any is left."""
        self._stream.feed(bytes(self._backlog[:size]))
        del self._backlog[:size]
        return bool(self._backlog)

    def picture(self) -> Picture:
        self.draw(len(self._backlog))
        for row in self._grid.dirty.intersection(range(ROWS)):
            cells = self._grid.buffer[row]
            self._lines[row] = "".join(cells[column].data for column in range(COLUMNS)).rstrip()
        self._grid.dirty.clear()
        return Picture(tuple(self._lines), self._grid.cursor.y, self._grid.cursor.x)
