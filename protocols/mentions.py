"""Who a message mentions, by the rules that Mattermost's server applies."""

import html
import re
from collections.abc import Container, Iterator
from html.entities import html5

from markdown_it.token import Token

EVERYONE = frozenset({"all", "channel", "here"})

_LONGEST_NAME = 64
_PUNCTUATION = ":.-_"
_WORD = re.compile(r"[\w:.@-]+")
_NAME = re.compile(r"@[a-z0-9._-]+")
_NOT_INDENT = re.compile(r"[^ \t]")
_BULLET = re.compile(r"(?:[-+*]|([0-9]{1,9})[.)])(?=[ \t]|$)")
_FENCE = re.compile(r"(`{3,}+|~{3,}+)([^`]*+)$")
_QUOTE = 0
# Unicode's white space. Python's has four control characters more.
_SPACE = "".join(c for c in map(chr, range(0x3001)) if c.isspace() and not "\x1c" <= c <= "\x1f")
_LABEL = r"\[(?P<label>(?:[^\[\]\\]|\\.)*+)\]"
_TARGET = r"(?:<[^<>\s]*+>|(?:[^\s()]|\([^\s()]*+\))++)"
_TITLE = r"""(?:\s++(?:"[^"]*+"|'[^']*+'|\([^()]*+\)))?"""
_DEFINITION = re.compile(rf"{_LABEL}:\s*+\S++{_TITLE}[ \t]*+(?:\n|$)", re.ASCII)
_LINK_END = re.compile(rf"\(\s*+(?:{_TARGET}{_TITLE})?\s*+\)|{_LABEL}", re.ASCII)
_HOST = r"(?=[^\W_])(?!(?:[^\W_]|[.-])*+_.)"
_INLINE = re.compile(
    rf"""  \\(?P<escaped>[!-/:-@\[-`{{-~])
        | (?P<entity>&\#[0-9]{{1,8}};|&\#[xX][0-9a-fA-F]{{1,8}};|&[a-zA-Z0-9]{{1,32}};)
        | (?P<ticks>`+)
        | (?P<open>!?\[) | (?P<close>\])
        | (?P<address>(?<![a-zA-Z0-9])(?i:https?|ftp|mailto|tel)://{_HOST}
            | (?:(?<![^\s*_~)])|(?<=\A[ -~]))(?=www[0-9]{{0,3}}\.){_HOST}w)
    """,
    re.VERBOSE,
)
_ADDRESS_END = re.compile(r"[\s<]", re.ASCII)
_TICKS = re.compile("`+")


class Mentions:
    """The words of a message that may name someone. Which do depends on who exists."""

    def __init__(self, text: str) -> None:
        words = (word for run in _prose(text) for word in _WORD.findall(run) if "@" in word)
        self._readings = [
            reading for word in dict.fromkeys(words) for reading in _readings(word.lower())
        ]

    @property
    def candidates(self) -> set[str]:
        return {name for reading in self._readings for name in reading}

    def among(self, names: Container[str]) -> list[str]:
        """The names that are mentioned, in order and once each."""
        found = (next((n for n in reading if n in names), None) for reading in self._readings)
        return [name for name in dict.fromkeys(found) if name]


def blocks(text: str) -> list[Token]:
    """The paragraphs ("inline") and fences of a message, as the server sees them.

    That is not CommonMark: it knows no headings, rules, tables or HTML, and it has its own idea of
    where a fence ends. A CommonMark parser also takes quadratic time on some quotes.
    """
    scanner = _Scanner()
    for number, line in enumerate(re.split("\r\n?|\n", text)):
        scanner.read(number, line)
    for token, lines in scanner.found:
        token.content = "".join(line + "\n" for line in lines)
    return [token for token, _ in scanner.found]


