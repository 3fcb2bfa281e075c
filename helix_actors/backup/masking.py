"""Keeping credentials out of a backup."""

import json
import re
from collections.abc import Iterable
from pathlib import PurePath

import tomlkit

from protocols.redaction import redact, without_passwords

_GIT_OBJECT = re.compile(r"\.git/(.+/)?objects/([0-9a-f]{2}/|pack/pack-)[0-9a-f]{38,64}(\.pack)?$")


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


def is_git_object(name: PurePath) -> bool:
    """One changed byte would make it unreadable, and with it all the history that it is part of."""
    return bool(_GIT_OBJECT.search(str(name)))


def shareable_config(text: str, mask: Mask) -> str:
    """Only comments are masked: a password may also be a name that the settings need."""
    document = tomlkit.parse(text)
    if url := document.get("database", {}).get("url"):
        document.get("database", {})["url"] = without_passwords(url)
    return re.sub("#.*", lambda comment: mask(comment[0].encode()).decode(), document.as_string())
