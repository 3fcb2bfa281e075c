"""Thespian's in-process actor system, driven from trio. Only this file knows thespian."""

import math
from typing import NoReturn, Protocol

import trio
from attrs import frozen
from thespian import actors


class Owner(Protocol):
    """Receives a mailbox's messages. No method may raise: thespian would call it again."""

    def deliver(self, message: object) -> None: ...
    def child_closed(self, mailbox: "Mailbox") -> None: ...
    def closed(self) -> None: ...


class Mailbox:
    """One thespian actor. What is put in after it has closed is dropped."""

    def __init__(self, pump: "Pump", owner: Owner, parent: "Mailbox | None") -> None:
        self._pump = pump
        self.owner = owner
        self.children: dict[str, Mailbox] = {}
        self.receiver: _Receiver | None = None
        creator = parent.receiver if parent and parent.receiver else pump.system
        self._address = creator.createActor(_Receiver)
        if parent:
            parent.children[str(self._address)] = self
        self.put(_Bind(self))

    def put(self, message: object) -> None:
        self._pump.outgoing.send_nowait((self._address, message))

    def lose_child(self, address: actors.ActorAddress) -> None:
        self._pump.ended.append(address)
        self.owner.child_closed(self.children.pop(str(address)))

    def close(self) -> None:
        self.put(actors.ActorExitRequest())


class Pump:
    def __init__(self) -> None:
        # The other bases unpickle from the network or hang after a kill -9.
        self.system = actors.ActorSystem("simpleSystemBase", logDefs=False, transientUnique=True)
        self.outgoing, self._incoming = trio.open_memory_channel[tuple[object, object]](math.inf)
        self.ended: list[actors.ActorAddress] = []

    async def run(self) -> NoReturn:
        """Deliver every message, in the order sent. `tell` is not re-entrant: one task calls it."""
        try:
            while True:
                self.system.tell(*await self._incoming.receive())
                for _ in range(self._incoming.statistics().current_buffer_used):
                    self.system.tell(*self._incoming.receive_nowait())
                self._forget_ended()
        finally:
            self.system.shutdown()

    def _forget_ended(self) -> None:
        """Thespian would keep each address for ever, and has no public way to drop one."""
        while self.ended:
            registry = self.system._systemBase.actorRegistry
            registry.pop(self.ended.pop().actorAddressString, None)


@frozen
class _Bind:
    mailbox: Mailbox


class _Receiver(actors.Actor):  # type: ignore[misc]
    _mailbox: Mailbox

    def receiveMessage(self, message: object, sender: object) -> None:  # noqa: N802
        match message:
            case _Bind(mailbox):
                self._mailbox = mailbox
                mailbox.receiver = self
            case actors.ActorExitRequest():
                self._mailbox.owner.closed()
            case actors.ChildActorExited(childAddress=address):
                self._mailbox.lose_child(address)
            case _:
                self._mailbox.owner.deliver(message)
