"""The daemon's state, put together from the live tree and the database."""

import os
from contextlib import suppress
from typing import Any

import trio

from helix_actors.actors import models
from helix_actors.actors.messages import CHAT, DATABASE, ROOMS, SEATS, WEB
from helix_actors.errors import Outage
from helix_actors.services import Services
from helix_actors.store import reports
from supervisors import Node, Ref, State

_DATABASE_SECONDS = 2


async def status(services: Services, root: Ref) -> dict[str, Any]:
    backlog: dict[str, Any] = {}
    with suppress(Outage), trio.move_on_after(_DATABASE_SECONDS):
        backlog = await services.db.run(reports.backlog, _DATABASE_SECONDS)
    tree, unsent = await root.snapshot(), backlog.get("unsent")
    seats = {
        name: _seat(services, tree, name)
        | {"mailbox": backlog["mailboxes"].get(name, 0) if backlog else None}
        for name in services.config.seats
    }
    rooms = tree.at(ROOMS).children
    failing = {room.name: _why(services, room) for room in rooms if room.state is State.RESTARTING}
    config, listener = services.config, tree.at(WEB).details
    page = listener.get("url") and (config.web.url or listener["url"])
    disk_full = services.home.is_full()
    return {
        "healthy": unsent is not None
        and not (disk_full or failing)
        and bool(config.mattermost or page)
        and all(map(_is_well, seats.values())),
        "pid": os.getpid(),
        "disk_full": disk_full,
        "database": {
            "embedded": not services.config.database.url,
            "connected": unsent is not None,
            "problem": None if unsent is not None else _why(services, tree.at(DATABASE)),
        },
        "chat": {
            "url": config.mattermost.url if config.mattermost else page,
            "unsent": unsent,
            "set_aside": backlog.get("set_aside"),
            "failing_rooms": failing,
        },
        "web": {"url": page, "problem": listener.get("problem")},
        "confinement": {"active": not services.jail.problem, "problem": services.jail.problem},
        "terminals": {"open": services.slots.taken, "limit": services.config.limits.terminals},
        "seats": seats,
    }


async def seat_states(services: Services, root: Ref) -> dict[str, str]:
    seats = await (root / SEATS).snapshot()
    return {name: _state_of(seats.at(name)) for name in services.config.seats}


def _state_of(seat: Node) -> str:
    state = str(seat.details.get("seat", "starting"))
    conversations = [child.details for child in seat.children if child.details]
    if state == "ready" and any(c["blocked_by"] is not None for c in conversations):
        return "blocked"
    return "working" if state == "ready" and any(c["turn"] for c in conversations) else state


def _seat(services: Services, tree: Node, name: str) -> dict[str, Any]:
    config, node = services.config, tree.at(f"{SEATS}/{name}")
    connection = tree.at(f"{CHAT}/{services.chats.main.name}/{name}")
    details, connected = node.details, bool(connection.details.get("connected"))
    conversations = [dict(child.details) for child in node.children if child.details]
    account = config.accounts.get(str(details.get("account")))
    model = config.model_of(name, str(details["account"])) if account else None
    cpu = tree.at(models.path_of(model)).details if account and account.is_cpu else {}
    return {
        "state": _state_of(node),
        "reason": details.get("reason"),
        "account": details.get("account"),
        "provider": account and account.provider,
        "model": cpu.get("model", model),
        "note": cpu.get("note")
        if cpu.get("phase", "ready") == "ready"
        else f"its model is {cpu['phase']}",
        "tools": "none" if account and account.is_cpu else services.tools_of(name),
        "connected": connected,
        "connection_problem": None if connected else _why(services, connection),
        "conversations": conversations,
    }


def _is_well(seat: dict[str, Any]) -> bool:
    return seat["connected"] and seat["state"] in ("ready", "working", "stopped")


def _why(services: Services, node: Node) -> str:
    if node.last_exit is None:
        return "no answer yet"
    return services.credentials.redact(node.last_exit.split(": ", 1)[-1])
