"""What a vendor's transcript says about one prompt: did it arrive, and how did it end?

Each vendor decodes its own records into the entries below. `Progress` folds them, by the same
rules for a live turn and for a transcript read after a crash.
"""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from typing import Any

from attrs import evolve, field, frozen

Record = dict[str, Any]


class Cause(StrEnum):
    """Why a model did not answer. Each cause has a different cure."""

    LOGGED_OUT = "logged_out"
    LIMIT = "limit"
    UNAVAILABLE = "unavailable"
    """A local model's server is down, or not yet as the configuration says."""
    TOO_LONG = "too_long"
    API = "api"
    INTERRUPTED = "interrupted"


@frozen
class Identified:
    """The id by which the provider resumes this conversation."""

    provider_id: str


@frozen
class Prompted:
    """A prompt, as the program recorded it."""

    text: str


@frozen
class Said:
    """Text from the model. A later entry with the same key replaces it."""

    text: str
    key: str
    may_be_last: bool = False
    """Once the program is at rest, this ends the turn, even with no end marker after it."""


@frozen
class UsedTool:
    """The model called a tool, so what it said before was not yet its answer."""

    what: str = ""
    """One short line, such as `Bash: npm test`."""
    key: str | None = None
    """Set where a program records one call several times."""


def _plausible(tokens: int) -> int:
    """A server's figure may be nonsense, and must not keep its answer from being stored."""
    return min(max(tokens, 0), 10**12)


@frozen
class Usage:
    """Tokens. `input` leaves out those read from a cache, and `output` includes reasoning."""

    input: int = field(default=0, converter=_plausible)
    output: int = field(default=0, converter=_plausible)
    cached: int = field(default=0, converter=_plausible)


@frozen
class Spent:
    """The `Usage` of one request. A later entry with the same key replaces it."""

    key: str
    input: int
    output: int
    cached: int


@frozen
class Ended:
    """The program finished the turn."""


@frozen
class Trouble:
    """The program gave up on the turn."""

    cause: Cause
    detail: str
    resets_at: float | None = None
    """For a limit, when it lifts, in seconds since the epoch."""


@frozen
class Compacting:
    """The program may be compacting, which can hold back the record of a prompt."""


@frozen
class Compacted:
    """The conversation so far was replaced by a summary."""


Entry = Identified | Prompted | Said | UsedTool | Spent | Ended | Trouble | Compacting | Compacted


@frozen
class Answer:
    text: str


@frozen
class Progress:
    """The fate of one prompt, from the entries written since it was typed."""

    prompt: str
    provider_id: str | None = None
    delivered: bool = False
    compacting: bool = False
    compacted: bool = False
    outcome: Answer | Trouble | None = None
    doing: str = ""
    """The latest tool call."""
    steps: int = 0
    """How many tool calls there have been."""
    usage: Usage = Usage()
    _counted: Mapping[str, Spent | UsedTool] = field(factory=dict, repr=False, hash=False)
    _said: tuple[Said, ...] = ()
    _in_tool: bool = False

    def after(self, entries: Iterable[Entry]) -> "Progress":
        counted = dict(self._counted)  # copied once, and not for each entry
        progress = evolve(self, counted=counted)
        for entry in entries:
            if isinstance(entry, Spent | UsedTool) and progress._is_under_way():
                progress = progress._counting(entry, counted.get(entry.key or ""))
                if entry.key:
                    counted[entry.key] = entry
            progress = progress._after(entry)
        return progress

    def at_rest(self) -> "Progress":
        """Conclude what can be concluded once the program is known to be idle or dead."""
        if self._said and self._said[-1].may_be_last and not self._in_tool:
            return self._after(Ended())
        return self

    def _is_under_way(self) -> bool:
        return (self.delivered or self.compacting) and self.outcome is None

    def _counting(self, entry: Spent | UsedTool, earlier: Spent | UsedTool | None) -> "Progress":
        if isinstance(entry, UsedTool):
            return self if earlier else evolve(self, doing=entry.what, steps=self.steps + 1)
        total, replaced = self.usage, earlier if isinstance(earlier, Spent) else Usage()
        usage = Usage(
            total.input + entry.input - replaced.input,
            total.output + entry.output - replaced.output,
            total.cached + entry.cached - replaced.cached,
        )
        return evolve(self, usage=usage)

    def _after(self, entry: Entry) -> "Progress":
        match entry:
            case Identified(provider_id) if self.provider_id is None:
                return evolve(self, provider_id=provider_id)
            case Compacting() if not self.delivered:
                return evolve(self, compacting=True)
            case Compacted():
                return evolve(self, compacting=False, compacted=True)
            case Prompted(text) if not self.delivered and _holds(text, self.prompt):
                return evolve(self, delivered=True, compacting=False)
            case Ended() | Trouble() if not self.delivered:
                return evolve(self, compacting=False)
        return self._during_turn(entry) if self.delivered and self.outcome is None else self

    def _during_turn(self, entry: Entry) -> "Progress":
        match entry:
            case Said(text, key) if text.strip():
                said = {} if self._in_tool else {s.key: s for s in self._said}
                return evolve(self, said=tuple({**said, key: entry}.values()), in_tool=False)
            case UsedTool():
                return evolve(self, in_tool=True)
            case Ended():
                return evolve(self, outcome=Answer("\n\n".join(s.text for s in self._said)))
            case Trouble():
                return evolve(self, outcome=entry)
        return self


def records(lines: Iterable[bytes]) -> Iterator[Record]:
    """Parse JSON lines, passing over the torn ones that a killed program leaves."""
    for line in lines:
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(record, dict):
            yield record


def count(usage: Record, *names: str) -> int:
    """The sum of those token counts that a record has."""
    return sum(value for name in names if isinstance(value := usage.get(name), int) and value > 0)


def _holds(recorded: str, prompt: str) -> bool:
    # A program that respells some rare character has still sent the prompt. Calling that
    # undelivered would ask the model twice.
    if prompt in recorded:
        return True
    letters = _letters(prompt)
    return bool(letters) and letters in _letters(recorded)


def _letters(text: str) -> str:
    # Hangul's fillers are invisible, yet count as letters.
    return re.sub(r"[\W\u115f\u1160]+", "", unicodedata.normalize("NFKD", text))
