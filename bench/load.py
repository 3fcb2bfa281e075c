"""Many mentions at once, from a client light enough to leave the cores to Helix."""

import json
import time
from http.client import HTTPConnection
from itertools import count
from urllib.parse import urlsplit

import psutil

from tests.support.talk import tag_in

_tags = count()


class Poster:
    def __init__(self, url, token):
        self._http = HTTPConnection(urlsplit(url).netloc)
        self._headers = {"Authorization": f"Bearer {token}"}

    def post(self, channel_id, text):
        body = json.dumps({"channel_id": channel_id, "message": text}).encode()
        self._http.request("POST", "/api/v4/posts", body, self._headers)
        answer = self._http.getresponse()
        assert answer.status == 201, answer.read()
        answer.read()


def keep_busy(team, socket, rooms, turns):
    """Ask again in each room as soon as it has answered. Each answer must come once, there."""
    poster, waiting, asked = Poster(team.site.url, team.alice.token), {}, 0

    def ask(room_id):
        nonlocal asked
        asked += 1
        waiting[tag := f"tag{next(_tags):08x}"] = room_id
        poster.post(room_id, f"@helix {tag} what do you think of this plan?")

    for room in rooms:
        ask(room.id)
    while waiting:
        post = socket.expect("posted", timeout=60)["post"]
        if post["message"].startswith("answer to"):
            assert waiting.pop(tag_in(post["message"])) == post["channel_id"]
            if asked < turns:
                ask(post["channel_id"])
            team.model.requests.clear()


def own_mib(process):
    """Without mapped files: its share of those moves by MiBs with whatever else runs Python."""
    memory = process.memory_info()
    return (memory.rss - memory.shared) / 2**20


class Meter:
    """The time, and the daemon's share of it, since it was made."""

    def __init__(self, helix):
        self._daemon = psutil.Process(helix.process.pid)
        self._began, self._used = time.perf_counter(), self._cpu()

    def per(self, things):
        """How many a second, and the daemon's milliseconds of CPU for each."""
        rate = things / (time.perf_counter() - self._began)
        return rate, (self._cpu() - self._used) * 1000 / things

    def _cpu(self):
        return sum(self._daemon.cpu_times()[:2])
