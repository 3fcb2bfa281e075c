"""Saying what is wrong with helix.toml, and on which line. No value is quoted: it may be a key."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from helix_actors.errors import HelixError

_NEEDS_TABLE = "this must be a table, with a [heading] of its own"
_NEEDS_ADDRESS = "this must be a whole address, with its https:// or http://"
_PLAINER = {
    "missing": "this is missing; add it",
    "too_short": "this is empty; add at least one",
    "model_type": _NEEDS_TABLE,
    "dict_type": _NEEDS_TABLE,
    "tuple_type": 'this must be a list, such as ["one", "two"]',
    "string_type": "this must be text, in quotes",
    "string_pattern_mismatch": "this must start with postgresql://",
    "url_parsing": _NEEDS_ADDRESS,
    "url_scheme": _NEEDS_ADDRESS,
}
# What a line that TOML refuses is likely to hold, and the cure for each.
_SLIPS = {
    "\0": "save the file as UTF-8, not UTF-16",
    "[\u2018\u2019\u201c\u201d\u201e]": 'replace its curly quotes with straight ones (")',
    "[\u00a0\u200b\ufeff]": "it holds an invisible character; type it again",
    r"\\": "a backslash starts an escape; write a path with /",
    r"^\s*\w+\s*=\s*[A-Za-z@~/]": "put text in quotes",
    r"^\s*\w+\s*:": 'write it as key = "value"',
}


class Mistake(ValueError):
    """A validator's complaint about a key within the table that it checks."""

    def __init__(self, problem: str, *key: str) -> None:
        super().__init__(problem)
        self.key = key


def first_mistake(error: ValidationError, plainer: Mapping[str, str]) -> tuple[list[str], str]:
    """The key at fault, and a complaint that begins with it."""
    first = error.errors()[0]
    key = [part for part in first["loc"] if isinstance(part, str) and part != "[key]"]
    if isinstance(cause := first.get("ctx", {}).get("error"), Mistake):
        key += cause.key
    problem = plainer.get(first["type"], first["msg"].removeprefix("Value error, "))
    return key, " ".join(f"{'.'.join(key)}: {problem}".split())


class WrongSetting(HelixError):
    def __init__(self, path: Path, text: str, error: ValidationError) -> None:
        key, self.complaint = first_mistake(error, _PLAINER)
        line = _line_of(key, text)
        super().__init__(f"{path}{f', line {line}' if line else ''}: {self.complaint}")


class WrongSyntax(HelixError):
    def __init__(self, path: Path, text: str, error: tomllib.TOMLDecodeError) -> None:
        problem, _, place = str(error).rpartition(" (at ")
        lines = text.removesuffix("\n").split("\n")
        found = re.match(r"line (\d+)", place)  # or else "end of document"
        line = min(int(found[1]), len(lines)) if found else len(lines)
        cures = (cure for sign, cure in _SLIPS.items() if re.search(sign, lines[line - 1]))
        cure = "keep one of the two" if problem.startswith("Cannot") else next(cures, "correct it")
        super().__init__(f"{path}, line {line}: this is not valid TOML ({problem}); {cure}")


def _line_of(key: Sequence[str], text: str) -> int | None:
    """Where a key is set or, if it is not, its table begins.

    No TOML parser for Python keeps positions, so this finds the shortest beginning that has it.
    """
    lines = text.split("\n")

    def depth_by(line: int) -> int:
        for end in range(line, len(lines)):  # a value may go on over several lines
            with suppress(tomllib.TOMLDecodeError):
                return _depth(key, tomllib.loads("\n".join(lines[:end])))
        return deepest

    deepest = _depth(key, tomllib.loads(text))
    return bisect_left(range(len(lines)), deepest, key=depth_by) or None


def _depth(key: Sequence[str], table: Any) -> int:
    """How many of a dotted key's parts lead somewhere."""
    if key and isinstance(table, dict) and key[0] in table:
        return 1 + _depth(key[1:], table[key[0]])
    return 0
