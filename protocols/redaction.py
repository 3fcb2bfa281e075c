"""Removing known credentials from text."""

import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

REDACTED = "[redacted]"

# A local server takes any key, and one such as "none" or "anything" would match plain words.
_PLACEHOLDER = re.compile("[a-z]{,12}|.{,7}", re.DOTALL)
_SECRET_FIELD = re.compile("(token|secret|key|password)s?$", re.IGNORECASE)
_SECRET_VARIABLE = re.compile("(token|secret|password|(api|access|secret)_?key)$", re.IGNORECASE)
_IN_LOGIN = re.compile(r"^(\w+://[^:/@]*):([^/]*)@")
_IN_QUERY = re.compile(r"(?<=[?&])(?:ssl)?password=([^&]*)&?")


def redact(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if secret in text and not _PLACEHOLDER.fullmatch(secret):
            text = text.replace(secret, REDACTED)
    return text


def names_a_secret(name: str) -> bool:
    return bool(_SECRET_VARIABLE.search(name))


def passwords_in(url: str) -> set[str]:
    """Each as it is written there, and as it is meant."""
    found = [password for _, password in _IN_LOGIN.findall(url)] + _IN_QUERY.findall(url)
    return {*found, *map(unquote, found)} - {""}


def without_passwords(url: str) -> str:
    return _IN_QUERY.sub("", _IN_LOGIN.sub(r"\1@", url)).rstrip("?&")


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
