"""The model's script: it logs each prompt, answers it, and can hold one for a fault to aim at."""

import queue
import re
import time
from dataclasses import dataclass, field

from tests.chaos.checker import Attempt
from tests.chaos.councils import Councillors
from tests.support.model.script import Run, Say
from tests.support.talk import message_in, tag_in

_LONGEST_HOLD = 30


@dataclass
class Held:
    seat: str
    tag: str
    orders: queue.SimpleQueue = field(default_factory=queue.SimpleQueue)

    def release(self, command=None):
        """Let the model answer, or first run a command."""
        self.orders.put(command)


class Script:
    def __init__(self):
        self.attempts = []
        self.councillors = Councillors()
        self.plans = {}
        """By tag: seconds to think, and whether to call a tool."""
        self._markers = set()
        self._traps = []

    def hold_next(self):
        """A queue that will get the next new prompt."""
        self._traps = [trap := queue.SimpleQueue()]
        return trap

    def __call__(self, request):
        if "council_agree" in message_in(request.prompt):
            return self.councillors(request)
        seat, tag = request.vendor, tag_in(message_in(request.prompt))
        answer = Say(f"answer to {tag} from {seat}")
        marker = re.findall(r"^\[helix (\w+) answer\]", request.prompt, re.M)[-1]
        if marker in self._markers:
            return answer
        self._markers.add(marker)
        notes = re.findall(rf"^\[helix {marker} note\] (.*)", request.prompt, re.M)
        self.attempts.append(Attempt(seat, tag, "\n".join(notes), time.time()))
        try:
            trap = self._traps.pop()
        except IndexError:
            seconds, tool = self.plans[tag]
            time.sleep(seconds)
            return Run("echo working") if tool else answer
        trap.put(held := Held(seat, tag))
        try:
            command = held.orders.get(timeout=_LONGEST_HOLD)
        except queue.Empty:
            command = None
        return Run(command) if command else answer
