"""A blocking WebSocket client."""

import json
import socket
import ssl
import time
from collections import deque
from urllib.parse import urlsplit

from wsproto import ConnectionState, ConnectionType, WSConnection
from wsproto import events as ws


class Socket:
    """Reading raises EOFError once the server has closed, and TimeoutError if it says nothing."""

    def __init__(self, url, headers=()):
        parts = urlsplit(url)
        secure = parts.scheme == "https"
        address = parts.hostname, parts.port or (443 if secure else 80)
        self._socket = socket.create_connection(address, 10)
        if secure:
            context = ssl.create_default_context()
            self._socket = context.wrap_socket(self._socket, server_hostname=parts.hostname)
        self._ws = WSConnection(ConnectionType.CLIENT)
        self._frames = deque()
        target = f"{parts.path}?{parts.query}"
        self._send(ws.Request(parts.netloc, target, extra_headers=list(headers)))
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

    def send(self, message):
        self._send(ws.TextMessage(json.dumps(message)))

    def text(self, timeout):
        text = ""
        while True:
            match frame := self._frame(timeout):
                case ws.CloseConnection():
                    raise EOFError(frame.code)
                case ws.Ping() if self._ws.state is ConnectionState.OPEN:  # a close may follow it
                    self._send(frame.response())
                case ws.TextMessage():
                    text += frame.data
                    if frame.message_finished:
                        return text

    def until(self, wanted, timeout=10):
        deadline = time.monotonic() + timeout
        while not wanted(message := self.next(deadline - time.monotonic())):
            pass
        return message
