"""The real `helix` command, with ways to hurt it from inside that the product does not carry.

- The control action `test.crash` raises an exception in the actor at a path.
- The control action `test.die_at` has signal 9 strike before or after a function's next call,
  or the next whose arguments show `holding`. With `lethal` off, only its caller fails, once.
- The control action `test.recheck` has the rooms look for posts, as they do now and then.
- The control action `test.draw` fixes the next codes that are drawn for requests.
- The control action `test.tasks` counts the living tasks, and `test.instances` a class's objects.
- A prompt that holds the word SWALLOWED never reaches the program.
- A seat whose role is UNPREPARED starts without the answer to one of its start-up dialogs.
- Every key sent to a program is noted in the file HELIX_TEST_KEYS.
- HELIX_TEST_IMPATIENT has sockets checked every second.
- HELIX_TEST_WITHOUT=reconciler|look-up takes a safeguard away, to show that a checker notices.
"""

import functools
import gc
import importlib
import os
import signal
from pathlib import Path

import attrs
import trio

from helix_actors.actors.messages import ROOMS, Recheck
from helix_actors.actors.outbox import Outbox
from helix_actors.chat.interface import History
from helix_actors.chat.mattermost import stream
from helix_actors.chat.mattermost.client import Mattermost
from helix_actors.chat.spool import Spool
from helix_actors.cli import main
from helix_actors.control.actions import Actions
from helix_actors.engines import launcher
from helix_actors.terminal.process import Process
from helix_actors.terminal.terminal import Terminal
from protocols import approvals


class InjectedFault:
    """No actor takes this message."""


def die_at(module, name, when, skip, holding="", lethal=True):
    *owners, name = name.split(".")
    owner = importlib.import_module(module)
    for part in owners:
        owner = getattr(owner, part)
    original, calls = getattr(owner, name), iter(range(skip))

    @functools.wraps(original)
    async def fatal(*args, **kwargs):
        if holding not in repr(args) or next(calls, None) is not None:
            return await original(*args, **kwargs)
        if when == "after":
            await original(*args, **kwargs)
        if lethal:
            os.kill(os.getpid(), signal.SIGKILL)
        setattr(owner, name, original)
        raise RuntimeError("an injected fault")

    setattr(owner, name, fatal)


def draw(codes, code_from=approvals.code_from):
    approvals.code_from = lambda chance: codes.pop(0) if codes else code_from(chance)


async def perform(self, action, arguments, perform=Actions.perform):
    if action == "test.crash":
        return (self._root / arguments["path"]).tell(InjectedFault())
    if action == "test.recheck":
        return (self._root / ROOMS).tell(Recheck())
    if action == "test.die_at":
        return die_at(**arguments)
    if action == "test.tasks":
        return trio.lowlevel.current_statistics().tasks_living
    if action == "test.instances":
        return sum(type(each).__name__ == arguments["of"] for each in gc.get_objects())
    if action == "test.draw":
        return draw(**arguments)
    return await perform(self, action, arguments)


async def submit(self, text, submit=Terminal.submit):
    if "SWALLOWED" not in text.rpartition(" answer] ")[2]:
        await submit(self, text)


@functools.wraps(Process.write)  # a line goes by its annotations
async def write(self, keys, write=Process.write):
    if path := os.environ.get("HELIX_TEST_KEYS"):
        with Path(path).open("ab") as noted:  # noqa: ASYNC230
            noted.write(keys)
    await write(self, keys)


async def prepare(services, conversation, *args, prepare=launcher.prepare, **options):
    start = await prepare(services, conversation, *args, **options)
    if services.config.seats[conversation.seat].role != "UNPREPARED":
        return start
    stage = start.stage
    for name, answer, withheld in [
        (".claude.json", "hasTrustDialogAccepted", "unanswered"),
        (".claude/.config.json", "hasTrustDialogAccepted", "unanswered"),
        (".codex/config.toml", '"gpt-5.5" = "gpt-6-sol"', ""),
    ]:
        if (path := stage.profile / name).exists():
            path.write_text(path.read_text().replace(answer, withheld))
    env = {name: value for name, value in stage.command.env.items() if "TRUST" not in name}
    argv = [word for word in stage.command.argv if word != "--skip-trust"]
    command = attrs.evolve(stage.command, argv=argv, env=env)
    return attrs.evolve(start, stage=attrs.evolve(stage, command=command))


async def no_history(*_):
    return History(Spool(), whole=False, through_ms=0)


async def nothing(*_):
    return None


if __name__ == "__main__":
    Actions.perform, Terminal.submit, Process.write = perform, submit, write
    launcher.prepare = prepare
    if "HELIX_TEST_IMPATIENT" in os.environ:
        stream.PING_SECONDS, stream.ANSWER_SECONDS = 1, 3
    match os.environ.get("HELIX_TEST_WITHOUT"):
        case "reconciler":
            Mattermost.history = no_history
        case "look-up":
            Mattermost.find = Outbox._check_sighting = nothing
    main()
