"""People's text, made safe to type into a terminal or print on one."""

import re

_LINE_BREAKS = re.compile("\r\n?|[\x85\u2028\u2029]")
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f"  # controls, but for tab and line feed
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # marks that reorder what a reader sees
    "\ud800-\udfff]"  # halves of a character, which UTF-8 cannot carry
)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def plain(text: str) -> str:
    """Text with one kind of line break, and each control character shown by its code point."""
    return _UNSAFE.sub(lambda found: f"<U+{ord(found[0]):04X}>", _LINE_BREAKS.sub("\n", text))


def quote(text: str) -> str:
    return "> " + plain(text).replace("\n", "\n> ")


def storable(text: str) -> str:
    """Text that PostgreSQL, and so any chat server on top of it, can hold."""
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text)
