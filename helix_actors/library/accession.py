"""Taking a file in: one private copy is measured, checked and stored, so none can be swapped."""

import codecs
import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

import trio

from helix_actors.backup.masking import Mask
from helix_actors.chat.transfer import persevere
from helix_actors.errors import HelixError, Outage
from helix_actors.services import Services
from helix_actors.store import contents
from helix_actors.store.contents import Content
from helix_actors.store.documents import Entry
from protocols.chat import Attachment, Post
from protocols.library import document_name, not_kept, size_of

LARGEST = 256 * 2**20
"""Whatever a chat server allows."""


class TooLarge(HelixError):
    def __init__(self, limit: int) -> None:
        whose = "the library" if limit == LARGEST else "the chat server"
        super().__init__(f"it is larger than the {size_of(limit)} that {whose} allows for a file")


@contextmanager
def scratch_file(services: Services) -> Iterator[BinaryIO]:
    """It has no name, so no crash leaves it behind, and it is not in /tmp, which may be memory."""
    try:
        with tempfile.TemporaryFile(dir=services.home.state) as file:
            yield file
    except OSError as error:
        raise HelixError(f"Helix could not make a copy of it ({error.strerror})") from None


async def take_in(services: Services, source: BinaryIO, limit: int) -> Content:
    """Store what is left to read of a file. Nothing is stored of one that holds a credential."""
    mask = Mask(services.all_credentials())
    with scratch_file(services) as copy:
        content = await trio.to_thread.run_sync(_examine, source, copy, min(limit, LARGEST), mask)
        await contents.save(services.db, content, copy)
    return content


async def fetch_entry(services: Services, seat: str, post: Post, file: Attachment) -> Entry | str:
    """An attachment's entry, or why it has none."""
    chat, name = services.chats.of(post.channel_id), document_name(file.name)
    try:
        with scratch_file(services) as copy:
            place = Path(f"/proc/self/fd/{copy.fileno()}")
            await persevere(chat, seat, partial(chat.download, seat, file, place))
            content = await take_in(services, copy, LARGEST)
    except Outage:
        raise
    except HelixError as error:
        return not_kept(name, str(error).rstrip("."))
    return Entry(name=name, content=content, author=post.author.name, source=post.id, file=file.id)


def _examine(source: BinaryIO, copy: BinaryIO, limit: int, mask: Mask) -> Content:
    digest, decoder = hashlib.sha256(), codecs.getincrementaldecoder("utf-8")()
    is_text, edge = True, b""
    while part := source.read(contents.PART):
        trio.from_thread.check_cancelled()
        if copy.tell() + len(part) > limit:
            raise TooLarge(limit)
        if mask(window := edge + part) != window:
            raise HelixError("it holds one of Helix's credentials")
        edge = window[max(len(window) - mask.reach, 0) :]
        is_text = is_text and _goes_on_as_text(decoder, part)
        digest.update(part)
        copy.write(part)
    return Content(digest.hexdigest(), copy.tell(), is_text and not decoder.getstate()[0])


def _goes_on_as_text(decoder: codecs.IncrementalDecoder, part: bytes) -> bool:
    try:
        return "\0" not in decoder.decode(part)
    except UnicodeDecodeError:
        return False
