"""Listing, reading and comparing the library's documents."""

from itertools import groupby
from typing import Annotated

from pydantic import Field

from helix_actors.errors import HelixError
from helix_actors.library import catalog
from helix_actors.library.accession import scratch_file
from helix_actors.machines import folders
from helix_actors.store import contents, documents, search
from helix_actors.tools.scope import visible_channels
from helix_actors.tools.tool import Context, Tool
from protocols import findings
from protocols.library import Version, document_name
from protocols.prompt import quoted
from protocols.text import quote

_LISTED = 40
_DIFF_CHARACTERS = 16_000

_Page = Annotated[int, Field(ge=1, lt=2**31)]


class ListLibrary(Tool):
    """List the library's documents, or the versions of one."""

    name = "list_library"
    document: str | None = None
    page: _Page = 1

    async def run(self, context: Context) -> str:
        found = await context.services.db.run(documents.in_rooms, await visible_channels(context))
        versions = [version for version in found if not version.withdrawn]
        if self.document:
            versions = [v for v in versions if v.name == document_name(self.document)]
        else:
            versions = [next(each) for _, each in groupby(versions, lambda v: (v.channel, v.name))]
        versions.sort(key=lambda version: version.channel.id != context.turn.message.channel_id)
        end = self.page * _LISTED
        lines = [
            findings.version_entry(version, catalog.link_to(context.services, version))
            for version in versions[end - _LISTED : end]
        ]
        more = [f"There are more on page {self.page + 1}."] * (len(versions) > end)
        return "\n".join([*lines, *more]) or "No document was found."


class _AboutDocument(Tool):
    document: str
    room: str | None = None

    async def _versions(self, context: Context) -> list[Version]:
        db, channel_ids = context.services.db, await visible_channels(context)
        if self.room:
            rooms = (await db.run(search.scope_of, channel_ids)).values()
            channel_ids = [room.id for room in rooms if room.name == self.room.lstrip("#~")]
        own = context.turn.message.channel_id
        return await catalog.versions_of(db, channel_ids, self.document, own)


class ReadLibrary(_AboutDocument):
    """Read a page of a library document, by default its newest version."""

    name = "read_library"
    version: int | None = None
    page: _Page = 1

    async def run(self, context: Context) -> str:
        version = catalog.pick(await self._versions(context), self.version)
        link = catalog.link_to(context.services, version)
        pages = documents.content_of(version).pages
        if not version.is_text:
            entry = f"{findings.version_entry(version, link)}\nIt is not text."
        elif self.page > pages:
            raise HelixError(f"{version}, ends with page {pages}")
        else:
            text = await context.services.db.run(contents.page, version.hash, self.page - 1)
            entry = findings.page_entry(version, link, self.page, pages, text)
        return findings.report([entry], await _lend(context, version))


class CompareVersions(_AboutDocument):
    """Show what changed between two versions of a document, by default the last two."""

    name = "compare_versions"
    old: int | None = None
    new: int | None = None

    async def run(self, context: Context) -> str:
        old, new = catalog.pair(await self._versions(context), self.old, self.new)
        if not (diff := await catalog.difference(context.services.db, old, new)):
            return f"Versions {old.number} and {new.number} are the same."
        cut = "The rest is left out. Read the two versions for it." * (len(diff) > _DIFF_CHARACTERS)
        return findings.report([quote(diff[:_DIFF_CHARACTERS])], cut)


async def _lend(context: Context, version: Version) -> str:
    """Put a copy in the inbox, which is emptied when the turn ends."""
    place = context.turn.conversation.berth, f"library-{version.id}", version.name
    try:
        if not (path := await context.machine.run(folders.find_in_inbox, *place)):
            with scratch_file(context.services) as copy:
                await contents.copy(context.services.db, documents.content_of(version), copy)
                path = await folders.deliver(context.machine, *place, copy)
    except HelixError as error:
        return f"{error}."
    return f"Until this turn ends, the whole file is at {quoted(path)}."
