"""The contenders, all on one chat server, and how a person times them."""

import time
from contextlib import ExitStack, contextmanager, suppress

from bench.peers.hermes import open_gateway
from bench.stage import helper_process, round_trip, stage
from protocols.vendors import VENDORS
from tests.support.mattermost.client import unique

SEATS = "local", *VENDORS
CONTENDERS = "hermes", *SEATS
TEXT = "what do you think of this plan?"
PAUSE = 0.15
"""After each sample, for what a contender does once it has answered."""


class Daemon:
    """Helix as it ships, without the tests' hooks, and with the ways of Hermes's gateway."""

    def __init__(self, helix):
        self._helix, self.stop = helix, helix.stop

    @property
    def process(self):
        return self._helix.process

    def up(self):
        self._helix.up(module="helix_actors")


class Contender:
    """A bot in a room of its own."""

    def __init__(self, team, name, username, daemon=None):
        self.team, self.name, self.username, self.daemon = team, name, username, daemon
        self.mention = f"@{username} {{}} {TEXT}"
        self.change_room()

    def change_room(self):
        self.room = self.team.room(self.username)

    def turn(self, socket, root=None):
        took = round_trip(self.team, socket, self.room, self.mention, root=root)
        pause(socket)
        return took


def pause(socket, seconds=PAUSE):
    """Read the socket meanwhile, so that the next sample has no backlog to go through."""
    deadline = time.monotonic() + seconds
    with suppress(TimeoutError):
        while (left := deadline - time.monotonic()) > 0:
            socket.next(left)


class Field:
    def __init__(self, team, contenders, crew):
        self.team, self.crew, self.helix = team, crew, Daemon(team.helix)
        self._contenders = contenders
        self._echo_bot = team.site.bot()

    def among(self, *names):
        """Those of these contenders that take part in this run."""
        return [each for each in self._contenders if each.name in names]

    @contextmanager
    def echo(self):
        """Started for each row, since a server closes its connection when that is idle."""
        with helper_process("bench.echo", self.team.site.url, self._echo_bot.token):
            yield Contender(self.team, "echo", self._echo_bot.name)

    @contextmanager
    def listening(self):
        self.team.model.requests.clear()
        with self.team.alice.events() as socket:
            socket.expect("hello")
            yield socket


@contextmanager
def open_field(names):
    # A real server keeps its bots, and an old one would bring its rooms from earlier runs.
    usernames = {name: unique(name) for name in SEATS if name in names}
    crew = [unique("crew") for _ in range(2)]
    seats = {username: {"account": name} for name, username in usernames.items()}
    seats |= {seat: {"account": "local", "tools": "auto", "model": seat} for seat in crew}
    with ExitStack() as stack:
        team = stack.enter_context(stage(seats=seats))
        contenders = [Contender(team, *each, Daemon(team.helix)) for each in usernames.items()]
        if "hermes" in names:
            bot = team.site.bot()
            gateway = stack.enter_context(open_gateway(team, bot))
            contenders.insert(0, Contender(team, "hermes", bot.name, gateway))
        yield Field(team, contenders, crew)
