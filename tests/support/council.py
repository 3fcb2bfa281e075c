"""Scripted councillors. Each reads only what Helix has told it, as a model would."""

import hashlib
import json
import re
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

import httpx2

from helix_actors.errors import HelixError
from tests.support.helix import eventually
from tests.support.model.script import Hold, Say, Use

DRAFT, OBJECTION, REVISION = "Shard by room.", "One room is half of it.", "Shard by month."
PLAN = json.dumps(
    {
        "steps": [
            {"id": "split", "title": "Split the table", "checks": ["It has 12 parts"]},
            {"id": "move", "title": "Move the rows", "depends_on": ["split"], "checks": ["Counts"]},
        ]
    }
)
TOO_LATE = "Refused: you agreed with version 1"


@dataclass
class View:
    """The council as the last briefing or tool result showed it."""

    seat: str
    text: str
    """All that this turn has been told."""
    seen: int
    version: int
    digest: str
    stance: str
    has_draft: bool
    calls: int
    """How many tools it has called in this turn."""

    @classmethod
    def of(cls, request):
        text = "\n".join([request.prompt, *request.tool_results]).replace("\\n", "\n")
        seat = re.findall(r"You are ([\w.-]+),", f"{request.system}\n{request.prompt}")[-1]
        version, digest = (re.findall(r"version is (\d+), hash (\w+)", text) or [(0, "")])[-1]
        seen = int(re.findall(r"pass seen=(\d+)", text)[-1])
        stance = re.findall(rf"(?m)^(?:> )?{seat}: (.*)$", text)[-1]
        has_draft = "A first one builds on" not in text.rpartition("The current version is")[2]
        return cls(
            seat, text, seen, int(version), digest, stance, has_draft, len(request.tool_results)
        )

    @property
    def agrees(self):
        return self.stance.startswith("agrees with")

    def use(self, tool, **arguments):
        return Use(f"council_{tool}", {"seen": self.seen, **arguments})

    def propose(self, text):
        return self.use("propose", text=text, base_version=self.version)

    def agree(self):
        return self.use("agree", version=self.version, hash=self.digest)


def follower(view):
    """Agrees with whatever there is."""
    return Say(f"{view.seat} waits") if view.agrees or not view.has_draft else view.agree()


def agreeable(view):
    """Likewise, and drafts if nobody has."""
    if view.has_draft:
        return follower(view)
    return view.propose(PLAN if view.version else f"A draft by {view.seat}.")


def silent(view):
    return Say("")


def drafter(view):
    if not view.version:
        return view.propose(DRAFT) if view.calls else view.use("finding", text="Reads dominate.")
    if view.version == 1 and OBJECTION in view.text:
        return view.propose(REVISION)
    return agreeable(view)


def critic(view):
    challenge = re.match(r"challenges \(no\. (\d+)", view.stance)
    if view.version == 1:
        return Say("I object") if challenge else view.use("challenge", text=OBJECTION)
    return view.use("withdraw", challenge=int(challenge[1])) if challenge else follower(view)


def laggard(view):
    """Its agreement to the first version always comes after the second."""
    if view.version == 2 and view.has_draft and not view.agrees and TOO_LATE not in view.text:
        return view.use("agree", version=1, hash=digest(DRAFT))
    return follower(view)


def researcher(view):
    return follower(view) if view.calls else view.use("finding", text="The table has 9 GB.")


class Brake:
    """Keeps a seat's model thinking. What it then does rests on what it knew before."""

    def __init__(self, behaviour=follower, when=lambda view: True):
        self.reached, self._released = threading.Event(), threading.Event()
        self._behaviour, self._when = behaviour, when

    def __call__(self, view):
        action = self._behaviour(view)
        return Hold(action, self.reached, self._released) if self._when(view) else action

    def release(self):
        self._released.set()


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


def seat_council(team, default=agreeable, **by_seat):
    """Each behaviour is a function from a `View` to the model's next action.

    Return the views that each seat comes to have.
    """
    views = defaultdict(list)

    def act(request):
        view = View.of(request)
        views[view.seat].append(view)
        if request.tool_results and "This goes on" in request.tool_results[-1]:
            return view.use("read")
        return by_seat.get(view.seat, default)(view)

    team.model.script.council = act
    return views


