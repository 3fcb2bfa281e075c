"""Reducing a JSON Schema to the part of the syntax that every provider's API takes.

The result allows at least what the original does. A tool's own server checks the rest.
"""

import re
from collections.abc import Mapping
from typing import Any

Schema = dict[str, Any]

_TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")
_DEEPEST = 8
_MOST_PARTS = 500
"""References can make a small schema stand for an endless one."""
_LONGEST_DESCRIPTION = 1000
_LONGEST_KEY = 60
_MOST_CHOICES = 200


def plain_arguments(schema: Mapping[str, Any]) -> tuple[Schema, dict[str, str]]:
    """An object's schema with no alternatives at its top, and the original name of each key."""
    whole = _Reducer(schema).reduce(dict(schema), 0)
    properties: Schema = {}
    for part in (*whole.get("anyOf", ()), whole):
        properties |= part.get("properties", {})
    keys: dict[str, str] = {}
    for own in properties:
        key = re.sub(r"[^A-Za-z0-9_.-]", "_", own)[:_LONGEST_KEY] or "_"
        keys[f"{key}{len(keys)}" if key != own and key in (properties | keys) else key] = own
    return {
        "type": "object",
        "properties": {key: properties[own] for key, own in keys.items()},
        "required": [key for key, own in keys.items() if own in whole.get("required", ())],
    }, keys


class _Reducer:
    def __init__(self, root: Mapping[str, Any]) -> None:
        self._root, self._parts_left = root, _MOST_PARTS

    def reduce(self, schema: object, depth: int) -> Schema:
        self._parts_left -= 1
        if not isinstance(schema, dict) or depth > _DEEPEST or self._parts_left < 0:
            return {}
        own, plain = self._own(schema, depth + 1), Schema()
        bases = [self._target(schema.get("$ref")), *_listed(schema.get("allOf"))]
        for part in (*(self.reduce(base, depth + 1) for base in bases if base), own):
            for key, value in part.items():
                if key == "properties":
                    value = plain.get(key, {}) | value
                plain[key] = [*plain.get(key, ()), *value] if key == "required" else value
        if required := plain.pop("required", None):
            plain["required"] = [key for key in plain.get("properties", ()) if key in required]
        if plain.get("type") == "array":
            plain.setdefault("items", {})
        return plain

    def _own(self, schema: Schema, depth: int) -> Schema:
        plain = _described(schema)
        if isinstance(properties := schema.get("properties"), dict):
            kept = list(properties.items())[:_MOST_PARTS]
            plain["properties"] = {key: self.reduce(each, depth) for key, each in kept}
        if "items" in schema:
            plain["items"] = self.reduce(schema["items"], depth)
        if required := [key for key in _listed(schema.get("required")) if isinstance(key, str)]:
            plain["required"] = required
        if options := _listed(schema.get("anyOf") or schema.get("oneOf")):
            plain["anyOf"] = [self.reduce(each, depth) for each in options]
        return plain

    def _target(self, reference: object) -> object:
        if not (isinstance(reference, str) and reference.startswith("#")):
            return None
        found: object = self._root
        for step in reference.split("/")[1:]:
            found = found.get(step) if isinstance(found, dict) else None
        return found


def _described(schema: Schema) -> Schema:
    plain = Schema()
    kinds = [kind for kind in _TYPES if kind in (schema.get("type"), *_listed(schema.get("type")))]
    if kinds:
        plain["type"] = kinds[0] if len(kinds) == 1 else kinds
    if isinstance(description := schema.get("description"), str):
        plain["description"] = description[:_LONGEST_DESCRIPTION]
    choices = [schema["const"]] if "const" in schema else _listed(schema.get("enum"))
    if 0 < len(choices) <= _MOST_CHOICES and all(isinstance(each, str) for each in choices):
        plain["enum"] = choices
    return plain


def _listed(value: object) -> list[Any]:
    return value[:_MOST_PARTS] if isinstance(value, list) else []
