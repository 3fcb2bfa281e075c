"""Whether there is what a directive needs: the seats, their terminals, the documents."""

from collections.abc import Collection

from helix_actors.services import Services
from helix_actors.store import councils, documents, rooms, seating
from protocols.council import events as e
from protocols.council.state import Council
from protocols.hints import nearest
from protocols.refusal import Refused


async def check(
    services: Services, room: councils.Place, council: Council, directive: e.Directive
) -> None:
    match directive:
        case e.Opened(roles=roles):
            await _check_documents(services, room.channel, directive.documents)
            joining: Collection[str] = roles
        case e.Reopened() | e.Resumed():
            joining = council.members
        case e.Added(seat=seat):
            joining = [seat]
        case _:
            return
    if node := await services.db.run(rooms.archived_with, room.room_id):
        raise Refused(f"this room is in `{node}`, which is archived; restore that first")
    await _check_seats(services, room, council, joining)
    await _check_terminals(services, room, council, directive, joining)


async def _check_seats(
    services: Services, room: councils.Place, council: Council, joining: Collection[str]
) -> None:
    present = await services.db.run(seating.seats_in, room.room_id)
    for seat in joining:
        if seat in council.members and not (seat in present and seat in services.config.seats):
            raise Refused(f"`{seat}` has left this room; bring it back, or `council remove` it")
        if seat not in services.config.seats:
            raise Refused(f"there is no seat `{seat}`; {nearest(seat, present)}")
        if seat not in present:
            raise Refused(f"`{seat}` is not in this room")
    accounts = await services.accounts_in_use()
    if toolless := [seat for seat in joining if accounts[seat].is_cpu]:
        raise Refused(f"`{toolless[0]}` is on the model on the CPU, which cannot use tools")


async def _check_terminals(
    services: Services,
    room: councils.Place,
    council: Council,
    directive: e.Directive,
    joining: Collection[str],
) -> None:
    accounts = await services.accounts_in_use()

    def terminals(seats: Collection[str]) -> int:
        return sum(seat in accounts and accounts[seat].vendor is not None for seat in seats)

    # One is always left for ordinary mentions.
    held = terminals(await services.db.run(councils.seats_elsewhere, room.id))
    held += terminals(council.members) if isinstance(directive, e.Added) else 0
    free = services.config.limits.terminals - 1 - held
    if isinstance(directive, e.Opened | e.Added):  # one that goes on may still be closing its own
        free = min(free, services.slots.available)
    if (needed := terminals(joining)) and needed > free:
        raise Refused(
            f"it needs {needed} terminals at once, and {max(free, 0)} can be had; "
            "try again later, or raise `terminals` under [limits]"
        )


async def _check_documents(services: Services, channel: str, names: Collection[str]) -> None:
    versions = await services.db.run(documents.in_rooms, [channel]) if names else []
    known = {version.name for version in versions if not version.withdrawn}
    for name in names:
        if name not in known:
            raise Refused(f"this room's library has no `{name}`")
