"""The WebSocket side: per-connection sequence numbers, resume buffers and fan-out."""

import json
from collections import deque

import trio

from .state import VERSION, ApiError, is_id, new_id

REPLAYABLE = 128
QUEUED = 256
AUTH_TIMEOUT = 5
MAX_CLIENT_MESSAGE = 8192


def event(name, data, **broadcast):
    blank = {"omit_users": None, "user_id": "", "channel_id": "", "team_id": ""}
    return {"event": name, "data": data, "broadcast": blank | broadcast}


class Connection:
    """Outlives its socket, which is what makes resuming possible."""

    def __init__(self, user_id, token):
        self.id = new_id()
        self.user_id = user_id
        self.token = token
        self.seq = 0
        self.sent = deque(maxlen=REPLAYABLE)
        self.queue = deque()
        self.wake = trio.Event()
        self.wire = None
        self.scope = None

    def detach(self):
        if self.wire:
            self.wire.cut()
            self.scope.cancel()
            self.wire = None

    def push(self, message):
        self.queue.append(message)
        self.wake.set()

    def hello(self):
        data = {"connection_id": self.id, "server_version": VERSION}
        self.queue.appendleft(event("hello", data, user_id=self.user_id))
        self.wake.set()

    def rewind(self, seq):
        """The frames to send again from `seq`, or a new identity if they are gone."""
        missed = self.seq - seq
        if 0 <= missed <= len(self.sent):
            return list(self.sent)[len(self.sent) - missed :]
        self.id, self.seq = new_id(), 0
        self.sent.clear()
        self.hello()
        return []

    async def write(self, socket, replay):
        for frame in replay:
            await socket.send_text(frame)
        while True:
            while self.queue:
                await trio.lowlevel.checkpoint_if_cancelled()  # the queue may have a new owner
                message = self.queue.popleft()
                if "event" in message:
                    frame = json.dumps({**message, "seq": self.seq})
                    self.seq += 1
                    self.sent.append(frame)
                else:
                    frame = json.dumps(message)
                await socket.send_text(frame)
            self.wake = trio.Event()
            await self.wake.wait()


class Hub:
    def __init__(self, state):
        self.state = state
        self.connections = []

    def publish(self, user_ids, name, data, **broadcast):
        message = event(name, data, **broadcast)
        for connection in list(self.connections):
            if connection.user_id not in user_ids or not self.state.authenticate(connection.token):
                continue
            if name == "typing" and len(connection.queue) >= QUEUED // 2:
                continue
            if len(connection.queue) < QUEUED:
                connection.push(message)
                continue
            self.connections.remove(connection)
            connection.detach()

    def to_channel(self, channel_id, name, data):
        self.publish(self.state.members[channel_id], name, data, channel_id=channel_id)

    def attached(self, username=None):
        return [
            each
            for each in self.connections
            if each.wire and username in (None, self.state.users[each.user_id]["username"])
        ]

    async def serve(self, socket):
        token = socket.headers.get("authorization", "").partition(" ")[2]
        wire = socket.scope["state"]["wire"]
        await socket.accept()
        connection, replay = self._connect(token, socket.query_params)
        if connection is None:
            wire.cut()
            return
        try:
            async with trio.open_nursery() as nursery:
                connection.wire, connection.scope = wire, nursery.cancel_scope
                if not connection.user_id:
                    nursery.cancel_scope.deadline = trio.current_time() + AUTH_TIMEOUT
                nursery.start_soon(connection.write, socket, replay)
                await self._read(socket, connection, nursery.cancel_scope)
                nursery.cancel_scope.cancel()
        finally:
            if connection.wire is wire:
                connection.detach()

    def _connect(self, token, query):
        user = self.state.authenticate(token)
        if user is None:
            return Connection(None, None), []
        if wanted := query.get("connection_id"):
            seq = query.get("sequence_number", "")
            if not is_id(wanted) or not seq.isdecimal():
                return None, []
            for old in self.connections:
                if (old.id, old.user_id, old.wire) == (wanted, user["id"], None):
                    old.token = token
                    return old, old.rewind(int(seq))
        return self._register(Connection(user["id"], token)), []

    def _register(self, connection):
        self.connections.append(connection)
        connection.hello()
        return connection

    async def _read(self, socket, connection, scope):
        while (frame := await socket.receive())["type"] == "websocket.receive":
            raw = frame.get("bytes") or (frame.get("text") or "").encode()
            try:
                request = json.loads(raw)
            except ValueError:
                return
            if len(raw) > MAX_CLIENT_MESSAGE or not isinstance(request, dict):
                return
            if request.get("action") == "authentication_challenge" and not connection.user_id:
                token = (request.get("data") or {}).get("token")
                if not (user := self.state.authenticate(token)):
                    return
                connection.user_id, connection.token = user["id"], token
                scope.deadline = float("inf")
                self._register(connection)
            if not connection.user_id:
                continue  # a socket that never authenticated hears nothing, not even errors
            try:
                reply = {"status": "OK", **self._answer(connection, request)}
            except ApiError as error:
                reply = {"status": "FAIL", "error": error.body}
            connection.push({**reply, "seq_reply": request.get("seq", 0)})

    def _answer(self, connection, request):
        if not isinstance(request.get("seq"), int) or request["seq"] <= 0:
            raise ApiError(400, "api.web_socket_router.bad_seq.app_error")
        if not self.state.authenticate(connection.token):
            raise ApiError(401, "api.web_socket_router.not_authenticated.app_error")
        match request.get("action"):
            case "ping":
                return {"data": {"text": "pong", "server_time": self.state.now()}}
            case "authentication_challenge":
                return {}
        raise ApiError(500, "api.web_socket_router.bad_action.app_error")
