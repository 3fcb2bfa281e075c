"""Removing known credentials from text."""

import json
import re
from collections.abc import Iterable, Iterator

REDACTED = "[redacted]"

# Anything shorter is a placeholder, such as a local server's "none", and would match plain words.
_SHORTEST_SECRET = 8
_SECRET_FIELD = re.compile("(token|secret|key|password)s?$", re.IGNORECASE)


def redact(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, REDACTED)
    return text


def secrets_in(credential_file: bytes) -> set[str]:
    """The secret values in a vendor's JSON credential file."""
    try:
        return set(_secret_fields("", json.loads(credential_file)))
    except (ValueError, RecursionError):
        return set()


def _secret_fields(name: str, value: object) -> Iterator[str]:
    match value:
        case dict():
            for field, inner in value.items():
                yield from _secret_fields(field, inner)
        case list():
            for inner in value:
                yield from _secret_fields(name, inner)
        case str() if _SECRET_FIELD.search(name):
            yield value
