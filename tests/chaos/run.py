"""One run: the stage, and the loop that interleaves mentions with faults."""

import random
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from tests.chaos.aim import Aim
from tests.chaos.checker import Evidence
from tests.chaos.faults import WEIGHTS
from tests.chaos.model import Script
from tests.chaos.people import NAMES, People
from tests.chaos.service import Service
from tests.chaos.transcripts import Transcripts
from tests.support.helix import VENDORS, Helix
from tests.support.mattermost import Site, StandIn
from tests.support.model.server import ModelServer

BACKLOG = 12
PATIENCE_SECONDS = 90
LIMITS = {"terminals": 11, "progress_seconds": 1}
"""Three of the terminals are a council's. Progress posts come early, so that faults meet them."""


class Stalled(Exception):
    """Messages wait, nothing new is going wrong, and no answer comes."""


@dataclass(frozen=True)
class Strike:
    kind: str
    target: str | None
    at: float
    backlog: int


class Run:
    def __init__(self, helix, server, people, seed, env):
        self.helix, self.server, self.people = helix, server, people
        self.script = helix.model.script
        self.random = random.Random(f"faults {seed}")
        self.service = Service(helix, env)
        self.transcripts = Transcripts(helix.home.conversations)
        self.strikes, self.misses = [], []
        self._seed, self._marked = seed, None
        self._pending_lifetime = server.pending_lifetime

    def play(self, faults, mentions, progress):
        """The seed fixes the faults' kinds and places. Timing decides what exactly they hit."""
        plan = random.Random(f"plan {self._seed}")
        kinds = list(WEIGHTS)[:faults]  # each kind at least once
        kinds += plan.choices(list(WEIGHTS), WEIGHTS.values(), k=faults - len(kinds))
        plan.shuffle(kinds)
        places = sorted(plan.randint(0, mentions) for _ in kinds)
        for fault, place in zip(kinds, places, strict=True):
            self._ask_until(place)
            self.inflict(fault)
            progress(self)
        self._ask_until(mentions)

    def inflict(self, fault):
        """Try until it strikes something."""
        while True:
            self.server.pending_lifetime, self._marked = self._pending_lifetime, None
            self.keep_busy()
            target = fault(self)
            self.mark()
            strike = Strike(fault.__name__, target, *self._marked)
            (self.strikes if target else self.misses).append(strike)
            if target:
                return
            self.wait(lambda: False, 0.2)

    def mark(self):
        """Note the time of the fault in hand, and the transcripts as they stand."""
        if not self._marked:
            self._marked = time.time(), self.people.backlog
            self.transcripts.record()

    def aim(self):
        return Aim(self)

    def pick(self, choices):
        return self.random.choice(choices) if choices else None

    def keep_busy(self):
        self.people.listen()
        while self.people.backlog < 2:
            self.people.mention()

    def wait(self, condition, seconds=float("inf"), *, busy=False):
        deadline = time.monotonic() + seconds
        while True:
            self.service.tend()
            self.people.listen()
            self.helix.model.requests.clear()  # each holds a whole history
            if condition():
                return True
            if time.monotonic() > deadline:
                return None
            if time.monotonic() > self.people.heard_at + PATIENCE_SECONDS:
                raise Stalled(f"no answer for {PATIENCE_SECONDS} s")
            if busy:
                self.keep_busy()
            time.sleep(0.01)

    def settle(self):
        people = self.people
        self.wait(lambda: not (people.backlog or people.chair.room) and self.service.is_quiet())
        self.service.find_leaks()

    def stop(self):
        self.helix.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.helix.process.wait(60)
        self.service.close()

    def evidence(self):
        self.people.listen()
        self.transcripts.record()
        return Evidence(
            seats=VENDORS,
            posts=self.people.read_chat(),
            direct=self.people.direct,
            withdrawn=self.people.withdrawn,
            attempts=self.script.attempts,
            ends=self.transcripts.ends,
            orphans=self.service.orphans,
            agreements=self.script.councillors.agreements,
        )

    def _ask_until(self, count):
        while self.people.asked < count:
            self.wait(lambda: self.people.backlog < BACKLOG)
            self.people.mention()


@contextmanager
def open_run(directory, seed, env):
    with ExitStack() as stack:
        server = stack.enter_context(StandIn())
        site = stack.enter_context(Site(server.url, server.admin_token))
        model = stack.enter_context(ModelServer(Script()))
        seats = {vendor: {"account": vendor, "tools": "auto"} for vendor in VENDORS}
        helix = Helix(directory, site, model, seats, limits=LIMITS)
        helix.config["mattermost"]["operators"] = [NAMES[0]]
        helix.save()
        run = Run(helix, server, People(server, site, model.script, seed), seed, env)
        stack.callback(run.service.close)
        helix.init(run.people.home)
        helix.up(**env)
        yield run
