"""An actor for each preview. None is restarted: its channel is told how it ended."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

import trio
from attrs import define

from helix_actors.actors.messages import OUTBOX, PATIENT, Flush
from helix_actors.control.listener import bind
from helix_actors.errors import HelixError, Outage, root_cause
from helix_actors.preview import app, reception
from helix_actors.preview.preview import Preview
from helix_actors.services import Services
from helix_actors.store import previews as store
from helix_actors.work import record
from protocols.preview import words
from protocols.preview.origins import origin_of
from supervisors import Actor, Child, ChildExited, Request, Restart, Supervisor

_USUAL_PORT = 7412
_ROLL_CALL_SECONDS = 2
_SECONDS_TO_LISTEN = 120


@define(eq=False)
class Start(Request[Preview]):
    """The reply is the order's earlier one, if that still runs."""

    preview: Preview


@define(eq=False)
class Stop(Request[None]):
    """The reply comes once nothing of it runs."""

    preview: Preview
    why: str


class Running(Request[Sequence[Preview]]):
    pass


class Previews(Supervisor):
    def __init__(self, services: Services) -> None:
        super().__init__(PATIENT)
        self._services = services
        self._previews: dict[str, Preview] = {}
        """By its order's number, which names its actor."""
        self._reasons: dict[str, str] = {}
        self._base = ""

    def start(self) -> None:
        super().start()
        self.spawn(self._bury_the_last_life)

    def receive(self, message: object) -> None:
        match message:
            case Start(preview):
                try:
                    message.reply(self._previews.get(str(preview.order)) or self._show(preview))
                except HelixError as refusal:
                    message.refuse(refusal)
            case Stop(preview, why):
                if self._previews.get(name := str(preview.order)) is preview:
                    self._reasons.setdefault(name, why)
                    self.remove_child(name)
                self.spawn(_reply_when_over, message)
            case Running():
                message.reply(list(self._previews.values()))
            case ChildExited(name, ending):
                super().receive(message)
                reason = self._reasons.pop(name, words.RESTARTED)
                self.spawn(self._bury, self._previews.pop(name), reason, ending.error)
            case _:
                super().receive(message)

    def _show(self, preview: Preview) -> Preview:
        if len(self._previews) >= (most := self._services.config.limits.previews):
            raise HelixError(
                f"as many previews run as `previews` under [limits] allows ({most}); stop one"
            )
        self._base = self._base or self._listen()
        preview.origin = origin_of(preview.key, self._base)
        self._previews[name := str(preview.order)] = preview
        self.start_child(Child(name, partial(Showing, self._services, preview), Restart.TEMPORARY))
        return preview

    def _listen(self) -> str:
        """No port is open before the first preview."""
        settings = self._services.config.preview
        ports = [_USUAL_PORT, 0] if settings.port is None else [settings.port]
        bound = trio.socket.from_stdlib_socket(bind(settings.host, ports, "preview"))
        receive = partial(reception.receive, self._previews.values())
        self.spawn(trio.serve_listeners, receive, [trio.SocketListener(bound)])
        return settings.url or f"http://localhost:{bound.getsockname()[1]}"

    async def _bury(self, preview: Preview, reason: str, error: BaseException | None) -> None:
        for person in preview.guests.people:
            preview.show_out(person)
        if error:
            is_known = isinstance(error := root_cause(error), HelixError)
            reason = str(error) if is_known else "Helix itself failed; see `helix events`"
        await self._tell_end(preview.key, reason, has_failed=bool(error))
        preview.over.set()

    async def _bury_the_last_life(self) -> None:
        for key in await self._services.db.run(store.keys):
            if all(key != preview.key for preview in self._previews.values()):
                await self._tell_end(key, words.RESTARTED)

    async def _tell_end(self, key: str, why: str, *, has_failed: bool = False) -> None:
        notice = words.ended(key, record.clean(self._services, why), has_failed=has_failed)
        await self._services.db.run(store.end, key, notice)
        (self.root / OUTBOX).tell(Flush())


async def _reply_when_over(stop: Stop) -> None:
    await stop.preview.over.wait()
    stop.reply(None)


class Showing(Actor):
    def __init__(self, services: Services, preview: Preview) -> None:
        self._services, self._preview = services, preview

    def start(self) -> None:
        self.ready()
        self.spawn(self._run)
        self.spawn(self._call_the_roll)

    def details(self) -> Mapping[str, object]:
        return {"commit": self._preview.commit[:12]}

    async def _run(self) -> None:
        services, preview = self._services, self._preview
        await services.db.run(store.begin, preview.key, preview.order)
        minutes, machine = (
            services.config.limits.preview_minutes,
            services.machine(preview.workspace),
        )
        what = preview.workspace, preview.commit, preview.stack
        async with machine.open(app.run, *what, _SECONDS_TO_LISTEN) as preview.app:
            preview.deadline = trio.current_time() + minutes * 60
            installed = await preview.app.installed()
            notice = words.running(preview.key, preview.commit, preview.origin, minutes, installed)
            await record.say(services, self.root, preview.order, notice)
            with trio.move_on_at(preview.deadline):
                await preview.app.watch()
        self.parent.tell(Stop(preview, f"its {minutes:g} minutes are up"))

    async def _call_the_roll(self) -> None:
        preview = self._preview
        while True:
            await trio.sleep(_ROLL_CALL_SECONDS)
            chat = self._services.chats.of(preview.channel)
            for person in preview.guests.people:
                with suppress(Outage):
                    if not await chat.has_member(preview.seat, preview.channel, person.id):
                        preview.show_out(person)