def convene(team, *seats, **where):
    names = " ".join(f"@{seat}" for seat in seats)
    return team.say(f"@{seats[0]} council {names} Should we shard?", **where)


def council_of(team, post):
    """The council in that post's thread, as `helix council show` gives it."""
    return until(team, post, lambda _: True)


def until(team, post, condition):
    """A daemon that has been killed is started again."""
    helix, root, council = team.helix, post["root_id"] or post["id"], None

    def probe():
        nonlocal council
        revive(helix)
        with suppress(HelixError):
            found = [each for each in helix.call("council.list") if each["thread"] == root]
            council = found and helix.call("council.show", council=found[0]["id"])
            return council and condition(council) and council
        return None

    return eventually(probe, what=lambda: f"{council}\n{helix.log[-5000:]}")


def ended(team, post, goal="outcome"):
    return until(team, post, lambda c: c["goal"] == goal and c["finished"])


def resting(*seats):
    """A condition: these agree, and have ended their turns."""
    return lambda c: all(seat_in(c, s)["agrees"] and not seat_in(c, s)["working"] for s in seats)


def seat_in(council, name):
    return next(seat for seat in council["seats"] if seat["name"] == name)


def revive(helix):
    if helix.process.poll() is not None:
        helix.up()


def results(team, opening, count=1):
    """The closing posts, each with the `document` that follows it."""

    def probe():
        revive(team.helix)
        with suppress(httpx2.TransportError):
            files = [post["file_ids"][0] for post in team.responses(opening, "council-result")]
            if len(files) >= count:
                said = team.responses(opening, r"council-\d")
                closing = [post for post in said if post["message"].startswith("#### Council")]
                return [
                    {**post, "document": team.alice.download(file).decode()}
                    for post, file in zip(closing, files, strict=True)
                ]
        return None

    return eventually(probe, what=lambda: team.helix.log[-5000:])


def status_shows(team, opening, words):
    """And there is one status post."""

    def probe():
        revive(team.helix)
        with suppress(httpx2.TransportError):
            posts = team.responses(opening, "council-status")
            assert len(posts) <= 1
            return posts and words in posts[0]["message"]
        return None

    eventually(probe, what=lambda: team.responses(opening, "council-status"))


def debate(team, seats):
    """Draft, challenge, revision, a late agreement refused, close, and a plan: each posted once."""
    views = seat_council(team, **dict(zip(seats, CAST, strict=True)))
    opening = convene(team, *seats)
    outcome = ended(team, opening)
    assert (outcome["phase"], outcome["version"]["digest"]) == ("agreed", digest(REVISION))
    assert outcome["version"]["number"] == 2
    assert any(TOO_LATE in view.text and f"+{REVISION}" in view.text for view in views[seats[2]])
    results(team, opening)

    team.say(f"@{seats[0]} council plan", opening)
    plan = ended(team, opening, "plan")
    assert (plan["phase"], plan["version"]["number"]) == ("agreed", 3)
    for closing, agreed in zip(results(team, opening, 2), (outcome, plan), strict=True):
        assert closing["document"].count(agreed["version"]["digest"]) == len(seats) + 1
    status_shows(team, opening, "version 3")
    status_shows(team, opening, ": agreed")
    said = posted_once(team, opening)
    for seat, words in [
        (seats[0], "Reads dominate."),
        (seats[3], "The table has 9 GB."),
        (seats[1], OBJECTION),
        (seats[1], "I withdraw"),
        *((seats[0], f"I propose version {number}") for number in (1, 2, 3)),
    ]:
        assert [post["seat"] for post in said if words in post["message"]] == [seat], words
    return opening


def posted_once(team, opening):
    """All that the seats have said in the room, which is all in the council's thread."""
    team.helix.quiet()
    said = team.said(opening["channel"])
    assert {post["root_id"] for post in said} == {opening["id"]}
    assert len({post["props"]["helix_key"] for post in said}) == len(said)
    assert "outbox.duplicate" not in team.helix.log
    return said


CAST = drafter, critic, laggard, researcher
