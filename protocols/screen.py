"""A terminal's screen: bytes in, a title and a picture out.

Drawing is slow and seldom needed, so output waits in a backlog until somebody looks. pyte keeps
the cells. Its parser is not used: it misreads newer sequences, and raises on malformed ones.
"""

import codecs
import re
from collections.abc import Callable

import pyte
from attrs import frozen
from pyte.screens import Char, Margins, wcwidth

ROWS, COLUMNS = 40, 120

_BACKLOG_LIMIT = 256 * 1024
_SEQUENCE_LIMIT = 1024
_CELL_LIMIT = 16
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
_ASCII = {chr(code): Char(chr(code)) for code in range(0x20, 0x7F)}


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
        self._grid = _Grid(COLUMNS, ROWS)
        self._lines = [""] * ROWS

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
                self._grid.obey(token)
        self._backlog = self._backlog[drawn:]
        return bool(self._backlog)

    def picture(self) -> Picture:
        self.draw(len(self._backlog))
        for row in self._grid.dirty.intersection(range(ROWS)):
            cells = self._grid.buffer[row]
            self._lines[row] = "".join(cells[column].data for column in range(COLUMNS)).rstrip()
        self._grid.dirty.clear()
        cursor = self._grid.cursor
        return Picture(tuple(self._lines), cursor.y, min(cursor.x, COLUMNS - 1))


class _Grid(pyte.Screen):
    """pyte's screen, with what it lacks or does differently from xterm."""

    def reset(self) -> None:
        super().reset()
        self._hidden = self.buffer.copy()
        self._alternate = False
        self._wraps = True
        self._saved = self._saved_by_switch = (0, 0)
        self._last = " "

    def obey(self, token: re.Match[str]) -> None:
        if token["text"]:
            self.draw(token["text"])
        elif token["switch"]:
            for mode in token["modes"].split(";"):
                self._switch(mode, on=token["switch"] == "h")
        elif command := _COMMANDS.get(token["command"]):
            first, second, *_ = (int(n or 0) for n in f"{token['numbers']};".split(";"))
            command(self, min(first, COLUMNS), second)
        elif control := _CONTROLS.get(token["control"]):
            control(self)

    def draw(self, data: str) -> None:
        # pyte's own drops the rest of the text at an emoji's joiner or variation selector.
        cursor = self.cursor
        for character in data:
            cell = _ASCII.get(character)
            width = 1 if cell else wcwidth(character)
            if width < 1:
                self._combine(character)
                continue
            if cursor.x + width > COLUMNS:
                cursor.x = COLUMNS - width
                if self._wraps:
                    self.next_line()
            line = self.buffer[cursor.y]
            # Overwriting half of a wide character erases the other half.
            if not line[cursor.x].data:
                line[cursor.x - 1] = self.default_char
            if not line[cursor.x + width].data:
                line[cursor.x + width] = self.default_char
            line[cursor.x] = cell or Char(character)
            if width == 2:
                line[cursor.x + 1] = Char("")
            cursor.x += width
            self._last = character
            self.dirty.add(cursor.y)

    def repeat(self, count: int) -> None:
        self.draw(self._last * count)

    @property
    def region(self) -> Margins:
        return self.margins or Margins(0, ROWS - 1)

    def set_region(self, top: int, bottom: int) -> None:
        region = Margins((top or 1) - 1, min(bottom or ROWS, ROWS) - 1)
        if region.top < region.bottom:
            self.margins = region
            self.cursor_position()

    def scroll(self, count: int, start: int | None = None) -> None:
        """Move the region's rows, from `start` on, up by `count`, or down if that is negative."""
        rows = range(self.region.top if start is None else start, self.region.bottom + 1)
        if rows.start >= self.region.top:
            lifted = {row - count: self.buffer.pop(row) for row in rows if row in self.buffer}
            self.buffer.update({row: line for row, line in lifted.items() if row in rows})
            self.dirty.update(rows)

    def index(self) -> None:
        if self.cursor.y == self.region.bottom:
            self.scroll(1)
        else:
            self.cursor_down()

    def reverse_index(self) -> None:
        if self.cursor.y == self.region.top:
            self.scroll(-1)
        else:
            self.cursor_up()

    def next_line(self) -> None:
        self.carriage_return()
        self.index()

    # pyte would pull a cursor that is outside the region into it.
    def cursor_up(self, count: int | None = None) -> None:
        top = self.region.top if self.cursor.y >= self.region.top else 0
        self.cursor.y = max(self.cursor.y - (count or 1), top)

    def cursor_down(self, count: int | None = None) -> None:
        bottom = self.region.bottom if self.cursor.y <= self.region.bottom else ROWS - 1
        self.cursor.y = min(self.cursor.y + (count or 1), bottom)

    def save_cursor(self) -> None:
        self._saved = (self.cursor.y, self.cursor.x)

    def restore_cursor(self) -> None:
        self.cursor.y, self.cursor.x = self._saved

    def _combine(self, mark: str) -> None:
        line, column = self.buffer[self.cursor.y], self.cursor.x - 1
        if not line[column].data:
            column -= 1
        if column >= 0:
            line[column] = Char((line[column].data + mark)[:_CELL_LIMIT])
            self.dirty.add(self.cursor.y)

    def _switch(self, mode: str, *, on: bool) -> None:
        if mode == "7":
            self._wraps = on
        elif mode in ("47", "1047", "1049") and on != self._alternate:
            self._alternate = on
            self.buffer, self._hidden = self._hidden, self.buffer
            self.dirty.update(range(ROWS))
            if on:
                self.buffer.clear()
                self._saved_by_switch = (self.cursor.y, self.cursor.x)
            elif mode == "1049":
                self.cursor.y, self.cursor.x = self._saved_by_switch


