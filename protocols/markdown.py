"""Markdown's block structure, as Mattermost's server reads it.

That is not CommonMark: it knows no headings, rules, tables or HTML, and it has its own idea of
where a fence ends. A CommonMark parser also takes quadratic time on some quotes.
"""

import re

from attrs import define, field

_NOT_INDENT = re.compile(r"[^ \t]")
_BULLET = re.compile(r"(?:[-+*]|([0-9]{1,9})[.)])(?=[ \t]|$)")
_FENCE = re.compile(r"(`{3,}+|~{3,}+)([^`]*+)$")
_QUOTE = 0
# Unicode's white space. Python's has four control characters more.
_SPACE = "".join(c for c in map(chr, range(0x3001)) if c.isspace() and not "\x1c" <= c <= "\x1f")


@define(kw_only=True)
class Block:
    """A paragraph, or a fence if it has `markup`. Lines are numbered from zero."""

    start: int
    end: int
    depth: int
    """How many quotes and list items it lies in."""
    lines: list[str] = field(factory=list)
    markup: str = ""
    info: str = ""
    indent: int = 0
    nest_start: int = 0
    """The line on which its outermost quote or item began."""
    closed: bool = False

    @property
    def content(self) -> str:
        return "".join(line + "\n" for line in self.lines)


def fences(text: str) -> list[Block]:
    return [block for block in blocks(text) if block.markup]


def blocks(text: str) -> list[Block]:
    scanner = _Scanner()
    for number, line in enumerate(re.split("\r\n?|\n", text)):
        scanner.read(number, line)
    return scanner.found


class _Scanner:
    """Follows quotes and list items from line to line, and collects what they hold."""

    def __init__(self) -> None:
        self.found: list[Block] = []
        self._leaf: Block | None = None
        self._nest: list[int] = []  # for each open item its width, or _QUOTE
        self._quotes: list[int] = []  # where in the nest the quotes are
        self._nest_start = 0
        self._bare_item = False

    def read(self, number: int, line: str) -> None:
        self._line, self._end, self._at, self._indent = line, len(line.rstrip(_SPACE)), 0, 0
        self._skip(0)
        depth = self._continued()
        leaf, self._bare_item = self._leaf, False
        if leaf and leaf.markup and depth == len(self._nest):
            self._code(leaf, number)
            return
        if leaf and leaf.markup:
            self._leaf = None
        depth = self._opened(number, depth)
        fence = _FENCE.match(line, self._at)
        if self._at >= self._end or (self._indent > 3 and not self._leaf):
            self._close(depth)
        elif fence:
            self._close(depth)
            self._start(number, *fence.groups())
        else:
            if not self._leaf:
                self._close(depth)
                self._start(number)
            self.found[-1].lines.append(line[self._at :])

    def _skip(self, count: int) -> None:
        """Pass `count` characters, and measure the indentation behind them."""
        start = self._at + count
        text = _NOT_INDENT.search(self._line, start)
        self._at = text.start() if text else len(self._line)
        self._indent = self._at - start + 3 * self._line.count("\t", start, self._at)

    def _quote(self, *, new: bool) -> bool:
        if found := self._indent < 4 and self._line.startswith(">", self._at):
            gap = self._line.startswith("> " if new else ("> ", ">\t"), self._at)
            self._skip(1)
            self._indent -= gap
        return found

    def _continued(self) -> int:
        """How much of the nest the line stays in."""
        quotes = 0
        for depth, width in enumerate(self._nest):
            if self._at >= self._end:  # blank: it stays in every item, up to the next quote
                self._indent = 0
                more = quotes < len(self._quotes)
                return self._quotes[quotes] if more else len(self._nest) - self._bare_item
            if not (self._quote(new=False) if width == _QUOTE else self._indent >= width):
                return depth
            quotes += width == _QUOTE
            self._indent -= width
        return len(self._nest)

    def _opened(self, number: int, depth: int) -> int:
        """Enter the quotes and items that the line begins."""
        while (width := _QUOTE if self._quote(new=True) else self._item(depth)) is not None:
            self._close(depth)
            self._nest_start = self._nest_start if depth else number
            self._quotes += [depth] * (width == _QUOTE)
            self._nest.append(width)
            self._bare_item = width != _QUOTE and self._at >= self._end
            depth += 1
        return depth

    def _item(self, depth: int) -> int | None:
        bullet = _BULLET.match(self._line, self._at, self._end)
        in_list = depth < len(self._nest) and self._nest[depth] != _QUOTE
        if not bullet or (self._indent > 3 and not (in_list and self._leaf)):
            return None
        blank = bullet.end() >= self._end
        if self._leaf and depth == len(self._nest) and (blank or int(bullet[1] or 1) != 1):
            return None
        width = self._indent + len(bullet[0])
        self._skip(len(bullet[0]))
        gap = 1 if blank or self._indent > 4 else self._indent
        self._indent -= gap
        return width + gap

    def _close(self, depth: int) -> None:
        self._leaf = None
        del self._nest[depth:]
        while self._quotes and self._quotes[-1] >= depth:
            self._quotes.pop()

    def _start(self, number: int, markup: str = "", info: str = "") -> None:
        self._leaf = Block(
            start=number,
            end=number + 1,
            depth=len(self._nest),
            markup=markup,
            info=info,
            indent=self._indent,
            nest_start=self._nest_start,
        )
        self.found.append(self._leaf)

    def _code(self, fence: Block, number: int) -> None:
        fence.end = number + 1
        rest, markup = self._line[self._at :], fence.markup
        after = rest.removeprefix(markup).strip(_SPACE).strip(markup[0])
        if self._indent < 4 and rest.startswith(markup) and not after:
            fence.closed, self._leaf = True, None
            return
        # The code keeps its own indentation, tabs and all.
        start, columns = self._at, self._indent - fence.indent
        while columns > 0 and start and self._line[start - 1] in " \t":
            start -= 1
            columns -= 4 if self._line[start] == "\t" else 1
        self.found[-1].lines.append(self._line[start:])
