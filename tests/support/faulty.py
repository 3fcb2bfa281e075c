"""The real `helix` command, with ways to hurt it from inside that the product does not carry.

- The control action `test.crash` raises an exception in the actor at a path.
- The control action `test.die_at` has signal 9 strike before or after a function's next call.
- HELIX_TEST_WITHOUT=reconciler|look-up takes a safeguard away, to show that a checker notices.
"""

import importlib
import os
import signal

from helix_actors.actors.outbox import Outbox
from helix_actors.chat.interface import History
from helix_actors.chat.mattermost.client import Mattermost
from helix_actors.cli import main
from helix_actors.control.actions import Actions


class InjectedFault:
    """No actor takes this message."""


def die_at(module, name, when, skip):
    *owners, name = name.split(".")
    owner = importlib.import_module(module)
    for part in owners:
        owner = getattr(owner, part)
    original, calls = getattr(owner, name), iter(range(skip))

    async def fatal(*args, **kwargs):
        if next(calls, None) is not None:
            return await original(*args, **kwargs)
        if when == "after":
            await original(*args, **kwargs)
        return os.kill(os.getpid(), signal.SIGKILL)

    setattr(owner, name, fatal)


async def perform(self, action, arguments, perform=Actions.perform):
    if action == "test.crash":
        return (self._root / arguments["path"]).tell(InjectedFault())
    if action == "test.die_at":
        return die_at(**arguments)
    return await perform(self, action, arguments)


async def no_history(*_):
    return History([], whole=False)


async def nothing(*_):
    return None


if __name__ == "__main__":
    Actions.perform = perform
    match os.environ.get("HELIX_TEST_WITHOUT"):
        case "reconciler":
            Mattermost.history = no_history
        case "look-up":
            Outbox._look_up = Outbox._check_sighting = nothing
    main()
