"""Councils among the mentions, one at a time: an operator's side, and the models'."""

import re
import time

from tests.chaos.council_checker import DOCUMENT, REFUSAL, Agreement
from tests.support.council import View, critic, drafter, laggard
from tests.support.helix import VENDORS
from tests.support.model.script import Say, Use

_HOLDOUT_EVERY = 3


class Chair:
    """Opens each, comments once it is challenged, and waits for its document."""

    def __init__(self, operator):
        self._operator = operator
        self.threads = set()
        self.room = None
        """Where one is sitting."""

    def convene(self, room):
        names = " ".join(f"@{seat}" for seat in VENDORS)
        question = f"@claude council {names} Decide case {len(self.threads) + 1}."
        self._opening = self._operator.post(room, question)
        self.threads.add(self._opening["id"])
        self.room, self._challenged, self._commented = room, False, False

    def hear(self, post):
        if self.room and post["root_id"] == self._opening["id"]:
            self._challenged |= post["message"].startswith("**Challenge")
            if DOCUMENT.match(post["message"]) or post["message"].startswith(REFUSAL):
                self.room = None

    def join_in(self):
        if self.room and self._challenged and not self._commented:
            self._commented = True
            self._operator.post(self.room, _comment(len(self.threads)), self._opening)


class Councillors:
    """They take each other's parts by turns. Now and then one never agrees."""

    def __init__(self):
        self.agreements = []

    def __call__(self, request):
        view = View.of(request)
        case = int(re.findall(r"The question, from \w+:\n> Decide case (\d+)", view.text)[-1])
        cast = [drafter, critic, laggard if case % _HOLDOUT_EVERY else lambda _: Say("Not sure.")]
        action = cast[(VENDORS.index(view.seat) + case) % len(cast)](view)
        if isinstance(action, Use) and action.name == "council_agree":
            to, knows = action.arguments, _comment(case) in str(request.body)
            self.agreements.append(
                Agreement(case, view.seat, to["version"], to["hash"], knows, time.time())
            )
        return action


def _comment(case):
    return f"Mind the backups of case {case}."
