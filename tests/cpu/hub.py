"""A stand-in for the model hub, on loopback."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

COMMIT = "c0ffee" + "0" * 34


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}
        self.requests = []
        self.claimed_size = None
        self.halfway = threading.Event()
        self.flowing = threading.Event()
        """Clear it to stall weights halfway."""
        self.flowing.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self.flowing.set()
        self.shutdown()
        self.server_close()

    def publish(self, repository, files):
        self.repositories[repository] = files

    def handle_error(self, *_):
        """Clients are killed on purpose."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, urlsplit(self.path).path
        hub.requests.append(path)
        repository, rest = re.fullmatch("(?:/api/models)?/([^/]+/[^/]+)(.*)", path).groups()
        files = hub.repositories.get(repository)
        if files is None:
            self.send_error(403)
        elif not rest:
            self.send_json({"id": repository, "sha": COMMIT})
        elif rest.startswith("/tree/"):
            self.send_json(
                [
                    {
                        "type": "file",
                        "path": name,
                        "oid": "0",
                        "size": hub.claimed_size or len(data),
                    }
                    for name, data in files.items()
                ]
            )
        else:
            self.send_file(files[rest.removeprefix(f"/resolve/{COMMIT}/")])

    def do_HEAD(self):
        self.do_GET()

    def send_head(self, body):
        self.send_response(200)
        self.send_header("Content-Length", len(body))
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()

    def send_json(self, value):
        body = json.dumps(value).encode()
        self.send_head(body)
        self.wfile.write(body)

    def send_file(self, body):
        self.send_head(body)
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2])
            if self.path.endswith((".gguf", ".safetensors")):
                self.server.halfway.set()
                self.server.flowing.wait()
            self.wfile.write(body[len(body) // 2 :])

    def log_message(self, *_):
        pass
