"""Gemini CLI's transcript."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from protocols.transcript import (
    Cause,
    Compacted,
    Entry,
    Identified,
    Prompted,
    Record,
    Said,
    Spent,
    Trouble,
    UsedTool,
    count,
)
from protocols.vendors import calls

TOO_LONG = Trouble(Cause.TOO_LONG, "the prompt does not fit in the context window")
OVERFLOW = "Sending this message ("
_CAUSES = {
    Cause.TOO_LONG: r"input token count|exceeds the maximum number of tokens",
    Cause.LOGGED_OUT: r"api.key.{0,20}(valid|expired|leaked)|unauthenticated|invalid_grant|\b401\b",
    Cause.LIMIT: r"quota|exhausted|rate.limit|spend(ing)? cap|billing|credits|\b429\b",
}


def decode(record: Record) -> Iterable[Entry]:
    yield from _spent(record)
    match record:
        case {"sessionId": str(provider_id)} | {"$set": {"sessionId": str(provider_id)}}:
            yield Identified(provider_id)
        case {"type": "user", "content": [{"text": str(text)}, *_]}:
            if not text.startswith(("<session_context>", "<state_snapshot>")):
                yield Prompted(text)
        case {"type": "gemini", "toolCalls": [_, *_] as used}:
            yield from map(_used, used)  # written again as each of them ends
        # Synthetic replies, and those that compaction writes again, have a list for content.
        case {"type": "gemini", "id": str(key), "content": str(text)}:
            yield Said(text, key, may_be_last=True)
        case {"type": "error", "content": str(text)}:
            yield _trouble(text, str(record.get("timestamp")))
        case {"type": "info", "content": "Request cancelled."}:
            yield Trouble(Cause.INTERRUPTED, "the turn was cancelled")
        case {"type": "info", "content": str(text)} if text.startswith("Context compressed"):
            yield Compacted()
        case {"type": "info", "content": str(text)} if text.startswith(OVERFLOW):
            yield TOO_LONG


def _used(call: object) -> UsedTool:
    match call:
        case {"id": str(key), "name": name, "args": arguments}:
            return UsedTool(calls.in_brief(name, arguments), key)
    return UsedTool()


def _spent(record: Record) -> Iterable[Entry]:
    match record:
        case {"type": "gemini", "id": str(key), "tokens": dict(tokens)}:
            cached = count(tokens, "cached")
            fresh = max(count(tokens, "input", "tool") - cached, 0)
            yield Spent(key, fresh, count(tokens, "output", "thoughts"), cached)


def _trouble(text: str, timestamp: str) -> Trouble:
    cause = next((c for c, signs in _CAUSES.items() if re.search(signs, text, re.I)), Cause.API)
    resets_at = None
    if cause is Cause.LIMIT and (wait := re.search(r"retry (?:in|after) ([\d.]+)s", text)):
        with suppress(ValueError):
            resets_at = datetime.fromisoformat(timestamp).timestamp() + float(wait[1])
    # The API's own message, which may be wrapped in JSON more than once.
    messages = re.findall(r'message\\*": ?\\*"([^"\\{]+)', text)
    detail = messages[-1] if messages else text.removeprefix("[API Error: ").partition("\n")[0]
    return Trouble(cause, detail.removesuffix("]")[:200], resets_at)
