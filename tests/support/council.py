"""Scripted councillors. Each reads only what Helix has told it, as a model would."""

import re
from dataclasses import dataclass

from tests.support.helix import eventually
from tests.support.model.script import Say, Use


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

    @classmethod
    def of(cls, request):
        text = "\n".join([request.prompt, *request.tool_results]).replace("\\n", "\n")
        seat = re.findall(r"You are ([\w.-]+),", f"{request.system}\n{request.prompt}")[-1]
        version, digest = (re.findall(r"version is (\d+), hash (\w+)", text) or [(0, "")])[-1]
        seen = int(re.findall(r"pass seen=(\d+)", text)[-1])
        stance = re.findall(rf"(?m)^(?:> )?{seat}: (.*)$", text)[-1]
        return cls(seat, text, seen, int(version), digest, stance)

    @property
    def agrees(self):
        return self.stance.startswith("agrees with")

    def use(self, tool, **arguments):
        return Use(f"council_{tool}", {"seen": self.seen, **arguments})

    def propose(self, text):
        return self.use("propose", text=text, base_version=self.version)

    def agree(self):
        return self.use("agree", version=self.version, hash=self.digest)


def agreeable(view):
    """Drafts if nobody has, and agrees with whatever there is."""
    if not view.version:
        return view.propose(f"A draft by {view.seat}.")
    return Say(f"{view.seat} is content") if view.agrees else view.agree()


def seat_council(team, default=agreeable, **by_seat):
    """Each behaviour is a function from a `View` to the model's next action."""

    def act(request):
        view = View.of(request)
        return by_seat.get(view.seat, default)(view)

    team.model.script.council = act


def council_of(team, post):
    """The council in that post's thread, as `helix council show` gives it."""

    def probe():
        root = post["root_id"] or post["id"]
        found = [each for each in team.helix.call("council.list") if each["thread"] == root]
        return found and team.helix.call("council.show", council=found[0]["id"])

    return eventually(probe, what=lambda: f"{team.responses(post)}\n{team.helix.log}")


def until(team, post, condition):
    def probe():
        return condition(council := council_of(team, post)) and council

    return eventually(probe, what=lambda: f"{council_of(team, post)}\n{team.helix.log}")


def ended(team, post):
    return until(team, post, lambda council: council["phase"] not in ("open", "paused"))
