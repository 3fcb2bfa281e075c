"""Which pages are Mattermost's, and which of a room's documents a post's file is."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from protocols.chat import Attachment, Post
from protocols.library import Version, document_name

_USUAL_PORTS = {"http": 80, "https": 443}


def is_same_origin(one: str, other: str) -> bool:
    try:
        return _origin(one) == _origin(other)
    except (ValueError, KeyError):
        return False


def version_of(file: Attachment, post: Post, carried: Sequence[Version]) -> Version | None:
    """`carried` are the post's versions. A published one, or an old one, names no file."""
    is_alone, name = len(post.files) == 1, document_name(file.name)
    for version in carried:
        if version.file == file.id or (not version.file and (is_alone or version.name == name)):
            return version
    return None


def _origin(address: str) -> tuple[str, str | None, int]:
    parts = urlsplit(address)
    return parts.scheme, parts.hostname, parts.port or _USUAL_PORTS[parts.scheme]
