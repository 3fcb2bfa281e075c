"""A scripted model on loopback that speaks each vendor's API, under a path of that name.

A dialect is a module with `respond(path, headers, body, decide) -> Response`. It answers a
program's side requests itself, and passes those of the conversation to `decide(Request)`.
"""

import importlib
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.model.script import Hold, Say


@dataclass
class Response:
    body: bytes
    status: int = 200
    headers: dict = field(default_factory=lambda: {"content-type": "application/json"})
    dropped: bool = False
    """Close the connection as if more were to come."""
    stalled: threading.Event | None = None
    """Keep the connection open as if more were to come, and set this."""

    @classmethod
    def json(cls, value, status=200):
        return cls(json.dumps(value).encode(), status)

    @classmethod
    def events(cls, events, *, named=True, dropped=False, stalled=None):
        frames = (
            (f"event: {event['type']}\n" if named else "") + f"data: {json.dumps(event)}\n\n"
            for event in events
        )
        headers = {"content-type": "text/event-stream"}
        return cls("".join(frames).encode(), 200, headers, dropped, stalled)


class ModelServer:
    def __init__(self, script=lambda request: Say("ok"), port=0):
        self.script = script
        self.requests = []
        self._holds = []
        self._http = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
        self._http.model = self

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        for hold in self._holds:
            hold.released.set()
        self._http.shutdown()
        self._http.server_close()

    def base_url(self, vendor):
        suffix = "/v1" if vendor in ("codex", "local") else ""
        return f"http://127.0.0.1:{self._http.server_port}/{vendor}{suffix}"

    def decide(self, request):
        self.requests.append(request)
        action = self.script(request)
        while isinstance(action, Hold):
            self._holds.append(action)
            action.reached.set()
            action.released.wait()
            action = action.then
        return action


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def handle(self):
        with suppress(ConnectionError):  # tests kill programs in mid-request
            super().handle()

    def finish(self):
        with suppress(ConnectionError):
            super().finish()

    def do_POST(self):
        _, vendor, path = (self.path + "/").split("/", 2)
        length = int(self.headers.get("content-length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            raise ConnectionError
        dialect = importlib.import_module(f"tests.support.model.{vendor}")
        response = dialect.respond("/" + path[:-1], self.headers, body, self.server.model.decide)
        self.send_response(response.status)
        for name, value in response.headers.items():
            self.send_header(name, value)
        unfinished = response.dropped or response.stalled is not None
        self.send_header("content-length", str(len(response.body) + unfinished))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(response.body)
        if response.stalled:
            self.wfile.flush()
            response.stalled.set()
            self.rfile.read()  # until the program hangs up
        self.close_connection = unfinished

    do_GET = do_HEAD = do_POST  # noqa: N815

    def log_message(self, *_):
        pass
