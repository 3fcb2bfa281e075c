"""A commit's files, as the rules for a stack see them."""

import codecs
import json
import posixpath
import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from attrs import frozen


class Unreadable(ValueError):
    """A file that says how the project is built is itself wrong."""


@frozen
class Tree:
    paths: Collection[str]
    contents: Mapping[str, bytes]
    """Of the few files that the rules read."""

    def __contains__(self, path: str) -> bool:
        return path in self.paths

    def matching(self, pattern: str) -> list[str]:
        return list(filter(re.compile(pattern).fullmatch, self.paths))

    def first(self, *paths: str) -> str | None:
        return next((path for path in paths if path in self), None)

    def present(self, mentions: Iterable[str]) -> list[str]:
        """Those that name one of its files or folders, in their plainest spelling."""
        known = {".", *self.paths}
        for path in self.paths:
            while (path := path.rpartition("/")[0]) and path not in known:
                known.add(path)
        return sorted(known & {posixpath.normpath(each) for each in mentions if each})

    def text(self, path: str) -> str:
        data = self.contents.get(path, b"")
        is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return data.decode("utf-16" if is_wide else "utf-8-sig", "replace").replace("\r\n", "\n")

    def table(self, path: str) -> Mapping[str, Any]:
        """A JSON or TOML file. One that is not there is empty."""
        if path not in self.contents:
            return {}
        form, parse = ("JSON", json.loads) if path.endswith(".json") else ("TOML", tomllib.loads)
        try:
            return table_at(parse(self.text(path)))
        except (ValueError, RecursionError) as error:
            raise Unreadable(f"{path} is not valid {form} ({error}); correct it") from None


def table_at(value: object, *keys: str) -> Mapping[str, Any]:
    """Whatever has the wrong shape counts as empty: the project's own tools will complain."""
    if not isinstance(value, dict):
        return {}
    return table_at(value.get(keys[0]), *keys[1:]) if keys else value


def texts_in(value: object) -> list[str]:
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []


def is_within(path: str, places: Collection[str]) -> bool:
    while path and path not in places:
        path = path.rpartition("/")[0]
    return bool(path) or "." in places
