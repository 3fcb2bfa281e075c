"""Scripted seats for work orders. Each reads only what Helix has told it, as a model would.

A request is steps with `;` between them. The Engineer does `write NAME` by writing that file, and
any other step as `crew.commands` has it. The Reviewer holds a change that adds a TODO.
"""

import json
import re
import shlex
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from types import SimpleNamespace

from helix_actors.errors import HelixError
from tests.support.council import revive
from tests.support.helix import eventually
from tests.support.model.script import Run, Say, Use
from tests.support.repositories import git, repository
from tests.support.talk import message_in

FIX_TESTS = "Make the build and the tests pass"
FIX_HOLD = "Put right what the Reviewer holds it for"
APPROACH = "Keep it in one module."
PYTHON = {
    "pyproject.toml": '[project]\nname = "till"\nversion = "1"\n',
    ".gitignore": "__pycache__\n",
    "till.py": "def total(prices):\n    return sum(prices)\n",
    "tests/__init__.py": "",
    "tests/test_till.py": "import unittest\n\nfrom till import total\n\n\n"
    "class Till(unittest.TestCase):\n    def test_total(self):\n"
    "        self.assertEqual(total([1, 2]), 3)\n",
}
NODE = {
    "package.json": json.dumps({"name": "till", "scripts": {"test": "node test.js"}}),
    "till.js": "exports.total = (prices) => prices.reduce((a, b) => a + b, 0);\n",
    "test.js": 'require("node:assert").equal(require("./till").total([1, 2]), 3);\n',
}


@dataclass
class Duty:
    phase: str
    order: int
    message: str
    results: list[str]
    is_continued: bool

    def after(self, heading):
        """The first line that is quoted under a heading."""
        return re.search(rf"{heading}\n+> (.*)", self.message)[1]

    @property
    def step(self):
        return self.after("and no other:")


class Crew:
    def __init__(self, team):
        self.commands = {}
        self.instead = {}
        """By phase, a function from a `Duty` to an action, or to None for the usual one."""
        self.duties = []
        team.model.script.crew = self

    def __call__(self, request):
        message = message_in(request.prompt)
        phase, order = re.match(r"You are the (\w+) of work order (\d+)", message).groups()
        is_continued = "You were interrupted" in request.prompt or "interruption" in request.prompt
        duty = Duty(phase.lower(), int(order), message, request.tool_results, is_continued)
        self.duties.append(duty)
        if action := self.instead.get(duty.phase, lambda _: None)(duty):
            return action
        return Say("Done.") if duty.results else getattr(self, duty.phase)(duty)

    def planner(self, duty):
        return Use("order_plan", {"steps": duty.after("asks for this:").split("; ")})

    def architect(self, _):
        return Say(APPROACH)

    def engineer(self, duty):
        if duty.step in self.commands:
            return Run(self.commands[duty.step])
        name = shlex.quote(duty.step.removeprefix("write "))
        return Run(f"echo {name} > {name}")

    def reviewer(self, duty):
        commit = re.search(r"Review commit (\w+)", duty.message)[1]
        is_held = re.search(r"(?m)^> \+.*TODO", duty.message)
        verdict = ("hold", "A TODO is left.") if is_held else ("ship", "It does what was asked.")
        return Use(
            "order_verdict", {"commit": commit, "verdict": verdict[0], "reasons": verdict[1]}
        )

    def begun(self, order):
        """How often each phase's model was asked and had done nothing yet."""
        return Counter(d.phase for d in self.duties if d.order == order and not d.results)


def open_project(team, name, files=PYTHON, room=None, **settings):
    """A project on a new bare repository, with a room for all the seats. Return both."""
    work = repository(team.helix.directory / name / "work", files)
    git(work, "clone", "--bare", ".", source := work.with_name("source.git"))
    if room is None:
        team.helix.trace(
            team.say("Hello", channel=(room := team.room(*team.helix.config["seats"])))
        )
    team.helix.call("workspace.create", name=name, source=str(source), **settings)
    team.helix.call("workspace.attach", name=name, room=room.id)
    return source, room


def start(team, project, request, **options):
    (order,) = team.helix.call("order.start", project=project, request=request, **options)
    return order["id"]


def until(team, number, condition):
    """A daemon that has been killed is started again."""
    order = None

    def probe():
        nonlocal order
        revive(team.helix)
        with suppress(HelixError):
            order = team.helix.call("order.show", order=number)
            return condition(order) and order
        return None

    return eventually(probe, seconds=120, what=lambda: f"{order}\n{team.helix.log[-5000:]}")


def at_rest(team, number):
    return until(team, number, lambda order: order["state"] not in ("waiting", "running"))


def statuses(order):
    return {phase["name"]: phase["status"] for phase in order["phases"]}


def store_of(team, project):
    """Git, in Helix's own repository of the project's branches."""
    ((key,),) = team.helix.sql(
        "select key::text from workspaces join nodes using (id) where name = $1", project
    )
    return team.helix.home.workspaces / key / "branches.git"


def main_of(team, project):
    return git(store_of(team, project).with_name("repository.git"), "rev-parse", "trunk")


def cleared(team, project, number):
    """What is left in the folder of each of a merged order's phases."""
    eventually(
        lambda: team.helix.sql("select 1 from orders where id = $1 and is_cleared", number),
        what=lambda: team.helix.log[-5000:],
    )
    rows = team.helix.sql(
        "select phase, folder::text from conversations where order_id = $1", number
    )
    folders = store_of(team, project).with_name("conversations")
    return {
        phase: [
            str(f.relative_to(folders / name)) for f in (folders / name).rglob("*") if f.is_file()
        ]
        for phase, name in rows
    }


def records(team, order):
    """What its channel has been told, each once."""
    team.helix.quiet()
    said = team.said(SimpleNamespace(id=order["channel"]))
    assert len({post["props"]["helix_key"] for post in said}) == len(said)
    return [post["message"] for post in said if not post["root_id"]]
