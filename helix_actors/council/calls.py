"""What can be asked of a council's actor, and how, whether or not it is running just now."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import trio
from attrs import define

from helix_actors.actors.messages import COUNCILS, Summon
from helix_actors.errors import Outage
from protocols.council.events import Directive, Move
from supervisors import ActorGone, Ref, Request

T = TypeVar("T")

_PATIENCE_SECONDS = 30
_LONGEST_PAUSE = 0.5


@define(eq=False)
class Brief(Request[str | None]):
    """The message of a seat's turn, unless the council no longer wants that turn."""

    seat: str
    remembers: bool
    """Whether its model has kept what earlier turns brought."""


@define(eq=False)
class Speak(Request[str]):
    """Make a move, or none. The reply is what came of it, and the news since `seen`."""

    seat: str
    seen: int
    move: Move | None


@define(eq=False)
class Direct(Request[None]):
    directive: Directive


async def ask(root: Ref, council_id: int, make: Callable[[], Request[T]]) -> T:
    """A request can be repeated, since the rules know a repeat."""
    pause = 0.002
    with trio.move_on_after(_PATIENCE_SECONDS):
        while True:
            with suppress(ActorGone):
                return await (root / COUNCILS / str(council_id)).ask(make())
            (root / COUNCILS).tell(Summon(council_id))
            await trio.sleep(pause := min(pause * 2, _LONGEST_PAUSE))
    raise Outage(f"council {council_id} does not answer; see `helix tree`")
