"""What a running daemon says of itself and its seats."""

from typing import Any

import trio
from attrs import define

from helix_actors.control import client
from helix_actors.doctor.findings import Note
from helix_actors.errors import HelixError
from helix_actors.home import Home


@define
class DaemonChecks:
    home: Home
    is_running: bool
    status: dict[str, Any] | None = None

    @classmethod
    def of(cls, home: Home) -> "DaemonChecks":
        # To look for a daemon makes the home, where there is none.
        return cls(home, (home.state / "lock").exists() and home.is_claimed())

    async def daemon(self) -> str:
        if not self.is_running:
            raise Note("it is not running; start it with `helix up`")
        self.status = now = await trio.to_thread.run_sync(
            client.call, self.home, "status", abandon_on_cancel=True
        )
        if now["disk_full"]:
            raise HelixError(f"the disk of {self.home.state} is full, so turns wait; make room")
        if problem := now["database"]["problem"]:
            raise HelixError(f"it has no database: {problem}")
        for room, why in now["chat"]["failing_rooms"].items():
            raise HelixError(f"the room {room} cannot catch up: {why}")
        return f"it is running, as process {now['pid']}"

    async def seat(self, name: str) -> str:
        assert self.status
        if not (seat := self.status["seats"].get(name)):
            raise HelixError("the daemon does not have this seat yet; run `helix reload`")
        if not seat["connected"]:
            raise HelixError(f"it is not connected: {seat['connection_problem']}")
        match seat["state"]:
            case "ready" | "working" | "starting" as state:
                return f"it is {state}"
            case "stopped":
                raise Note(f"an operator stopped it; run `helix seat start {name}`")
            case state:
                raise HelixError(f"it is {state}: {seat['reason'] or 'see `helix status`'}")
