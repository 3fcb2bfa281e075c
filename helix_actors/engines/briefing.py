"""Gathers what one prompt needs: its marker, its files and the posts that it brings."""

import secrets
import tempfile
from functools import partial
from io import BytesIO
from pathlib import Path

from attrs import evolve

from helix_actors.chat.interface import Chat, ChatRefused
from helix_actors.chat.transfer import persevere
from helix_actors.machines import folders
from helix_actors.services import Services
from helix_actors.store.conversations import Turn, Unseen
from protocols.chat import Attachment
from protocols.prompt import Brief
from protocols.vendor import Vendor


def brief_for(services: Services, turn: Turn, unseen: Unseen) -> Brief:
    conversation = turn.conversation
    return Brief(
        marker=secrets.token_hex(6),
        seat=conversation.seat,
        role=services.config.seats[conversation.seat].role,
        channel=conversation.channel,
        message=turn.message,
        unseen=list(unseen.posts.values()),
        unseen_count=unseen.count,
        approach=turn.approach,
        last_was_dropped=turn.last_was_dropped,
    )


async def with_files(
    services: Services, turn: Turn, brief: Brief, vendor: Vendor | None = None
) -> Brief:
    """Put the message's files in the inbox, and the message itself if typing would change it."""
    conversation, message = turn.conversation, turn.message
    machine, berth = services.machine(conversation.workspace), conversation.berth
    await machine.run(folders.empty_inbox, berth)
    chat = services.chats.of(message.channel_id)
    files: list[Path] = []
    missing: list[str] = []
    for number, file in enumerate(message.files, start=1):
        with tempfile.TemporaryFile(dir=services.home.state) as copy:
            if await _fetch(chat, conversation.seat, file, Path(f"/proc/self/fd/{copy.fileno()}")):
                files.append(await folders.deliver(machine, berth, str(number), file.name, copy))
            else:
                missing.append(file.name)
    exact_copy = None
    if vendor and vendor.distorts(message.text):
        text = BytesIO(message.text.encode())
        exact_copy = await folders.deliver(machine, berth, "0", "message.txt", text)
    return evolve(brief, files=files, missing_files=missing, exact_copy=exact_copy)


async def _fetch(chat: Chat, seat: str, file: Attachment, path: Path) -> bool:
    """An outage is raised, and waited out. One bad file must not hold up the mailbox."""
    try:
        await persevere(chat, seat, partial(chat.download, seat, file, path))
    except ChatRefused:
        return False
    return True
