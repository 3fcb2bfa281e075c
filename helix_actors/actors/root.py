"""The supervision tree. Whatever loses the database loses all that comes after it."""

import socket
from functools import partial

from attrs import evolve
from starlette.types import ASGIApp

from helix_actors.actors.connection import Connection
from helix_actors.actors.councils import Councils
from helix_actors.actors.database import Hold, JournalWriter, Postgres
from helix_actors.actors.herald import Herald
from helix_actors.actors.host import Host
from helix_actors.actors.hosts import Hosts
from helix_actors.actors.indexer import Indexer
from helix_actors.actors.keeper import Keeper
from helix_actors.actors.messages import PATIENT
from helix_actors.actors.models import Models
from helix_actors.actors.outbox import Outbox
from helix_actors.actors.previews import Previews
from helix_actors.actors.reconciler import Reconciler
from helix_actors.actors.rooms import Rooms
from helix_actors.actors.roster import Roster
from helix_actors.actors.seat import Seat
from helix_actors.actors.steward import Steward
from helix_actors.actors.work import WorkOrders
from helix_actors.chat.builtin.client import BuiltIn
from helix_actors.chat.mattermost.client import Mattermost
from helix_actors.config import USUAL_PORT
from helix_actors.control.health import health_app
from helix_actors.control.listener import Listener
from helix_actors.control.server import ControlSocket
from helix_actors.services import Services
from helix_actors.tools.server import tool_app
from helix_actors.web.app import web_app
from supervisors import Child, Intensity, Policy, Ref, Strategy, Supervisor

_ESCALATE = Policy(intensity=Intensity(0))


def root(services: Services, control_socket: socket.socket) -> Child:
    def branch(name: str, policy: Policy, *children: Child) -> Child:
        return Child(name, partial(Supervisor, policy, children))

    def connections(chat: str) -> Child:
        return Child(chat, partial(Roster, services, partial(Connection, chat), chat))

    served_at = services.chats.built_in.is_served_at
    http, web = services.config.http, services.config.web
    web_ports = [USUAL_PORT, 0] if web.port is None else [web.port]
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
            Child("http", partial(Listener, services, health_app, "127.0.0.1", [http.port])),
            Child("web", partial(Listener, services, web_app, web.host, web_ports, tell=served_at)),
            Child("tools", partial(Listener, services, _tools, bound=services.benches.listener)),
        ),
        branch("database", _ESCALATE, *embedded, Child("hold", partial(Hold, services))),
        branch("journal", PATIENT, Child("writer", partial(JournalWriter, services))),
        branch(
            "chat",
            PATIENT,
            Child("host", partial(Host, services)),
            Child("outbox", partial(Outbox, services)),
            Child("herald", partial(Herald, services)),
            Child("reconciler", partial(Reconciler, services)),
            connections(BuiltIn.name),
            connections(Mattermost.name),
        ),
        branch(
            "library",
            PATIENT,
            Child("indexer", partial(Indexer, services)),
            Child("keeper", partial(Keeper, services)),
        ),
        Child("rooms", partial(Rooms, services)),
        Child("hosts", partial(Hosts, services)),
        Child("models", partial(Models, services)),
        Child("seats", partial(Roster, services, Seat)),
        Child("councils", partial(Councils, services)),
        Child("orders", partial(WorkOrders, services)),
        Child("previews", partial(Previews, services)),
        Child("steward", partial(Steward, services)),
    )


def _tools(services: Services, _: Ref) -> ASGIApp:
    return tool_app(services.benches.find)
