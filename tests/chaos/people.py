"""Seeded traffic: a few people, who ask in two channels and a direct message, and then move on."""

import json
import random
import re
import time
from collections import defaultdict

from tests.chaos.checker import ANSWER, SET_ASIDE, Post
from tests.chaos.councils import Chair
from tests.support.helix import VENDORS

NAMES = ("alice", "bob", "carol", "dave")
MENTIONS_PER_SCENE = 150
MENTIONS_PER_COUNCIL = 75
_SHARES = (3, 3, 2)  # Gemini CLI costs several times as much to start


class People:
    def __init__(self, server, site, script, seed):
        self._server, self._site, self._script = server, site, script
        self._random = random.Random(f"people {seed}")
        self._people = [site.person(name) for name in NAMES]
        self.home = site.channel(*self._people)
        self.chair = Chair(self._people[0])
        self.rooms = {self.home: self._people[0]}
        """Every room, and somebody who can read it."""
        self.direct, self.withdrawn, self.room_of = {}, [], {}
        self.heard_at = time.monotonic()
        self._waiting = defaultdict(list)
        self._roots = defaultdict(list)
        self._scenes = []

    @property
    def asked(self):
        return len(self.room_of)

    @property
    def backlog(self):
        return sum(map(len, self._waiting.values()))

    def mention(self):
        if self.asked >= len(self._scenes) * MENTIONS_PER_SCENE:
            self._move_on()
        if self.chair.room:
            self.chair.join_in()
        elif self.asked >= len(self.chair.threads) * MENTIONS_PER_COUNCIL:
            self.chair.convene(self._scenes[-1][0][0])
        chance = self._random
        room, members = chance.choices(self._scenes[-1], (7, 2, 1))[0]
        seats = members
        if len(members) > 1:
            several = chance.random() < 0.08
            seats = chance.sample(members, 2) if several else chance.choices(members, _SHARES)
        roots = self._roots[room]
        root = chance.choice(roots[-4:]) if roots and chance.random() < 0.4 else None
        post = self.ask(room, seats, root)
        if not root:
            roots.append(post)

    def ask(self, room, seats, root=None):
        chance, tag = self._random, f"tag{self.asked:08x}"
        slow, tool = chance.random() < 0.08, chance.random() < 0.05
        self._script.plans[tag] = chance.uniform(0.05, 0.4) * slow, tool
        self.room_of[tag] = room
        if not self.backlog:
            self.heard_at = time.monotonic()
        for seat in seats:
            self._waiting[seat, room.id].append(tag)
        if room.id in self.direct:
            return self.rooms[room].post(room, f"please see to {tag}", root)
        names = " ".join(f"@{seat}" for seat in seats)
        return chance.choice(self._people).post(room, f"{names} please see to {tag}", root)

    def listen(self):
        """Follow the server's log, to set the pace. Whether all was well is for the checker."""
        log = self._server.requests
        for entry in [entry for entry in log[:] if entry.status]:
            log.remove(entry)
            if entry.username not in VENDORS:
                continue
            is_of_a_post = re.fullmatch(r"/posts/\w+", entry.path)  # and not of a reaction
            if (entry.method, entry.status) == ("DELETE", 200) and is_of_a_post:
                self.withdrawn.append((entry.username, entry.path.split("/")[-1], time.time()))
            elif (entry.path, entry.status) == ("/posts", 201):
                self._hear(entry.username, json.loads(entry.body))

    def _hear(self, seat, post):
        waiting, answer = self._waiting[seat, post["channel_id"]], ANSWER.search(post["message"])
        if post.get("root_id") in self.chair.threads:
            self.chair.hear(post)
        elif answer and answer[1] in waiting:
            del waiting[: waiting.index(answer[1]) + 1]  # nobody waits for one that was passed over
        elif post["message"].startswith(SET_ASIDE):
            del waiting[:1]
        else:
            return
        self.heard_at = time.monotonic()

    def _move_on(self):
        chance, site = self._random, self._site
        person, (seat,) = chance.choice(self._people), chance.choices(VENDORS, _SHARES)
        direct, side = person.direct(seat), [chance.choice(VENDORS[:2])]
        self.direct[direct.id] = seat
        shared = site.channel(*self._people, *VENDORS) if self._scenes else self.home
        scene = [(shared, VENDORS), (site.channel(*self._people, *side), side), (direct, [seat])]
        self.rooms |= {room: person for room, _ in scene}
        self._scenes.append(scene)
        # Every reconnection reads every room, so the seats leave those that are long finished.
        for room, members in self._scenes[-4][:2] if len(self._scenes) > 3 else ():
            if room != self.chair.room and not any(self._waiting[m, room.id] for m in members):
                for member in members:
                    site.remove(room, member)

    def read_chat(self):
        names = {self._site.user_id(name): name for name in (*NAMES, *VENDORS)}
        return [
            Post(
                p["id"],
                p["channel_id"],
                p["root_id"],
                names[p["user_id"]],
                p["message"],
                p["create_at"] / 1000,
                p["props"].get("helix_key", ""),
            )
            for room, reader in self.rooms.items()
            for p in reader.posts(room)
        ]
