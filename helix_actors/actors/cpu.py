"""The actor that keeps the model on the CPU running."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import trio

from helix_actors.cpu import children
from helix_actors.cpu.weights import DEFAULT, Weights
from helix_actors.services import Services
from supervisors import Actor, Request


class AwaitModel(Request[Path]):
    """Answered with the server's socket, once it takes requests. It lasts as long as the actor."""


class CpuModel(Actor):
    def __init__(self, services: Services, model: str | None) -> None:
        self._services = services
        self._model = model
        self._weights: Weights | None = None
        self._pid: int | None = None
        self._socket: Path | None = None
        self._waiting: list[AwaitModel] = []

    def start(self) -> None:
        self.ready()
        self.spawn(self._run)

    def receive(self, message: object) -> None:
        match message:
            case AwaitModel():
                self._waiting.append(message)
                self._answer()
            case _:
                super().receive(message)

    def details(self) -> Mapping[str, object]:
        weights = self._weights
        return {
            "model": weights.name if weights else self._model or DEFAULT,
            "phase": "ready" if self._socket else "loading" if weights else "downloading",
            "pid": self._pid,
            "note": weights and weights.note,
        }

    @property
    def _may_fall_back(self) -> bool:
        """A team is never given the fallback unasked."""
        return self._services.config.mattermost is None

    async def _run(self) -> None:
        home = self._services.home
        weights = await children.obtain(home, self._model, may_fall_back=self._may_fall_back)
        self._weights = weights
        place = home.models / f"{hashlib.sha256(self.ref.path.encode()).hexdigest()[:16]}.sock"
        async with (
            children.run_server(weights, place) as (server, socket),
            trio.open_nursery() as nursery,
        ):
            self._pid = server.pid
            await nursery.start(children.watch, server, weights)
            self._socket = socket
            self._answer()

    def _answer(self) -> None:
        if self._weights and self._weights.note and not self._may_fall_back:
            self.finish()  # a reload has added Mattermost, so the next life wants the default
            return
        while self._socket and self._waiting:
            self._waiting.pop().reply(self._socket)
