"""A post's files: which are in the library, with their versions, and adding one to it."""

import trio
from attrs import evolve
from starlette.requests import Request
from starlette.routing import Route

from helix_actors.actors.messages import OUTBOX, ROOMS, CatchUp, Flush
from helix_actors.actors.rooms import caught_up
from helix_actors.chat.builtin.model import Forbidden, NotFound
from helix_actors.errors import HelixError
from helix_actors.library.accession import fetch_entry
from helix_actors.plugin.gate import Member, PluginGate
from helix_actors.services import Services
from helix_actors.store import documents, keeps, seating
from helix_actors.store.keeps import Carrier
from protocols.chat import Attachment, Post
from protocols.plugin import version_of
from protocols.routing import speaker_among
from supervisors import Ref

_CAPTURE_SECONDS = 10


class Files:
    def __init__(self, services: Services, root: Ref) -> None:
        self._services, self._root, self._db = services, root, services.db

    def routes(self, gate: PluginGate) -> list[Route]:
        return [
            gate.route("GET", "posts/{id}/files", self._list),
            gate.route("POST", "posts/{id}/files/{file}/keep", self._keep),
        ]

    async def _list(self, member: Member, request: Request) -> object:
        return await self._describe((await self._carrier(member, request.path_params["id"])).post)

    async def _keep(self, member: Member, request: Request) -> object:
        services, found = self._services, await self._carrier(member, request.path_params["id"])
        post, wanted = found.post, request.path_params["file"]
        if (file := next((each for each in post.files if each.id == wanted), None)) is None:
            raise NotFound("the post has no such file")
        as_if_asked = evolve(post, author=member.session.user.decode())
        if not (seats := [seat for seat in found.seats if services.may_ask(seat, as_if_asked)]):
            raise Forbidden("no seat in this channel takes messages from you")
        if not await self._document(post, file):
            entry = await fetch_entry(services, seat := speaker_among(seats), post, file)
            if isinstance(entry, str):
                raise HelixError(entry)
            await self._db.run(keeps.keep_one, found.id, seat, entry, member.name)
            (self._root / OUTBOX).tell(Flush())
        return await self._describe(post)

    async def _carrier(self, member: Member, post_id: str) -> Carrier:
        found = await self._db.run(keeps.carrier, post_id)
        channel = found.post.channel_id if found else await member.session.channel_of(post_id)
        if channel and await member.can_read(channel):
            if not found and channel in await self._db.run(seating.counts, [channel]):
                with trio.move_on_after(_CAPTURE_SECONDS):  # the browser heard of it first
                    (self._root / ROOMS / channel).tell(CatchUp())
                    await caught_up(self._root, channel)
                found = await self._db.run(keeps.carrier, post_id)
            if found and found.seats:
                return found
        raise NotFound("that post is in no channel that you share with a seat")

    async def _describe(self, post: Post) -> object:
        return [
            {"id": file.id, "name": file.name, "document": await self._document(post, file)}
            for file in post.files
        ]

    async def _document(self, post: Post, file: Attachment) -> object:
        carried = await self._db.run(documents.carried_by, post.id)
        if (version := version_of(file, post, carried)) is None:
            return None
        versions = [
            {key: getattr(each, key) for key in ("number", "author", "created_at", "size")}
            | {"post": each.source, "removed": each.withdrawn}
            for each in await self._db.run(documents.in_rooms, [post.channel_id], version.name)
        ]
        return {"name": version.name, "version": version.number, "versions": versions}
