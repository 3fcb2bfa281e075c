"""A work order as it stands, and its progress, for the command and the page."""

from typing import Any

from helix_actors.services import Services
from helix_actors.store import work
from helix_actors.work import commits
from protocols.git import Changes
from protocols.work import events, views
from protocols.work.state import Order


async def describe(services: Services, number: int) -> dict[str, Any]:
    place = await services.db.run(work.place, number)
    where = {"project": place.workspace.name, "channel": place.channel, "room": place.room}
    return views.panel(await services.db.run(work.load, number)) | where | {"name": place.name}


async def progress(services: Services, number: int, after: int) -> list[dict[str, Any]]:
    """Its events beyond a number, each with the state that it left."""
    record, found = await services.db.run(work.record, number), []
    order = Order.of(number, [record[0][1]])
    for position, (at, event) in enumerate(record, start=1):
        order = order.after(event) if position > 1 else order
        if position > after:
            kind, fields = events.encode(event)
            text = views.record_of(order, event) if position > 1 else views.opening(order)
            heading = {"order": number, "number": position, "at": at.isoformat()}
            found.append(
                {**heading, "event": kind.lower(), "state": order.state, "text": text, **fields}
            )
    return found


async def difference(services: Services, number: int) -> dict[str, Any]:
    order, run = await services.db.run(work.load, number), services.db.run
    found = Changes(commit="", ahead=0, files=0, summary="no changes")
    if order.base:
        workspace = (await run(work.place, number)).workspace
        machine = services.machine(workspace)
        found = await machine.run(commits.changes, workspace, order.base, order.tip)
    return {
        "branch": order.branch,
        "commit": found.commit or None,
        "summary": found.summary,
        "patch": services.fit_to_show(found.patch),
        "cut": found.is_cut,
    }
