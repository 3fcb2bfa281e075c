"""One question to the daemon, and how its answer is shown."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from helix_actors.cli import render
from helix_actors.control.client import call
from helix_actors.home import Home


class Call(NamedTuple):
    """A command that returns one, instead of asking the daemon itself, works in the chat too."""

    action: str
    arguments: dict[str, Any]
    show: Callable[[Any], str]
    as_json: bool = False

    def text_of(self, result: object) -> str:
        return json.dumps(result, indent=2) if self.as_json else render.safe(self.show(result))


def perform(result: object, **_options: object) -> None:
    if isinstance(result, Call):
        print(result.text_of(call(Home.find(), result.action, **result.arguments)))
