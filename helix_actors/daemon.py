"""`helix up`: builds the edges, runs the tree, and answers signals and systemd."""

import gc
import logging
import os
import signal
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from pathlib import Path
from typing import NoReturn

import trio

from helix_actors import systemd, welcome
from helix_actors.actors.messages import DATABASE, OUTBOX, SEATS, Drain
from helix_actors.actors.root import root
from helix_actors.chat.chats import Chats
from helix_actors.chat.interface import ChatUnavailable, TokenRejected
from helix_actors.config import Config, load_config
from helix_actors.control.actions.daemon import Daemon
from helix_actors.control.server import listening
from helix_actors.credentials import Credentials
from helix_actors.errors import HelixError
from helix_actors.home import Home
from helix_actors.journal import Journal
from helix_actors.machines.lines import Lines
from helix_actors.services import Services
from helix_actors.store.database import Database
from helix_actors.terminal.jail import Jail
from helix_actors.terminal.slots import Slots
from helix_actors.tools.benches import Benches
from supervisors import ActorGone, Exit, Observer, Tree, open_tree

_LAST_POSTS_SECONDS = 3
_COLLECT_AFTER = 5000, 2, 2
"""More objects than busy turns hold and free by themselves. A full search comes no later."""


async def run(home: Home) -> None:
    config, credentials = load_config(home), Credentials(home)
    credentials.learn_all(config)
    os.umask(0o077)
    with home.claimed():
        gc.freeze()  # all that the imports made will last, so no collection need pause over it
        gc.set_threshold(*_COLLECT_AFTER)
        gc.enable()
        welcome.fetch_models(home, config)
        await _run(home, config, credentials)


async def _run(home: Home, config: Config, credentials: Credentials) -> None:
    with (
        listening(home.control_socket) as control_socket,
        (benches := Benches(credentials)).listener,
        trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as signals,
    ):
        async with aclosing(Chats(db := Database(), credentials)) as chats:
            chats.configure(config)
            services = Services(
                home=home,
                config=config,
                credentials=credentials,
                journal=Journal(credentials.redact),
                db=db,
                chats=chats,
                jail=Jail.probe(_private_paths(home, config)),
                benches=benches,
                lines=Lines(benches.listener.getsockname()[1]),
                slots=Slots(config.limits.terminals),
            )
            if config.mattermost:
                await _check_chat(services, config.mattermost.url)
            tree = open_tree(root(services, control_socket), _observer(services.journal))
            async with tree as running:
                await _serve(services, running, signals)


def _observer(journal: Journal) -> Observer:
    """A database that fails at the start ends the daemon, which reports that as its one line."""
    has_database = False

    def observe(path: str, ending: Exit | None) -> None:
        nonlocal has_database
        has_database |= path == DATABASE and ending is None
        if has_database:
            journal.observe(path, ending)

    return observe


async def _check_chat(services: Services, url: str) -> None:
    """Refuse a set-up that cannot work. A server that has worked before is only waited for."""
    joined, problems = services.home.state / "joined", []
    for seat in services.config.seats:
        try:
            await services.chats.main.check(seat)
        except TokenRejected as error:
            problems.append(error)
        except ChatUnavailable:
            if joined.exists() and joined.read_text() == url:
                return
            raise
        else:
            with suppress(OSError):  # the disk may be full
                joined.write_text(url)
            return
    raise problems[0]


async def _serve(services: Services, tree: Tree, signals: AsyncIterator[int]) -> None:
    async with trio.open_nursery() as nursery:
        nursery.start_soon(_run_tree, services, tree)
        async for number in signals:
            if number != signal.SIGHUP:
                break
            await _reload(services, tree)
        systemd.notify("STOPPING=1")
        services.journal.record("daemon.stopping", "root", "waiting for running turns")
        nursery.start_soon(_drain, services, tree, nursery.cancel_scope)
        while await anext(signals) == signal.SIGHUP:  # any other will not wait
            pass
        nursery.cancel_scope.cancel()


async def _run_tree(services: Services, tree: Tree) -> NoReturn:
    if await tree.started():
        if services.jail.problem:
            detail = f"seats are talk-only, because {services.jail.problem}"
            services.journal.record("daemon.unconfined", "root", detail, level=logging.WARNING)
        services.journal.record(
            "daemon.ready", "root", f"seats: {', '.join(services.config.seats)}"
        )
        systemd.notify("READY=1")
        await welcome.greet(services, tree.ref())
        with suppress(ActorGone):
            while interval := systemd.watchdog_seconds():
                await tree.ref().snapshot()  # through the pump, so a stuck tree starves the dog
                systemd.notify("WATCHDOG=1")
                await trio.sleep(interval / 3)
    ending = await tree.ended()
    raise ending.error or HelixError(f"the supervision tree ended: {ending}")


async def _reload(services: Services, tree: Tree) -> None:
    systemd.reloading()
    try:
        await Daemon(services, tree.ref()).reload()
    except HelixError as error:
        services.journal.record("daemon.not_reloaded", "root", str(error), level=logging.ERROR)
    systemd.notify("READY=1")


async def _drain(services: Services, tree: Tree, done: trio.CancelScope) -> None:
    def turns_are_running() -> bool:
        return any(seat.children for seat in tree.snapshot().at(SEATS).children)

    def posts_are_leaving() -> bool:
        return bool(tree.snapshot().at(OUTBOX).details.get("sending"))

    for seconds, busy in (
        (services.config.limits.drain_seconds, turns_are_running),
        (_LAST_POSTS_SECONDS, posts_are_leaving),
    ):
        with trio.move_on_after(seconds):
            while True:
                for seat in services.config.seats:  # again, for a seat that has just restarted
                    tree.ref(f"{SEATS}/{seat}").tell(Drain())
                await trio.sleep(0.02)
                if not busy():
                    break
    done.cancel()


def _private_paths(home: Home, config: Config) -> list[Path]:
    files = [config.database.password_file, *(a.api_key_file for a in config.accounts.values())]
    files += [file for server in config.mcp_servers.values() for file in server.secret_files]
    return [*(home.secret_file(file) for file in files if file), home.settings, home.state]
