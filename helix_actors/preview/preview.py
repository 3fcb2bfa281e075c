"""One preview, as its actor, the reception and the operator's actions all see it."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

import trio
from attrs import define, field

from helix_actors.preview.app import App
from protocols.chat import Author
from protocols.preview.guests import GuestList
from protocols.work.reports import Stack
from protocols.workspace import Workspace


@define(kw_only=True, eq=False)
class Preview:
    order: int
    workspace: Workspace
    commit: str
    stack: Stack
    channel: str
    seat: str
    """One that is in the channel, to which people write their codes."""
    key: str = field(factory=lambda: secrets.token_hex(8))
    origin: str = ""
    app: App | None = None
    """Once it listens."""
    deadline: float | None = None
    guests: GuestList = field(factory=lambda: GuestList(secrets.token_bytes()))
    over: trio.Event = field(factory=trio.Event)
    _visits: dict[trio.CancelScope, Author] = field(factory=dict)

    @contextmanager
    def visit_by(self, person: Author) -> Iterator[trio.CancelScope]:
        """It is cancelled when the person is shown out."""
        with trio.CancelScope() as scope:
            self._visits[scope] = person
            try:
                yield scope
            finally:
                del self._visits[scope]

    def show_out(self, person: Author) -> None:
        self.guests.dismiss(person)
        for scope, visitor in self._visits.items():
            if visitor == person:
                scope.cancel()
