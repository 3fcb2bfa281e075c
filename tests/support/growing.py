"""What the tests of `helix seat add`, `init` and `doctor` set up around a Helix."""

import json
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from ptyprocess import PtyProcessUnicode

LOGIN_TOKEN = "made-up-login-token"
# The real logins need their vendors' servers.
LOGS_IN = (
    '[ "$*" = "auth login" ] && mkdir -p ~/.claude &&\n'
    f"""echo '{{"accessToken": "{LOGIN_TOKEN}"}}' > ~/.claude/.credentials.json"""
)


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def converse(helix, *args, answers):
    """Run a command on a terminal, answering each question. Return its status and its screen."""
    command, shown = PtyProcessUnicode.spawn(helix.argv(*args), env=helix.env), ""
    with suppress(EOFError):
        for question, answer in answers:
            start = len(shown)
            while question not in shown[start:]:
                shown += command.read()
            command.write(answer + "\n")
        while True:
            shown += command.read()
    return command.wait(), shown


@contextmanager
def dead_address():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound.getsockname()[1]}"


@contextmanager
def listing(*names, key=None):
    """The address of a server that lists these models. Like OpenAI, it repeats a wrong key."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            given = self.headers.get("Authorization", "")
            if self.path != "/v1/models":
                status, body = 404, {}
            elif key and given != f"Bearer {key}":
                status, body = 401, {"error": {"message": f"wrong key: {given}"}}
            else:
                status, body = 200, {"data": [{"id": name} for name in names]}
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
