"""Who a message mentions, by the rules that Mattermost's server applies."""

import html
import re
from collections.abc import Container, Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

EVERYONE = frozenset({"all", "channel", "here"})

_LONGEST_NAME = 64
_PUNCTUATION = ":.-_"
_WORD = re.compile(r"[\w:.@-]+")
_NAME = re.compile(r"@[a-z0-9._-]+")
# The server knows neither HTML, tables nor emphasis, and has inline rules of its own.
_BLOCKS = MarkdownIt("commonmark", {"maxNesting": 100}).disable(["html_block", "inline"])
_INLINE = re.compile(
    r"""  \\(?P<escaped>[!-/:-@\[-`{-~])
        | (?P<entity>&\#?\w{1,32};)
        | (?P<ticks>`+)
        | (?<![a-z0-9])(?:https?|ftp|mailto|tel)://(?=[^\W_])[^\s<]*
        | (?<![^\s*_~()])(?-i:www)\d{0,3}\.[^\s<]+
        | \]\(\s*+(?:<[^<>\n]*+>|(?:[^\s()]|\([^\s()]*+\))*+)(?:\s+"[^"]*+"|\s+'[^']*+')?\s*+\)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_TICKS = re.compile("`+")
# Without any of these, a message is one paragraph of plain words.
_MARKUP = re.compile(r"[\\&`~\[\t/]| {4}|www", re.IGNORECASE)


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
    """Markdown's block structure, as the server sees it."""
    return _BLOCKS.parse(text)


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
    """The message without its code and addresses."""
    if not _MARKUP.search(text):
        yield text
    elif "@" in text or "&" in text:
        yield from (
            _inline_prose(token.content) for token in blocks(text) if token.type == "inline"
        )


def _inline_prose(text: str) -> str:
    last_run = {len(run[0]): run.start() for run in _TICKS.finditer(text)}
    pieces, position = [], 0
    while found := _INLINE.search(text, position):
        pieces += [text[position : found.start()], _meaning(found)]
        position = found.end()
        if (ticks := found["ticks"]) and last_run.get(len(ticks), 0) >= position:
            closers = (run for run in _TICKS.finditer(text, position) if run[0] == ticks)
            position = next(closers).end()
    return "".join([*pieces, text[position:]])


def _meaning(found: re.Match[str]) -> str:
    return found["escaped"] or html.unescape(found["entity"] or " ")
