"""A blocking WebSocket client, for tests that look at the event stream itself."""

import json
import socket
import ssl
import time
from collections import deque
from urllib.parse import urlencode, urlsplit

from wsproto import ConnectionType, WSConnection
from wsproto import events as ws


class Events:
    """Reading raises EOFError once the server has closed, and TimeoutError if it says nothing."""

    def __init__(self, url, token, **query):
        parts = urlsplit(url)
        secure = parts.scheme == "https"
        address = parts.hostname, parts.port or (443 if secure else 80)
        self._socket = socket.create_connection(address, 10)
        if secure:
            context = ssl.create_default_context()
            self._socket = context.wrap_socket(self._socket, server_hostname=parts.hostname)
        self._ws = WSConnection(ConnectionType.CLIENT)
        self._frames = deque()
        self._requests = 0
        self.seen = []  # every event read so far, skipped ones included
        target = f"{parts.path}/api/v4/websocket?{urlencode(query)}"
        headers = [(b"authorization", f"Bearer {token}".encode())] if token else []
        self._send(ws.Request(parts.netloc, target, extra_headers=headers))
        if not isinstance(answer := self._frame(10), ws.AcceptConnection):
            self.close()
            raise ConnectionRefusedError(answer)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._socket.close()

    def hang_up(self):
        """Stop sending, and read until the server has noticed."""
        self._socket.shutdown(socket.SHUT_WR)
        self._socket.settimeout(10)
        while self._socket.recv(65536):
            pass

    def _send(self, frame):
        self._socket.sendall(self._ws.send(frame))

    def _frame(self, timeout):
        self._socket.settimeout(max(timeout, 0.001))
        while not self._frames:
            try:
                data = self._socket.recv(65536)
            except ConnectionResetError:
                data = b""
            if not data:
                raise EOFError
            self._ws.receive_data(data)
            self._frames.extend(self._ws.events())
        return self._frames.popleft()

    def next(self, timeout=10):
        """The next event or reply. An event about a post has it decoded under "post"."""
        text = ""
        while True:
            match frame := self._frame(timeout):
                case ws.CloseConnection():
                    raise EOFError
                case ws.Ping():
                    self._send(frame.response())
                case ws.TextMessage():
                    text += frame.data
                    if frame.message_finished:
                        break
        message = json.loads(text)
        if "event" in message:
            self.seen.append(message)
            if "post" in (message["data"] or {}):
                message["post"] = json.loads(message["data"]["post"])
        return message

    def until(self, wanted, timeout=10):
        deadline = time.monotonic() + timeout
        while not wanted(message := self.next(deadline - time.monotonic())):
            pass
        return message

    def expect(self, name, timeout=10, **post):
        """Skip to the next event of this name whose post, if any, has these fields."""
        return self.until(
            lambda m: m.get("event") == name and post.items() <= m.get("post", {}).items(), timeout
        )

    def ask(self, action, timeout=10, **data):
        self._requests += 1
        request = {"seq": self._requests, "action": action, "data": data}
        self._send(ws.TextMessage(json.dumps(request)))
        return self.until(lambda message: message.get("seq_reply") == self._requests, timeout)
