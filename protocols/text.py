"""People's text, made safe to type into a terminal or print on one."""

import re

_LINE_BREAKS = re.compile("\r\n?|[\x85\u2028\u2029]")
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f"  # controls, but for tab and line feed
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # marks that reorder what a reader sees
    "\ud800-\udfff]"  # halves of a character, which UTF-8 cannot carry
)
# Unicode counts these as letters, marks or symbols, but they are drawn as nothing or as a space.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_GIST = 72


def plain(text: str) -> str:
    """Text with one kind of line break, and each control character shown by its code point."""
    return _UNSAFE.sub(lambda found: _code_point(found[0]), _LINE_BREAKS.sub("\n", text))


def exact(text: str) -> str:
    """Text in which each line break and space is one to a shell too, and nothing is invisible."""
    return "".join(
        c if c in "\n\t" or (c.isprintable() and not _BLANK.match(c)) else _code_point(c)
        for c in text
    )


def quote(text: str) -> str:
    return "> " + plain(text).replace("\n", "\n> ")


def gist(text: str) -> str:
    line = " ".join(text.strip().partition("\n")[0].split())
    return line if len(line) <= _GIST else f"{line[: _GIST - 1]}…"


def storable(text: str) -> str:
    """Text that PostgreSQL, and so any chat server on top of it, can hold."""
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def _code_point(character: str) -> str:
    return f"<U+{ord(character):04X}>"
