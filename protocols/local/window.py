"""Keeping a conversation within a model's context window.

A conversation grows until it is full, and then begins again from the room's latest posts. Between
those points each request extends the last, so a server can reuse what it has already computed.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from attrs import frozen

from protocols.transcript import Compacted, Entry, Prompted, Said, Trouble

DEFAULT_TOKENS = 4096
"""Ollama's own default. It does not say what it has, and cuts a longer prompt in silence."""

# Shares of the window.
_REQUEST, _BACKGROUND = 3 / 4, 3 / 8
_FRAMING_TOKENS = 8
_PIECE = re.compile(rb" ?[A-Z]?[a-z]{1,5}| {1,8}|[\xc0-\xff][\x80-\xbf]{1,2}|.", re.DOTALL)

Message = dict[str, str]


@lru_cache(maxsize=8)  # one prompt is measured at several steps
def tokens(text: str) -> int:
    """A little more than common tokenisers count in prose and code, and no less for digits."""
    return _PIECE.subn(b"", text.encode(errors="replace"))[1]


@frozen
class Line:
    role: str
    text: str
    size: int

    @classmethod
    def of(cls, role: str, text: str) -> "Line":
        return cls(role, text, tokens(text) + _FRAMING_TOKENS)


@frozen
class Window:
    size: int
    system: Line
    lines: tuple[Line, ...] = ()

    def has_room_for(self, prompt: str) -> bool:
        """Whether the conversation can go on with it, or has nothing to give up anyway."""
        used = sum(line.size for line in (self.system, *self.lines, Line.of("user", prompt)))
        return used <= self.size * _REQUEST or not self.lines

    def after(self, entries: Iterable[Entry]) -> "Window":
        """A prompt that ended in trouble is dropped. One that was interrupted stays."""
        lines = list(self.lines)
        for entry in entries:
            match entry:
                case Prompted(text):
                    lines.append(Line.of("user", text))
                case Said(text):
                    lines.append(Line.of("assistant", text))
                case Trouble():
                    del lines[-1:]
                case Compacted():
                    lines.clear()
        return Window(self.size, self.system, tuple(lines))

    def room_for_background(self, message: str) -> int:
        """Earlier lines do not count: they give way to what is new."""
        left = self.size * _REQUEST - self.system.size - Line.of("user", message).size
        return int(min(self.size * _BACKGROUND, left))

    def requests(self, bare_prompt: str) -> Iterator[list[Message]]:
        """What to send for the last line, then less and less for a server that finds it too long.

        There is none if the prompt cannot fit, even without its background.
        """
        *earlier, prompt = self.lines
        if self.system.size + prompt.size > self.size:
            return
        room = self.size * _REQUEST - self.system.size - prompt.size
        while kept := _latest(earlier, room):
            yield self._messages([*kept, prompt])
            room = sum(line.size for line in kept) // 2
        yield self._messages([prompt])
        if bare_prompt != prompt.text:
            yield self._messages([Line.of("user", bare_prompt)])

    def _messages(self, lines: Iterable[Line]) -> list[Message]:
        """Some chat templates insist that the two roles alternate."""
        messages: list[Message] = []
        for line in (self.system, *lines):
            if messages and messages[-1]["role"] == line.role:
                messages[-1]["content"] += f"\n\n{line.text}"
            else:
                messages.append({"role": line.role, "content": line.text})
        return messages


def _latest(lines: list[Line], room: float) -> list[Line]:
    """As many as fit, beginning with a prompt."""
    start = len(lines)
    for number in reversed(range(len(lines))):
        if (room := room - lines[number].size) < 0:
            break
        if lines[number].role == "user":
            start = number
    return lines[start:]
