"""The vendors' real programs, as the tests install them, driven without the daemon."""

import socket
import uuid
from contextlib import asynccontextmanager
from pathlib import Path

import attrs
import hypercorn.trio
import trio

from helix_actors.errors import HelixError
from helix_actors.machines.machine import Here
from helix_actors.terminal.jail import Jail
from helix_actors.terminal.program import find_program
from helix_actors.terminal.terminal import open_terminal
from helix_actors.terminal.transcript import open_transcript
from helix_actors.tools.server import tool_app
from protocols.requests import Decision
from protocols.text import plain
from protocols.tools import ToolSpec
from protocols.transcript import Progress
from protocols.vendor import Account, Activity, Link, Session, Tools

INSTALLED = Path(__file__).parents[1] / "programs" / "node_modules" / ".bin"
MADE_UP_KEY = "sk-made-up-0123456789abcdefghijklmnopqrstuvwxyz"
HERE = Here(site=None)  # a terminal and a transcript need none


def framed(text):
    """A prompt of the shape that Helix sends: plain first and last lines around people's text."""
    marker = uuid.uuid4().hex[:12]
    return f"[helix {marker} begin]\n{plain(text)}\n[helix {marker} end]"


@asynccontextmanager
async def serving(app):
    """Serve an application on loopback, and give its URL."""
    listener = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    settings = hypercorn.Config()
    settings.bind, settings.errorlog = [f"fd://{listener.detach()}"], None
    settings.graceful_timeout = 0
    async with trio.open_nursery() as nursery:
        await nursery.start(hypercorn.trio.serve, app, settings)
        yield url
        nursery.cancel_scope.cancel()


class Desk:
    """Helix's end of a link: one tool, and people who decide as they are told to."""

    token = "made-up-link-token"
    tools = (
        ToolSpec(
            "echo", "Say it back.", {"type": "object", "properties": {"text": {"type": "string"}}}
        ),
    )

    def __init__(self, vendor):
        self.vendor = vendor
        self.listed = trio.Event()
        self.decision = Decision(True)
        self.requests = []
        self.meanwhile = trio.lowlevel.checkpoint
        """Awaited before each decision, and in each call."""
        self.app = tool_app({self.token: self}.get)

    async def call(self, name, arguments):
        await self.meanwhile()
        if "text" not in arguments:
            raise HelixError("give a text")
        return f"echo: {arguments['text']}"

    async def hook(self, body):
        if (request := self.vendor.request_in(body)) is None:
            return self.vendor.respond(body, None)
        self.requests.append(request)
        await self.meanwhile()
        return self.vendor.respond(body, self.decision)


class Rig:
    """One conversation with one program."""

    def __init__(self, vendor, directory, model, **settings):
        self.vendor = vendor
        self.jail = Jail.probe()
        self._desk = None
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

    @asynccontextmanager
    async def linked(self, patience=3600, tools=Desk.tools):
        """Serve the real tool server, for programs started within the block."""
        self._desk = desk = Desk(self.vendor)
        desk.tools = tools

        async def app(*call):  # a test may swap it
            await desk.app(*call)

        async with serving(app) as url:
            self.change(link=Link(url, desk.token, patience))
            yield desk

    def command(self):
        program = find_program(self.vendor, str(INSTALLED / self.vendor.name))
        return self.jail.command(program, self.session, self.vendor.launch(self.session))

    def open_transcript(self, offset=0):
        provider_id = self.session.provider_id if self.session.resume else None
        return open_transcript(HERE, self.vendor, self.profile, provider_id, offset)

    @asynccontextmanager
    async def running(self, command=None):
        """Start the program, or resume it if it has taken a prompt. It ends by kill -9."""
        command = command or self.command()
        self.progress = Progress("\0 no prompt yet")
        self._changed = trio.Event()
        if self._desk:
            self._desk.listed = trio.Event()
        async with self.open_transcript(None) as self.transcript:
            opening = open_terminal(
                HERE,
                self.vendor,
                command,
                self.profile,
                self._wake,
                tools=self.session.tools,
                listed=self._desk and self._desk.listed,
            )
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
