"""Publishing a document."""

import os
from io import BytesIO
from typing import BinaryIO

from pydantic import Field

from helix_actors.actors.messages import OUTBOX, Flush
from helix_actors.errors import HelixError
from helix_actors.library.accession import LARGEST, TooLarge, take_in
from helix_actors.store import documents, outbox
from helix_actors.store.contents import Content
from helix_actors.tools.tool import Context, Tool
from protocols import library


class Publish(Tool):
    """Post a file in the chat, and keep it in the library. The same name makes the next version."""

    name = "publish"
    path: str = Field(description="A file in your working directory, or with content, a name.")
    content: str | None = Field(None, description="The text, if there is no such file.")

    async def run(self, context: Context) -> str:
        services, turn, seat = context.services, context.turn, context.turn.conversation.seat
        name = library.document_name(services.credentials.redact(self.path))
        try:
            with self._open(context) as file:
                content = await _take_in(context, file)
        except TooLarge as error:
            notice = library.not_published(name, str(error))
            await services.db.run(outbox.add_notice_for, turn.id, notice)
            (context.root / OUTBOX).tell(Flush())
            raise HelixError(f"`{name}` was not published: {error}; make it smaller") from None
        except HelixError as error:
            raise HelixError(f"`{name}` was not published: {error}") from None
        entry = documents.Entry(name=name, content=content, author=seat, turn_id=turn.id)
        try:
            version, is_new = await services.db.run(documents.publish, entry)
        finally:
            (context.root / OUTBOX).tell(Flush())
        if not is_new:
            return f"You have published this already, in this turn: {version}."
        services.journal.record("document.published", seat, str(version), turn.id)
        return f"Published {version} ({version.facts}). It is attached in the chat."

    def _open(self, context: Context) -> BinaryIO:
        if self.content is None:
            return context.folder.open(self.path, in_inbox=False)
        return BytesIO(self.content.encode(errors="replace"))


async def _take_in(context: Context, file: BinaryIO) -> Content:
    conversation = context.turn.conversation
    chat, size = context.services.chats.of(conversation.channel.id), file.seek(0, os.SEEK_END)
    if size > chat.file_bytes:
        await chat.check(conversation.seat)  # the limit may have been raised
    if size > (limit := min(chat.file_bytes, LARGEST)):
        raise TooLarge(limit)
    file.seek(0)
    return await take_in(context.services, file, limit)
