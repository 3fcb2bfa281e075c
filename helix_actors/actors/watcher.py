"""Follows a conversation's transcript, and tells its parent how the current prompt is faring."""

from attrs import define, frozen

from helix_actors.engines.launcher import Start
from helix_actors.terminal.transcript import open_transcript
from protocols.transcript import Entry, Progress
from supervisors import Actor, Request


@define(eq=False)
class Expect(Request[int]):
    """Follow this prompt from now on. The reply is the offset beyond which it will be found."""

    prompt: str


@frozen
class AtRest:
    """The program is idle, so what it has written is all that it has to say."""


class Watcher(Actor):
    def __init__(self, start: Start) -> None:
        self._place = start.machine, start.vendor, start.stage.profile, start.stage.provider_id
        self._progress = Progress("", start.stage.provider_id)

    def start(self) -> None:
        self.spawn(self._follow)

    def receive(self, message: object) -> None:
        match message:
            case Expect(prompt):
                self._progress = Progress(prompt, self._progress.provider_id)
                message.reply(self._transcript.offset)
            case AtRest():
                self.coalesce(self._conclude)
            case _:
                super().receive(message)

    async def _follow(self) -> None:
        async with open_transcript(*self._place) as self._transcript:
            self.ready()
            await self._transcript.follow(self._take)

    async def _conclude(self) -> None:
        prompt = self._progress.prompt
        if entries := await self._transcript.read():
            self._take(entries)
        if prompt is self._progress.prompt and (concluded := self._progress.at_rest()).outcome:
            self._report(concluded)

    def _take(self, entries: list[Entry]) -> None:
        self._report(self._progress.after(entries))

    def _report(self, progress: Progress) -> None:
        self._progress = progress
        self.parent.tell(progress)
