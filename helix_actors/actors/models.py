"""Runs each model that Helix serves on the CPU, for as long as a seat or conversation uses it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import trio
from attrs import frozen

from helix_actors.actors.cpu import AwaitModel, CpuModel
from helix_actors.actors.messages import MODELS
from helix_actors.services import Services
from protocols.transcript import Cause, Trouble
from supervisors import ActorGone, Backoff, Child, ChildExited, Policy, Ref, Supervisor

_LINGER_SECONDS = 1
"""A seat that is only restarting will want its model again."""
_TRIES, _TRY_SECONDS = 10, 0.1


@frozen
class _Use:
    model: str | None
    users: int
    """How many more it has."""


@frozen
class _Review:
    pass


class Models(Supervisor):
    def __init__(self, services: Services) -> None:
        super().__init__(Policy(intensity=None, backoff=Backoff(first=1, longest=60)))
        self._services = services
        self._users: Counter[str | None] = Counter()

    def receive(self, message: object) -> None:
        match message:
            case _Use(model, more):
                self._users[model] += more
                self.after(0 if more > 0 else _LINGER_SECONDS, _Review())
            case _Review():
                self._review()
            case ChildExited():
                super().receive(message)
                self._review()
            case _:
                super().receive(message)

    def _review(self) -> None:
        for model, users in self._users.items():
            if users > 0 and not self.has_child(_name(model)):
                self.start_child(Child(_name(model), partial(CpuModel, self._services, model)))
            elif users <= 0 and self.has_child(_name(model)):
                self.remove_child(_name(model))


@contextmanager
def using(root: Ref, model: str | None) -> Iterator[None]:
    (root / MODELS).tell(_Use(model, +1))
    try:
        yield
    finally:
        (root / MODELS).tell(_Use(model, -1))


async def keep_loaded(root: Ref, model: str | None) -> None:
    with using(root, model):
        await trio.sleep_forever()


async def socket_of(root: Ref, model: str | None) -> Path | Trouble:
    """Wait until a model that is in use takes requests, or has failed to start."""
    for _ in range(_TRIES):
        try:
            return await (root / MODELS / _name(model)).ask(AwaitModel())
        except ActorGone:
            await trio.sleep(_TRY_SECONDS)
    ending = (await root.snapshot()).at(path_of(model)).last_exit or "it has not started"
    return Trouble(Cause.UNAVAILABLE, ending.split(": ", 1)[-1])


def path_of(model: str | None) -> str:
    return f"{MODELS}/{_name(model)}"


def _name(model: str | None) -> str:
    return (model or "default").replace("/", "--")
