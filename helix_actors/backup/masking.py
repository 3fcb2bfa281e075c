"""Keeping credentials out of a backup."""

import json
import re
from collections.abc import Iterable
from urllib.parse import unquote

import tomlkit

from helix_actors.config import Config
from helix_actors.credentials import Credentials
from protocols.redaction import redact

_IN_LOGIN = re.compile(r"^(\w+://[^:/@]*):([^/]*)@")
_IN_QUERY = re.compile(r"(?<=[?&])(?:ssl)?password=([^&]*)&?")


class Mask:
    """Overwrites secrets in place, since attempts hold offsets into transcripts."""

    def __init__(self, secrets: Iterable[str]) -> None:
        real = [secret for secret in secrets if redact(secret, [secret]) != secret]
        self._spellings = {s.encode() for text in real for s in (text, json.dumps(text)[1:-1])}
        self.reach = max(map(len, self._spellings), default=0)
        """How far to look on each side of a piece, for a secret that crosses its edge."""

    def __call__(self, data: bytes) -> bytes:
        for secret in sorted(self._spellings, key=len, reverse=True):
            data = data.replace(secret, b"*" * len(secret))
        return data


def known_secrets(credentials: Credentials, config: Config) -> set[str]:
    """One that cannot be read is an error: it could not be kept out."""
    url = config.database.url or ""
    in_url = [password for _, password in _IN_LOGIN.findall(url)] + _IN_QUERY.findall(url)
    found = {*in_url, *map(unquote, in_url), credentials.database_password(config.database) or ""}
    found |= {bot.token for bot in credentials.bots().values()}
    for name, account in config.accounts.items():
        as_login = account.model_copy(update={"api_key_file": None})  # it may have been one
        found |= credentials.of_account(name, account) | credentials.of_account(name, as_login)
    return found - {""}


def shareable_config(text: str, mask: Mask) -> str:
    """Only comments are masked: a password may also be a name that the settings need."""
    document = tomlkit.parse(text)
    if url := document.get("database", {}).get("url"):
        bare = _IN_QUERY.sub("", _IN_LOGIN.sub(r"\1@", url)).rstrip("?&")
        document.get("database", {})["url"] = bare
    return re.sub("#.*", lambda comment: mask(comment[0].encode()).decode(), document.as_string())
