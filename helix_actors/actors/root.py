"""The supervision tree.

root                 rest-for-one: what loses the database loses all that stands on it
├─ control           socket · http
├─ database          postgres · hold
├─ journal           writer
├─ chat              outbox · reconciler · connections, one for each seat
├─ rooms             a room for each channel
└─ seats             a seat for each model
    └─ seat          a conversation for each open terminal
        └─ conversation    watcher · pty
"""

import socket
from functools import partial

from attrs import evolve

from helix_actors.actors.connection import Connection
from helix_actors.actors.database import Hold, JournalWriter, Postgres
from helix_actors.actors.messages import PATIENT
from helix_actors.actors.outbox import Outbox
from helix_actors.actors.reconciler import Reconciler
from helix_actors.actors.rooms import Rooms
from helix_actors.actors.roster import Roster
from helix_actors.actors.seat import Seat
from helix_actors.control.http import HttpListener
from helix_actors.control.server import ControlSocket
from helix_actors.services import Services
from supervisors import Child, Intensity, Policy, Strategy, Supervisor

_ESCALATE = Policy(intensity=Intensity(0))


def root(services: Services, control_socket: socket.socket) -> Child:
    def branch(name: str, policy: Policy, *children: Child) -> Child:
        return Child(name, partial(Supervisor, policy, children))

    embedded = (
        [] if services.config.database.url else [Child("postgres", partial(Postgres, services))]
    )
    return branch(
        "root",
        evolve(PATIENT, strategy=Strategy.REST_FOR_ONE),
        branch(
            "control",
            PATIENT,
            Child("socket", partial(ControlSocket, services, control_socket)),
            Child("http", partial(HttpListener, services)),
        ),
        branch("database", _ESCALATE, *embedded, Child("hold", partial(Hold, services))),
        branch("journal", PATIENT, Child("writer", partial(JournalWriter, services))),
        branch(
            "chat",
            PATIENT,
            Child("outbox", partial(Outbox, services)),
            Child("reconciler", partial(Reconciler, services)),
            Child("connections", partial(Roster, services, Connection)),
        ),
        Child("rooms", partial(Rooms, services)),
        Child("seats", partial(Roster, services, Seat)),
    )
