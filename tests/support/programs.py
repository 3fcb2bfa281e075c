"""The vendors' real programs, as the tests install them, driven without the daemon."""

import uuid
from contextlib import asynccontextmanager
from pathlib import Path

import attrs
import trio

from helix_actors.terminal.jail import Jail
from helix_actors.terminal.program import find_program
from helix_actors.terminal.terminal import open_terminal
from helix_actors.terminal.transcript import Transcript
from protocols.text import plain
from protocols.transcript import Progress
from protocols.vendor import Account, Activity, Session, Tools

INSTALLED = Path(__file__).parents[1] / "programs" / "node_modules" / ".bin"
MADE_UP_KEY = "sk-made-up-0123456789abcdefghijklmnopqrstuvwxyz"


def framed(text):
    """A prompt of the shape that Helix sends: plain first and last lines around people's text."""
    marker = uuid.uuid4().hex[:12]
    return f"[helix {marker} begin]\n{plain(text)}\n[helix {marker} end]"


class Rig:
    """One conversation with one program."""

    def __init__(self, vendor, directory, model, **settings):
        self.vendor = vendor
        self.jail = Jail.probe()
        self.profile = directory / "profile"
        self.session = Session(
            **{
                "profile": self.profile,
                "workdir": directory / "work",
                "inbox": directory / "inbox",
                "account": Account(
                    directory=directory / "account",
                    base_url=model.base_url(vendor.name),
                    api_key=MADE_UP_KEY,
                ),
                "provider_id": str(uuid.uuid4()),
                "resume": False,
                "instructions": "You are a colleague in a team chat.",
                "model": None,
                "tools": Tools.ASK,
                **settings,
            }
        )

    def change(self, **settings):
        self.session = attrs.evolve(self.session, **settings)

    def command(self):
        program = find_program(self.vendor, str(INSTALLED / self.vendor.name))
        return self.jail.command(program, self.session, self.vendor.launch(self.session))

    def open_transcript(self):
        provider_id = self.session.provider_id if self.session.resume else None
        return Transcript(self.vendor, self.profile, provider_id)

    @asynccontextmanager
    async def running(self, command=None):
        """Start the program, or resume it if it has taken a prompt. It ends by kill -9."""
        command = command or self.command()
        self.progress = Progress("\0 no prompt yet")
        self._changed = trio.Event()
        with self.open_transcript() as self.transcript:
            self.transcript.seek(None)
            opening = open_terminal(self.vendor, command, self.profile, self._wake)
            async with opening as self.terminal, trio.open_nursery() as nursery:
                nursery.start_soon(self.transcript.follow, self._take)
                yield self
                nursery.cancel_scope.cancel()

    async def submit(self, text):
        assert await self.terminal.wait_for_input_box() is None
        await self.type(self.vendor.spell(framed(text)))

    async def type(self, prompt):
        self.progress = Progress(prompt, self.progress.provider_id)
        await self.terminal.submit(prompt)

    async def until(self, reached):
        """Wait until the current prompt's progress satisfies `reached`."""
        while True:
            changed = self._changed
            if self.terminal.activity is Activity.IDLE:
                self._take(await self.transcript.read(), wake=False)
                self.progress = self.progress.at_rest()
            if reached(self.progress):
                return self.progress
            await changed.wait()

    async def ask(self, text):
        await self.submit(text)
        return (await self.until(lambda progress: progress.outcome)).outcome

    def _take(self, entries, wake=True):
        self.progress = self.progress.after(entries)
        if self.progress.delivered and not self.session.resume:
            self.change(provider_id=self.progress.provider_id, resume=True)
        if wake:
            self._wake()

    def _wake(self, *_):
        self._changed.set()
        self._changed = trio.Event()
