"""`helix say`: replies go to standard output, and all else to standard error."""

import json
import math
import sys
import time
from typing import Any

from helix_actors.cli.render import safe
from helix_actors.control.client import call
from helix_actors.errors import HelixError
from helix_actors.home import Home

_POLL_SECONDS = 30


def say(
    home: Home, room: str, text: str, thread: str | None, patience: float | None, as_json: bool
) -> None:
    """Given `patience`, in seconds or 0 for no limit, fail unless every seat asked answers."""
    text = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if text == "-" else text
    said = call(home, "say", room=room, text=text, thread=thread)
    if patience is None:
        return print(json.dumps({"post": said["post"]}) if as_json else said["post"])
    now: dict[str, Any] = {"done": not said["heard"], "turns": [], "posts": []}
    deadline, shown = time.monotonic() + (patience or math.inf), 0
    while not now["done"] and (left := deadline - time.monotonic()) > 0:
        seconds = min(left, _POLL_SECONDS)
        now = call(home, "responses", post=said["post"], known=shown, seconds=seconds)
        for post in () if as_json else now["posts"][shown:]:
            _show(
                {**post, "notice": post["notice"] and not now["is_command"]},
                named=len(now["turns"]) > 1,
            )
        shown = len(now["posts"])
    if as_json:
        print(json.dumps({"post": said["post"], **_outcome(now)}, indent=2))
    if problem := _problem(now):
        raise HelixError(problem)
    return None


def _show(post: dict[str, Any], *, named: bool) -> None:
    name = f"@{post['seat']}: " if named or post["notice"] else ""
    print(safe(name + post["text"]), file=sys.stderr if post["notice"] else sys.stdout, flush=True)


def _outcome(now: dict[str, Any]) -> dict[str, object]:
    def posts(*, notice: bool) -> list[object]:
        fields = ("seat", "post", "text")
        return [{f: p[f] for f in fields} for p in now["posts"] if p["notice"] is notice]

    return {"replies": posts(notice=False), "notices": posts(notice=True), "turns": now["turns"]}


def _problem(now: dict[str, Any]) -> str | None:
    if not now["done"]:
        return "no answer came in time; the message is kept, and will be answered in the room"
    if now.get("is_command"):
        return None
    if not now["turns"] and now["posts"]:
        return "no seat was asked, as the notice says"
    if not now["turns"]:
        return "that message asks no seat; mention one that is in the room"
    unanswered = [f"@{turn['seat']}" for turn in now["turns"] if turn["state"] != "posted"]
    return f"no answer from {', '.join(unanswered)}" if unanswered else None
