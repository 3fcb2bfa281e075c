"""Keeping a conversation within a model's context window.

A conversation grows until it is full, and then begins again from the room's latest posts. Between
those points each request extends the last, so a server can reuse what it has already computed.
"""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any

from attrs import frozen

from protocols.local.provider import ANSWER
from protocols.transcript import Compacted, Entry, Prompted, Said, Trouble, UsedTool

DEFAULT_TOKENS = 4096
"""Ollama's own default. It does not say what it has, and cuts a longer prompt in silence."""

# Shares of the window.
_REQUEST, _BACKGROUND = 3 / 4, 3 / 8
_FRAMING_TOKENS = 8
LONGEST_TOKEN = 8
_NOTE = "note"
_CUT = "\n[…]\n"
_PIECE = re.compile(rb" ?[A-Z]?[a-z]{1,5}| {1,8}|[\xc0-\xff][\x80-\xbf]{1,2}|.", re.DOTALL)

Message = dict[str, Any]


@lru_cache(maxsize=8)  # one prompt is measured at several steps
def tokens(text: str) -> int:
    """A little more than common tokenisers count in prose and code, and no less for digits."""
    return _PIECE.subn(b"", text.encode(errors="replace"))[1]


def shortened(text: str, room: int) -> str:
    """In a small window, a long text would otherwise not be seen at all."""
    sample = text[: room * LONGEST_TOKEN]  # counting all of it would cost more than the turn
    if len(text) <= room or ((size := tokens(sample)) <= room and sample == text):
        return text
    half = max(len(sample) * room // max(size, room) // 2, 1)
    return text[:half] + _CUT + text[-half:]


@frozen
class Line:
    role: str
    text: str
    size: int

    @classmethod
    def of(cls, role: str, text: str, beside: str = "") -> "Line":
        return cls(role, text, tokens(text) + tokens(beside) + _FRAMING_TOKENS)


@frozen
class Window:
    size: int
    system: Line
    lines: tuple[Line, ...] = ()

    @property
    def spare(self) -> int:
        """What a request can hold beside the instructions and the last line."""
        return int(self.size * _REQUEST) - self.system.size - self.lines[-1].size

    def has_room_for(self, prompt: str) -> bool:
        """Whether the conversation can go on with it, or would gain nothing by forgetting."""
        alone = self.system.size + Line.of("user", prompt).size
        used = alone + sum(line.size for line in self.lines)
        return used <= self.size * _REQUEST or not self.lines or alone > self.size

    def after(self, entries: Iterable[Entry]) -> "Window":
        """A prompt that ended in trouble is dropped. One that was interrupted stays.

        So does the record of what was done for either, until the model has answered.
        """
        lines = list(self.lines)
        for entry in entries:
            match entry:
                case Prompted(text):
                    lines.append(Line.of("user", text))
                case UsedTool(what):
                    lines.append(Line.of(_NOTE, f"Note: you then called {json.dumps(what)}."))
                case Said(text, key) if key == ANSWER:
                    lines = [line for line in lines if line.role != _NOTE]
                    lines.append(Line.of("assistant", text))
                case Trouble():
                    asked = [n for n, line in enumerate(lines) if line.role == "user"]
                    lines = [line for n, line in enumerate(lines) if n not in asked[-1:]]
                case Compacted():
                    lines.clear()
        return Window(self.size, self.system, tuple(lines))

    def room_for_background(self, message: str) -> int:
        """Earlier lines do not count: they give way to what is new."""
        left = self.size * _REQUEST - self.system.size - Line.of("user", message).size
        return int(min(self.size * _BACKGROUND, left * 0.6))

    def requests(self, bare_prompt: str, reserved: int = 0) -> Iterator[list[Message]]:
        """What to send for the last line, then less and less for a server that finds it too long.

        There is none if the prompt cannot fit, even without its background.
        """
        *earlier, prompt = self.lines
        if self.system.size + prompt.size > self.size:
            return
        room = self.spare - reserved
        while kept := _latest(earlier, room):
            yield self._messages([*kept, prompt])
            room = sum(line.size for line in kept) // 2
        yield self._messages([prompt])
        if bare_prompt != prompt.text:
            yield self._messages([Line.of("user", bare_prompt)])

    def _messages(self, lines: Iterable[Line]) -> list[Message]:
        """Some chat templates insist that the two roles alternate."""
        runs = groupby((self.system, *lines), lambda x: "user" if x.role == _NOTE else x.role)
        return [{"role": role, "content": "\n\n".join([x.text for x in run])} for role, run in runs]


def _latest(lines: list[Line], room: float) -> list[Line]:
    """As many as fit, beginning with a prompt."""
    start = len(lines)
    for number in reversed(range(len(lines))):
        if (room := room - lines[number].size) < 0:
            break
        if lines[number].role == "user":
            start = number
    return lines[start:]
