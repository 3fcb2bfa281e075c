"""The stand-in's thread and port, and the controls that tests use to break it."""

import inspect
import socket
import threading
from concurrent.futures import Future
from functools import wraps

import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext

from . import (
    routes_channels,
    routes_files,
    routes_history,
    routes_plugins,
    routes_posts,
    routes_users,
    routes_webapp,
)
from .faults import Fault, Wire
from .hub import Hub
from .state import State, find
from .web import application

MODULES = (
    routes_posts,
    routes_history,
    routes_users,
    routes_channels,
    routes_files,
    routes_plugins,
    routes_webapp,
)


def on_loop(method):
    """Run a method on the server's thread and wait. Callable from a trio test as well."""

    @wraps(method)
    def call(self, *args, **kwargs):
        done = Future()

        async def run():
            try:
                result = method(self, *args, **kwargs)
                done.set_result(await result if inspect.iscoroutine(result) else result)
            except Exception as error:
                done.set_exception(error)

        self._loop.run_sync_soon(self._nursery.start_soon, run)
        return done.result(60)

    return call


def setting(name):
    return property(
        lambda self: getattr(self._state, name),
        lambda self, value: setattr(self._state, name, value),
    )


def bind(port):
    sock = socket.socket()
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    sock.bind(("127.0.0.1", port))
    return sock


class StandIn:
    """Use as a context manager. Fault paths are regexes for the whole path after /api/v4."""

    pending_lifetime = setting("pending_lifetime")
    bot_creation = setting("bot_creation")
    plugin_uploads = setting("plugin_uploads")
    plugins = setting("plugins")
    webapp = setting("webapp")
    max_file_size = setting("max_file_size")

    def __init__(self):
        self._state = State()
        self._hub = Hub(self._state)
        self._faults = []
        self._wires = set()
        self._socket = bind(0)
        self._serving = None
        self._crashes = []
        self.requests = []
        self.port = self._socket.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.admin_token = self._state.admin_token
        routes = [route for module in MODULES for route in module.route]
        self._app = application(self._state, self._hub, routes, self._faults, self.requests)

    def __enter__(self):
        ready = threading.Event()
        self._thread = threading.Thread(target=trio.run, args=(self._main, ready), daemon=True)
        self._thread.start()
        ready.wait()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self._loop.run_sync_soon(self._nursery.cancel_scope.cancel)
        self._thread.join()
        self._socket.close()
        if self._crashes:
            raise ExceptionGroup("bugs in the Mattermost stand-in", self._crashes)

    async def _main(self, ready):
        self._loop = trio.lowlevel.current_trio_token()
        async with trio.open_nursery() as self._nursery:
            ready.set()
            await trio.sleep_forever()

    async def _asgi(self, scope, receive, send):
        try:
            await self._app(scope, receive, send)
        except Exception as error:
            # Otherwise a bug here would pass for one of the server errors that clients retry.
            self._crashes.append(error)
            raise

    async def _serve(self, stopped, task_status):
        # Hypercorn serves each connection, but accepting them here lets a test cut or mute one.
        config, context = Config(), WorkerContext(None)
        config.keep_alive_timeout = 60

        async def connection(stream):  # trio has set TCP_NODELAY
            wire = Wire(stream)
            self._wires.add(wire)
            try:
                await TCPServer(ASGIWrapper(self._asgi), config, context, {"wire": wire}, wire)
            except* Exception:
                pass  # a connection cut in the middle of a message ends only itself
            finally:
                self._wires.remove(wire)
                stream.socket.close()

        self._socket.listen(1024)
        listener = trio.SocketListener(trio.socket.from_stdlib_socket(self._socket))
        with trio.CancelScope() as scope:
            task_status.started((scope, stopped))
            await trio.serve_listeners(connection, [listener])
        self._socket = bind(self.port)  # refuses connections, and keeps the port ours
        stopped.set()

    @on_loop
    async def start(self):
        if not self._serving:
            self._serving = await self._nursery.start(self._serve, trio.Event())

    @on_loop
    async def stop(self):
        """Die abruptly. Stored data stays; sockets, held requests and caches do not."""
        if not self._serving:
            return
        (scope, stopped), self._serving = self._serving, None
        for wire in self._wires:
            wire.cut()
        scope.cancel()
        await stopped.wait()
        self._hub.connections.clear()
        self._state.pending.clear()

    @on_loop
    def set_site_url(self, url):
        """As an admin does in the System Console."""
        self._state.site_url = url
        self._hub.publish(self._state.users, "config_changed", {"config": {"SiteURL": url}})

    def restart(self):
        self.stop()
        self.start()

    @on_loop
    def sockets(self, username=None):
        """How many authenticated WebSockets are open."""
        return len(self._hub.attached(username))

    @on_loop
    def unsent_events(self):
        """The length of the longest WebSocket's queue."""
        return max((len(each.queue) for each in self._hub.attached()), default=0)

    @on_loop
    def cut_sockets(self, username=None, *, resumable=True):
        for connection in self._hub.attached(username):
            connection.detach()
            if not resumable:
                self._hub.connections.remove(connection)

    @on_loop
    def silence_sockets(self, username=None):
        """Open WebSockets stay open but carry nothing, not even pongs. New ones work."""
        for connection in self._hub.attached(username):
            connection.wire.silent = True

    @on_loop
    def _arm(self, *args, **options):
        self._faults.append(fault := Fault(*args, **options))
        return fault

    def fail_next(self, method, path, status, times=1, **options):
        """Answer with `status` and do nothing. Also refuses `GET /websocket` upgrades.

        The options are `bots_only`, `retry_after`, and `holding`: bytes that the body must hold.
        """
        return self._arm("fail", method, path, status=status, times=times, **options)

    def lose_next_response(self, method="POST", path="/posts", times=1, *, bots_only=False):
        """Carry the request out, then drop the connection without answering."""
        return self._arm("lose", method, path, times=times, bots_only=bots_only)

    def hold_next(self, method="POST", path="/posts", times=1, *, when="before", bots_only=False):
        """Stall until `.release()`, even if the client gives up meanwhile.

        `when` is "before" or "after" the request takes effect, or "saving": before, but with its
        pending_post_id already taken, so that a repeat gets a 500.
        """
        if when not in ("before", "saving", "after"):
            raise ValueError(f"cannot hold a request {when!r}")
        return self._arm(f"hold {when}", method, path, times=times, bots_only=bots_only)

    @on_loop
    def clear_faults(self):
        while self._faults:
            self._faults.pop().release()

    @on_loop
    def insert_posts(
        self, channel, author, texts, *, create_at=None, step=1, events=False, root=""
    ):
        """Store posts `step` ms apart (0: all in one millisecond), by default ending now.

        With `events` they are published in one burst, so more than 256 overflow a socket.
        """
        state, texts = self._state, list(texts)
        user = find(state.users, username=getattr(author, "name", author))
        first = state.now() - step * (len(texts) - 1) if create_at is None else create_at
        posts = []
        for index, text in enumerate(texts):
            post = state.store_post(
                channel_id=getattr(channel, "id", channel),
                user_id=user["id"],
                root_id=root["id"] if isinstance(root, dict) else root,
                message=text,
                props={"from_bot": "true"} if user.get("is_bot") else {},
                create_at=first + step * index,
            )
            if events:
                routes_posts.announce(state, self._hub, post)
            posts.append(state.show(post))
        return posts
