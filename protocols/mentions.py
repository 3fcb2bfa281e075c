"""Who a message mentions, by the rules that Mattermost's server applies."""

import html
import re
from collections.abc import Container, Iterator
from html.entities import html5

from protocols.markdown import blocks

EVERYONE = frozenset({"all", "channel", "here"})
RESERVED = EVERYONE | {"matterbot", "system"}

_LONGEST_NAME = 64
_PUNCTUATION = ":.-_"
_WORD = re.compile(r"[\w:.@-]+")
_NAME = re.compile(r"@[a-z0-9._-]+")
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


def is_username(name: str) -> bool:
    """Whether somebody can be called this, and be mentioned by it, on any chat server."""
    return name not in RESERVED and bool(re.fullmatch("[a-z][a-z0-9._-]{0,62}[a-z0-9]", name))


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
    # What follows the last line with an @ or an entity matters only if it can close something.
    end = text.find("\n", max(text.rfind("@"), text.rfind("&"), 0))
    if end >= 0 and "`" not in text[:end] and "[" not in text[:end]:
        text = text[:end]
    paragraphs, labels = [], set()
    for paragraph in (block.content for block in blocks(text) if not block.markup):
        start = 0
        while definition := _DEFINITION.match(paragraph, start):
            labels.add(definition["label"].casefold())
            start = definition.end()
        paragraphs.append(paragraph[start:])
    for paragraph in paragraphs:
        if "@" in paragraph or "&" in paragraph:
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
