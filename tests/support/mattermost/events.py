"""Mattermost's event stream, for tests that look at it directly."""

import json
from collections import deque
from urllib.parse import urlencode

from tests.support.websocket import Socket


class Events(Socket):
    def __init__(self, url, token, **query):
        self._requests = 0
        self.seen = deque(maxlen=500)  # the latest events read, skipped ones included
        headers = [(b"authorization", f"Bearer {token}".encode())] if token else []
        super().__init__(f"{url}/api/v4/websocket?{urlencode(query)}", headers)

    def next(self, timeout=10):
        """The next event or reply. An event about a post has it decoded under "post"."""
        message = json.loads(self.text(timeout))
        if "event" in message:
            self.seen.append(message)
            if "post" in (message["data"] or {}):
                message["post"] = json.loads(message["data"]["post"])
        return message

    def expect(self, name, timeout=10, **post):
        """Skip to the next event of this name whose post, if any, has these fields."""
        return self.until(
            lambda m: m.get("event") == name and post.items() <= m.get("post", {}).items(), timeout
        )

    def ask(self, action, timeout=10, **data):
        self._requests += 1
        request = {"seq": self._requests, "action": action, "data": data}
        self.send(request)
        return self.until(lambda message: message.get("seq_reply") == self._requests, timeout)
