"""Publishing a document."""

from io import BytesIO

from pydantic import Field

from helix_actors.actors.messages import OUTBOX, Flush
from helix_actors.errors import HelixError
from helix_actors.library.accession import LARGEST, TooLarge, scratch_file, take_in
from helix_actors.machines import folders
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
            content = await self._take_in(context)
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

    async def _take_in(self, context: Context) -> Content:
        if self.content is not None:
            data = self.content.encode(errors="replace")
            return await take_in(context.services, BytesIO(data), await _limit(context, len(data)))
        berth = context.turn.conversation.berth
        with scratch_file(context.services) as copy:
            async with context.machine.open(folders.open_named, berth, self.path, False) as file:
                limit = await _limit(context, await file.size())
                while copy.tell() <= limit and (part := await file.read(copy.tell(), folders.PART)):
                    copy.write(part)
            copy.seek(0)
            return await take_in(context.services, copy, limit)


async def _limit(context: Context, size: int) -> int:
    conversation = context.turn.conversation
    chat = context.services.chats.of(conversation.channel.id)
    if size > chat.file_bytes:
        await chat.check(conversation.seat)  # the limit may have been raised
    if size > (limit := min(chat.file_bytes, LARGEST)):
        raise TooLarge(limit)
    return limit