class _Scanner:
    """Follows quotes and list items from line to line, and collects what they hold."""

    def __init__(self) -> None:
        self.found: list[tuple[Token, list[str]]] = []
        self._leaf: Token | None = None
        self._nest: list[int] = []  # for each open item its width, or _QUOTE
        self._quotes: list[int] = []  # where in the nest the quotes are
        self._nest_start = 0
        self._bare_item = False

    def read(self, number: int, line: str) -> None:
        self._line, self._end, self._at, self._indent = line, len(line.rstrip(_SPACE)), 0, 0
        self._skip(0)
        depth = self._continued()
        leaf, self._bare_item = self._leaf, False
        if leaf and leaf.type == "fence" and depth == len(self._nest):
            self._code(leaf, number)
            return
        if leaf and leaf.type == "fence":
            self._leaf = None
        depth = self._opened(number, depth)
        fence = _FENCE.match(line, self._at)
        if self._at >= self._end or (self._indent > 3 and not self._leaf):
            self._close(depth)
        elif fence:
            self._close(depth)
            meta = {"indent": self._indent, "nest_start": self._nest_start, "closed": False}
            self._start(number, Token("fence", "", 0, markup=fence[1], info=fence[2], meta=meta))
        else:
            if not self._leaf:
                self._close(depth)
                self._start(number, Token("inline", "", 0))
            self.found[-1][1].append(line[self._at :])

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

    def _start(self, number: int, token: Token) -> None:
        token.map, token.level, self._leaf = [number, number + 1], len(self._nest), token
        self.found.append((token, []))

    def _code(self, fence: Token, number: int) -> None:
        assert fence.map
        fence.map[1] = number + 1
        rest, markup = self._line[self._at :], fence.markup
        after = rest.removeprefix(markup).strip(_SPACE).strip(markup[0])
        if self._indent < 4 and rest.startswith(markup) and not after:
            fence.meta["closed"], self._leaf = True, None
            return
        # The code keeps its own indentation, tabs and all.
        start, columns = self._at, self._indent - fence.meta["indent"]
        while columns > 0 and start and self._line[start - 1] in " \t":
            start -= 1
            columns -= 4 if self._line[start] == "\t" else 1
        self.found[-1][1].append(self._line[start:])


def _readings(word: str) -> Iterator[list[str]]:
    """For each mention in a word, the names that it could mean, best first."""
    if word[0] == word[-1] == ":":  # an emoji
        return
    word = word.lstrip(_PUNCTUATION)
    if word.startswith("@"):
        shortest = len(word.rstrip(_PUNCTUATION))
        lengths = range(min(len(word), _LONGEST_NAME + 1), shortest - 1, -1)
        yield [word[1:length] for length in lengths if _NAME.fullmatch(word[:length])]
    else:
        yield from ([part[1:]] for part in re.split("[.:-]", word) if _NAME.fullmatch(part))


def _prose(text: str) -> Iterator[str]:
    """The message without its code, addresses and link definitions."""
    if "@" not in text and "&" not in text:
        return
    paragraphs, labels = [], set()
    for paragraph in (token.content for token in blocks(text) if token.type == "inline"):
        start = 0
        while definition := _DEFINITION.match(paragraph, start):
            labels.add(definition["label"].casefold())
            start = definition.end()
        paragraphs.append(paragraph[start:])
    for paragraph in paragraphs:
        yield "".join(_inline_prose(paragraph, labels))


def _inline_prose(text: str, labels: Container[str]) -> Iterator[str]:
    last_run = {len(run[0]): run.start() for run in _TICKS.finditer(text)}
    position = brackets = 0
    while found := _INLINE.search(text, position):
        yield text[position : found.start()]
        position, meaning = found.end(), " "
        match found.lastgroup:
            case "escaped":
                meaning = found["escaped"]
            case "entity" if found[0][1] == "#" or found[0][1:] in html5:
                meaning = html.unescape(found[0]) or " "
            case "ticks" if last_run.get(len(found[0]), 0) >= position:
                runs = _TICKS.finditer(text, position)
                position = next(run for run in runs if run[0] == found[0]).end()
            case "open":
                brackets += 1
            case "close" if brackets:
                brackets -= 1
                link = _LINK_END.match(text, position)
                if link and (link["label"] is None or link["label"].casefold() in labels):
                    position = link.end()
            case "address" if not brackets:
                end = _ADDRESS_END.search(text, position)
                position = end.start() if end else len(text)
            case "address" | "entity":
                meaning = found[0]
        yield meaning
    yield text[position:]
