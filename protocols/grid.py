"""A terminal's cells and cursor, which behave as xterm's do. Rows and columns count from 0."""

import re
from functools import lru_cache

from wcwidth import wcwidth

_CELL_LIMIT = 16
# Nearly all that a program draws is ASCII or a frame, and a run of those is written at once.
_RUN = re.compile("(?P<narrow>[ -~\u2500-\u257f]+)|.")
_width = lru_cache(maxsize=4096)(wcwidth)


class Grid:
    """A wide character leaves its second cell empty. After a full row, `column` is past its end."""

    def __init__(self, rows: int, columns: int) -> None:
        self._rows, self._columns = rows, columns
        self.reset()

    def reset(self) -> None:
        self.row = self.column = 0
        self.wraps = True
        self._cells = self._blank(self._rows)
        self._hidden: list[list[str]] | None = None
        self._top, self._bottom = 0, self._rows - 1
        self._saved = self._saved_by_switch = (0, 0)
        self._last = " "

    def lines(self) -> tuple[str, ...]:
        return tuple("".join(cells).rstrip() for cells in self._cells)

    def write(self, text: str) -> None:
        for run in _RUN.finditer(text):
            characters = run[0]
            if (width := 1 if run.lastgroup else _width(characters)) < 1:
                self._combine(characters)
                continue
            self._last, start = characters[-1], 0
            while start < len(characters):
                if self.column + width > self._columns:
                    self.column = self._columns - width
                    if self.wraps:
                        self.next_line()
                end = start + self._columns - self.column
                self._put([characters, ""] if width == 2 else [*characters[start:end]])
                start = end

    def repeat(self, count: int) -> None:
        self.write(self._last * count)

    def splice(self, removed: int, inserted: int) -> None:
        """Replace cells at the cursor with blanks, and shift the rest of the row to suit."""
        cells = self._cells[self.row]
        cells[self.column : self.column + removed] = " " * inserted
        cells += " " * removed
        del cells[self._columns :]

    def erase_line(self, *, before: bool, after: bool) -> None:
        """Either side includes the cursor's own cell."""
        if before or after:
            start = 0 if before else self.column
            end = self._columns if after else min(self.column + 1, self._columns)
            self._cells[self.row][start:end] = " " * (end - start)

    def erase_screen(self, *, before: bool, after: bool) -> None:
        self.erase_line(before=before, after=after)
        if before:
            self._cells[: self.row] = self._blank(self.row)
        if after:
            self._cells[self.row + 1 :] = self._blank(self._rows - self.row - 1)

    def set_region(self, top: int, bottom: int) -> None:
        if top < (bottom := min(bottom, self._rows - 1)):
            self._top, self._bottom = top, bottom
            self.move_to(0, 0)

    def scroll(self, count: int, start: int | None = None) -> None:
        """Move the region's rows, from `start` on, up by `count`, or down if that is negative."""
        start, end = self._top if start is None else start, self._bottom + 1
        if self._top <= start < end:
            rows, new = self._cells[start:end], self._blank(min(abs(count), end - start))
            self._cells[start:end] = rows[count:] + new if count > 0 else new + rows[:count]

    def index(self) -> None:
        if self.row == self._bottom:
            self.scroll(1)
        else:
            self.move_down(1)

    def reverse_index(self) -> None:
        if self.row == self._top:
            self.scroll(-1)
        else:
            self.move_down(-1)

    def next_line(self) -> None:
        self.column = 0
        self.index()

    def move_down(self, count: int, column: int | None = None) -> None:
        """The region's edge stops a cursor that is about to leave it."""
        top = self._top if self.row >= self._top else 0
        bottom = self._bottom if self.row <= self._bottom else self._rows - 1
        self.row = min(max(self.row + count, top), bottom)
        if column is not None:
            self.column = column

    def move_right(self, count: int) -> None:
        self.move_to_column(min(self.column, self._columns - 1) + count)

    def move_to(self, row: int, column: int) -> None:
        self.move_to_row(row)
        self.move_to_column(column)

    def move_to_row(self, row: int) -> None:
        self.row = min(max(row, 0), self._rows - 1)

    def move_to_column(self, column: int) -> None:
        self.column = min(max(column, 0), self._columns - 1)

    def save_cursor(self) -> None:
        self._saved = self.row, self.column

    def restore_cursor(self) -> None:
        self.row, self.column = self._saved

    def show_alternate(self, *, on: bool, restore_cursor: bool) -> None:
        if on and self._hidden is None:
            self._hidden, self._cells = self._cells, self._blank(self._rows)
            self._saved_by_switch = self.row, self.column
        elif not on and self._hidden is not None:
            self._cells, self._hidden = self._hidden, None
            if restore_cursor:
                self.row, self.column = self._saved_by_switch

    def _put(self, new: list[str]) -> None:
        cells, start, end = self._cells[self.row], self.column, self.column + len(new)
        # Overwriting half of a wide character erases the other half.
        if start and not cells[start]:
            cells[start - 1] = " "
        if end < self._columns and not cells[end]:
            cells[end] = " "
        cells[start:end] = new
        self.column = end

    def _combine(self, mark: str) -> None:
        cells, column = self._cells[self.row], self.column - 1
        if not cells[column]:
            column -= 1
        if column >= 0:
            cells[column] = (cells[column] + mark)[:_CELL_LIMIT]

    def _blank(self, count: int) -> list[list[str]]:
        return [[" "] * self._columns for _ in range(count)]
