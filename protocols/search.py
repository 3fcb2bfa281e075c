"""What counts as a word, and what a query means.

PostgreSQL stems and matches. Its own parser is given only bare words, since what it makes of
case, accents and punctuation depends on the database's locale, and it takes `foo_bar.py` for a
host and `<div>` for nothing.
"""

import re
import unicodedata
from collections.abc import Sequence

from attrs import frozen

from protocols.chat import Channel, Post

LONGEST_QUERY = 1000
MOST_WORDS = 32

_ACCENTS = re.compile("[\u0300-\u036f]+")
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: a character is a word, and a word is a phrase.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U0003ffff"
)
_WORD = re.compile(rf"[^\W_{_UNSPACED}]{{1,64}}|[^\W_]")
_TERM = re.compile(r'(-?)(?:["“”„]([^"“”„]*)["“”]?|([^\s"“”„]+))')
_STEM = 4
_FILLER = re.compile(
    "an?|about|and|are|at|did|do|does|for|how|in|is|of|on|the|to|was|we|were|what|when|where|who"
)


@frozen
class Query:
    text: str
    """For `websearch_to_tsquery`."""
    wanted: Sequence[str]
    """The words that are not ruled out."""
    size: int


@frozen
class Found:
    post: Post
    channel: Channel
    moved: bool
    """It came from another chat server, so there is no link to it."""


def words_in(text: str) -> str:
    return " ".join(_WORD.findall(_folded(text)))


def parse(typed: str) -> Query:
    """Any text is a query. A term of several words, such as `foo_bar.py`, is a phrase.

    Outside quotes, the small words of a question are not required.
    """
    terms, wanted, size, negated = list[str](), list[str](), 0, False
    for minus, phrase, bare in _TERM.findall(typed):
        if bare in ("OR", "or", "|", "||"):
            terms.append("or")
        elif bare == "NOT" or _FILLER.fullmatch(bare.lower()):
            pass
        elif words := words_in(phrase or bare):
            is_out = negated or (minus and not bare.startswith("-"))  # `--force` is an option
            terms.append(f'-"{words}"' if is_out else f'"{words}"')
            wanted += [] if is_out else words.split()
            size += len(words.split())
        negated = bare == "NOT"
    return Query(" ".join(terms), wanted, size)


def excerpt(text: str, query: Query, length: int) -> str:
    """The part of a text around the longest of the query's words that it has."""
    if len(text) <= length:
        return text
    folded = _folded(text)
    longest_first = sorted(query.wanted, key=len, reverse=True)
    places = (folded.find(word[:size]) for size in (None, _STEM) for word in longest_first)
    at = next((place for place in places if place >= 0), 0) * len(text) // max(len(folded), 1)
    start = min(max(at - length // 3, 0), len(text) - length)
    return "…" * (start > 0) + text[start : start + length] + "…" * (start + length < len(text))


def _folded(text: str) -> str:
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare)
