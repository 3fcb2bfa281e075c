"""Handing a post's file to the chat, just before the post is sent."""

from collections.abc import Sequence
from functools import partial

from helix_actors.chat.transfer import persevere
from helix_actors.errors import HelixError, Outage
from helix_actors.library.accession import scratch_file
from helix_actors.services import Services
from helix_actors.store import contents, documents, outbox
from helix_actors.store.outbox import Lane, Parcel
from protocols import library


async def attach(services: Services, lane: Lane, parcel: Parcel) -> tuple[str, Sequence[str]]:
    """The post's text and files. One that the chat will not take holds nothing up.

    Each send has an upload of its own, since a file attaches only once.
    """
    if parcel.file_name is None:
        return parcel.text, ()
    db, chat = services.db, services.chats.of(lane.channel)
    try:
        with scratch_file(services) as file:
            match await db.run(outbox.file_of, parcel.key):
                case bytes(data):
                    file.write(data)
                case version_id:
                    if (version := await db.run(documents.get, version_id)).withdrawn:
                        raise contents.Withdrawn
                    await contents.copy(db, documents.content_of(version), file)
            file.flush()
            upload = partial(chat.upload, lane.seat, lane.channel, parcel.file_name, file)
            return parcel.text, [await persevere(chat, lane.seat, upload)]
    except Outage:
        raise
    except HelixError as error:
        services.journal.record("outbox.unattached", lane.seat, f"{parcel.file_name}: {error}")
        return library.not_attached(parcel.text, str(error)), ()
