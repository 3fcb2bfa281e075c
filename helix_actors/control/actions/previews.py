"""Starting, stopping and listing work orders' previews, and letting people in to them."""

from collections.abc import Sequence

import trio

from helix_actors.actors.messages import PREVIEWS
from helix_actors.actors.previews import Running, Start, Stop
from helix_actors.control.actions.group import ActionGroup, Id, Word, acting, in_chat
from helix_actors.control.actions.work import Described, live_order, order_or_here, visible_rooms
from helix_actors.errors import HelixError
from helix_actors.preview.preview import Preview
from helix_actors.store import work
from helix_actors.work import analyzer
from protocols.routing import HELIX


class Previews(ActionGroup):
    prefix = "preview."

    async def start(self, order: Id | None = None) -> Described:
        services, place = self._services, await live_order(self._services, order)
        number, workspace = place.id, place.workspace
        commit = (await self._db.run(work.load, number)).tip
        if not (commit and place.channel):
            raise HelixError(
                f"order {number} has not begun; `helix order watch {number}` follows it"
            )
        chat = services.chats.of(place.channel)
        if not (present := await chat.presence(place.channel, services.config.seats)):
            raise HelixError(f"no seat is in the channel of order {number}; invite one")
        stack = await services.machine(workspace).run(analyzer.analyze, workspace, commit)
        if not stack.run:
            raise HelixError(
                f"order {number} has nothing to run; name a `run` in its `.helix.toml`"
            )
        wanted = Preview(
            order=number,
            workspace=workspace,
            commit=commit,
            stack=stack,
            channel=place.channel,
            seat=HELIX if HELIX in present.members else present.reader,
        )
        preview = await (self._root / PREVIEWS).ask(Start(wanted))
        if preview.commit != commit:
            raise HelixError(
                f"an earlier commit's preview still runs; `helix order preview {number} --stop` it"
            )
        if preview is wanted:
            self._record("preview.started", f"order {number}", f"{commit}, by {acting.get()}")
        return _described(preview)

    async def stop(self, order: Id | None = None) -> Described:
        number = (await order_or_here(self._services, order)).id
        for preview in await self._running():
            if preview.order == number:
                await (self._root / PREVIEWS).ask(Stop(preview, f"{acting.get()} stopped it"))
                return {"order": number}
        raise HelixError(f"order {number} has no preview; `helix order previews` shows them")

    async def list(self) -> Sequence[Described]:
        rooms = await visible_rooms(self._services)
        return [
            _described(preview)
            for preview in await self._running()
            if (await self._db.run(work.place, preview.order)).is_known_in(rooms)
        ]

    async def login(self, code: Word) -> Described:
        asker, running = in_chat.get(), await self._running()
        preview = asker and next((p for p in running if p.channel == asker.channel_id), None)
        if not (asker and preview):
            raise HelixError("write this in the channel of an order whose preview is running")
        chat, person = self._services.chats.of(preview.channel), asker.author
        if not await chat.has_member(preview.seat, preview.channel, person.id):
            raise HelixError("the preview is for this channel's members; join it first")
        if not preview.guests.admit(code, person):
            raise HelixError("that is no code of this preview; copy the one that its link shows")
        self._record("preview.login", f"order {preview.order}", person.name)
        return {"order": preview.order}

    async def _running(self) -> Sequence[Preview]:
        return await (self._root / PREVIEWS).ask(Running())


def _described(preview: Preview) -> Described:
    left = preview.deadline and max(round(preview.deadline - trio.current_time()), 0)
    return {
        "order": preview.order,
        "commit": preview.commit,
        "link": preview.origin,
        "state": "running" if preview.app else "starting",
        "seconds_left": left,
    }
