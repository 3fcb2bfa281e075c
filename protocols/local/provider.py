"""The transcript that Helix keeps for a local model, in place of a vendor's program."""

import json
import re
from collections.abc import Iterator

from protocols.local.wire import Call, Completion
from protocols.markdown import fences
from protocols.provider import Provider
from protocols.transcript import (
    Cause,
    Compacted,
    Ended,
    Entry,
    Identified,
    Prompted,
    Record,
    Said,
    Spent,
    Trouble,
    Usage,
    UsedTool,
)

# Servers tokenise these as the chat template's own, so a post could end its turn and begin another.
_CONTROL_TOKEN = re.compile(
    r"<(?=[|\N{FULLWIDTH VERTICAL LINE}]|/?s>|</?SYS>>|(?:start|end)_of_turn>|[be]os>"
    r"|/?(?:think|tool_call|tool_response)>)"
    r"|\[(?=/?(?:INST|SYSTEM_PROMPT|TOOL_CALLS|TOOL_RESULTS|AVAILABLE_TOOLS)\])"
)

ANSWER = "answer"
"""The key of the model's own words."""
_CUT_SHORT = "_(The model's limit on length cut this answer short.)_"
_LONGEST_STEP = 160
COMPACTED: Record = {"compacted": True}


class Local(Provider):
    name = "local"
    title = "the model's server"

    def transcripts(self, provider_id: str | None) -> str:
        return f"local/{provider_id or '*'}.jsonl"

    def decode(self, record: Record) -> Iterator[Entry]:
        match record:
            case {"prompt": str(text), "conversation": str(provider_id)}:
                yield from (Identified(provider_id), Prompted(text))
            case {"answer": str(text)}:
                yield Said(_closed(text) if record.get("cut") else text, ANSWER)
                yield from [Said(_CUT_SHORT, "note")] * bool(record.get("cut"))
                yield Ended()
            case {"tool": str(what)}:
                yield UsedTool(what)
            case {"request": str(key), "usage": [int(read), int(written), int(cached)]}:
                yield Spent(key, read, written, cached)
            case {"compacted": True}:
                yield Compacted()
            case {"trouble": str(cause), "detail": str(detail)} if cause in list(Cause):
                yield Trouble(Cause(cause), detail, record.get("resets_at"))

    def spell(self, text: str) -> str:
        return _CONTROL_TOKEN.sub("\\g<0>\N{ZERO WIDTH SPACE}", text)


def _closed(text: str) -> str:
    """An answer that was cut short may have ended within its code."""
    unclosed = [fence for fence in fences(text) if not (fence.closed or fence.depth)]
    return f"{text}\n{unclosed[-1].markup}" if unclosed else text


def prompt_record(provider_id: str, prompt: str) -> Record:
    return {"conversation": provider_id, "prompt": prompt}


def tool_record(call: Call) -> Record:
    first = next(iter((call.arguments or {}).values()), "")
    return {"tool": " ".join(f"{call.name}: {first}"[:_LONGEST_STEP].split()).removesuffix(":")}


def usage_record(key: str, usage: Usage) -> Record:
    return {"request": key, "usage": [usage.input, usage.output, usage.cached]}


def outcome_record(outcome: Completion | Trouble) -> Record:
    if isinstance(outcome, Completion):
        return {"answer": outcome.text, "cut": outcome.was_cut}
    return {"trouble": outcome.cause, "detail": outcome.detail, "resets_at": outcome.resets_at}


def encode(record: Record) -> bytes:
    return json.dumps(record).encode() + b"\n"