_CONTROLS: dict[str, Callable[[_Grid], None]] = {
    "\b": _Grid.backspace,
    "\t": _Grid.tab,
    "\r": _Grid.carriage_return,
    **dict.fromkeys(("\n", "\v", "\f", "\x1bD"), _Grid.index),
    "\x1bE": _Grid.next_line,
    "\x1bM": _Grid.reverse_index,
    "\x1b7": _Grid.save_cursor,
    "\x1b8": _Grid.restore_cursor,
    "\x1bc": _Grid.reset,
}
_COMMANDS: dict[str, Callable[[_Grid, int, int], None]] = {
    "@": lambda grid, n, _: grid.insert_characters(n),
    "A": lambda grid, n, _: grid.cursor_up(n),
    **dict.fromkeys("Be", lambda grid, n, _: grid.cursor_down(n)),
    **dict.fromkeys("Ca", lambda grid, n, _: grid.cursor_forward(n)),
    "D": lambda grid, n, _: grid.cursor_back(n),
    "E": lambda grid, n, _: grid.cursor_down1(n),
    "F": lambda grid, n, _: grid.cursor_up1(n),
    **dict.fromkeys("G`", lambda grid, n, _: grid.cursor_to_column(n)),
    **dict.fromkeys("Hf", _Grid.cursor_position),
    # 3 erases only the scrollback.
    "J": lambda grid, n, _: grid.erase_in_display(n) if n < 3 else None,
    "K": lambda grid, n, _: grid.erase_in_line(n) if n < 3 else None,
    "L": lambda grid, n, _: grid.scroll(-(n or 1), grid.cursor.y),
    "M": lambda grid, n, _: grid.scroll(n or 1, grid.cursor.y),
    "P": lambda grid, n, _: grid.delete_characters(n),
    "S": lambda grid, n, _: grid.scroll(n or 1),
    "T": lambda grid, n, _: grid.scroll(-(n or 1)),
    "X": lambda grid, n, _: grid.erase_characters(n),
    "b": lambda grid, n, _: grid.repeat(n or 1),
    "d": lambda grid, n, _: grid.cursor_to_line(n),
    "r": _Grid.set_region,
    "s": lambda grid, *_: grid.save_cursor(),
    "u": lambda grid, *_: grid.restore_cursor(),
}
