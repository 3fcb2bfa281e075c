"""Documents and their versions, and what a room is told of them."""

import difflib
import hashlib
import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import groupby

from attrs import frozen

from protocols.chat import Channel
from protocols.notices import Notice

_LONGEST_NAME = 200
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_LISTED_VERSIONS = 5


@frozen(kw_only=True)
class Version:
    id: int
    channel: Channel
    name: str
    number: int
    hash: str
    size: int
    is_text: bool
    withdrawn: bool
    author: str
    turn_id: int | None
    created_at: datetime
    source: str | None
    """The post that carries the file, if it can be linked to."""
    file: str | None
    """The attachment that it was kept from."""
    thread: str | None

    def __str__(self) -> str:
        return f"`{self.name}`, version {self.number}"

    @property
    def facts(self) -> str:
        made = f"{self.created_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
        return f"{size_of(self.size)}, by `{self.author}`, {made}, SHA-256 `{self.hash[:12]}`"


def document_name(typed: str) -> str:
    """A file's own name, with nothing that could lead out of a directory, a line or a code span."""
    last = unicodedata.normalize("NFC", typed).replace("\\", "/").rstrip("/").rpartition("/")[2]
    safe = "".join(c if c.isprintable() and c not in '`"' else "_" for c in last)
    fitted = safe.encode()[-_LONGEST_NAME:].decode(errors="ignore").strip()
    return fitted if fitted.strip(".") else "file"


def size_of(size: int) -> str:
    for unit, name in ((2**20, "MiB"), (2**10, "KiB")):
        if size >= unit:
            return f"{size / unit:.1f}".removesuffix(".0") + f" {name}"
    return "1 byte" if size == 1 else f"{size} bytes"


def difference(old: Version, old_text: str, new: Version, new_text: str) -> str:
    """A unified diff, as `patch` reads it."""
    before, after = (f"{version.name}\tversion {version.number}" for version in (old, new))
    lines = difflib.unified_diff(_LINE.findall(old_text), _LINE.findall(new_text), before, after)
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def published(version: Version) -> Notice:
    return Notice(
        f"file-{_mark(version.name)}-{version.number}-{version.hash[:12]}",
        f"{version} ({size_of(version.size)}, SHA-256 `{version.hash[:12]}`)",
    )


def not_published(name: str, why: str) -> Notice:
    return Notice(f"no-file-{_mark(name)}", f"I could not publish `{name}`: {why}.")


def not_attached(text: str, why: str) -> str:
    return f"{text}\n\nThe file could not be attached ({why}). An operator can fetch it."


def kept(version: Version, *, is_new: bool) -> str:
    return f"Kept {version} ({size_of(version.size)})." if is_new else f"Already kept: {version}."


def not_kept(name: str, why: str) -> str:
    return f"I could not keep `{name}`: {why}."


def keep_report(lines: Sequence[str]) -> Notice:
    nothing = (
        "There is nothing to keep. "
        "Attach files to that message, or write it as a reply to a post that has some."
    )
    return Notice("kept", "\n".join(lines) or nothing)


def kept_for(person: str, version: Version) -> Notice:
    topic = f"kept-{_mark(version.name)}-{version.number}"
    return Notice(topic, f"{kept(version, is_new=True)} `{person}` asked me to.")


def listing(versions: Sequence[tuple[Version, str | None]], post_length: int) -> Notice:
    """Each version comes with its link, and a document's newest comes first."""
    if not versions:
        return Notice("library", "This room's library is empty. `keep` adds a message's files.")
    documents = [list(group) for _, group in groupby(versions, lambda each: each[0].name)]
    if len(text := _listed(documents, _LISTED_VERSIONS)) <= post_length:
        return Notice("library", text)
    whole = _listed(documents, len(versions)).encode()
    text = f"This room's library has {len(documents)} documents. The list is attached."
    return Notice("library", text, file=("library.md", whole))


def _listed(documents: Sequence[Sequence[tuple[Version, str | None]]], most: int) -> str:
    lines = []
    for versions in documents:
        lines.append(f"- `{versions[0][0].name}`")
        for version, link in versions[:most]:
            title = f"version {version.number}"
            lines.append(f"  - {f'[{title}]({link})' if link else title}: {version.facts}")
        if len(versions) > most:
            lines.append(f"  - and {len(versions) - most} earlier")
    return "\n".join(lines)


def _mark(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:8]
