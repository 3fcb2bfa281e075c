"""Codex CLI's transcript."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from protocols.transcript import (
    Cause,
    Compacted,
    Compacting,
    Ended,
    Entry,
    Identified,
    Prompted,
    Record,
    Said,
    Spent,
    Trouble,
    UsedTool,
    count,
    records,
)
from protocols.vendors import calls
from protocols.vendors.codex import requests

# Looked for in an error's `codex_error_info`, which is a name or an object with an HTTP status.
_CAUSES = {
    Cause.LOGGED_OUT: re.compile("unauthorized|401"),
    Cause.LIMIT: re.compile("usage_limit|rate_limit|402|429"),
    Cause.TOO_LONG: re.compile("context_window|413"),
}
# Newer models call their tools from a script.
_SCRIPTED_CALL = re.compile(
    r"""tools\.(?P<tool>\w+)\((?:\s*\{\s*"?cmd"?:\s*(["'`])(?P<command>.{0,1000}?)(?<!\\)\2)?"""
)
_RESET = re.compile(r"again at (?:(\w{3} \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)")


def decode(record: Record) -> Iterable[Entry]:
    # Messages come from events: response items also hold injected context and summaries.
    match record.get("type"), record.get("payload"):
        case "event_msg", {"type": "task_started"}:
            yield Compacting()  # nothing else is written before a compaction ends
        case "event_msg", {"type": "item_completed", "thread_id": str(thread), "item": item}:
            yield from _messages(thread, item)
        case "response_item", {"type": "function_call" | "custom_tool_call"} as call:
            yield UsedTool(_in_brief(call))
        case "token_usage_record", {"response_id": str(key), "usage": dict(usage)}:
            cached = count(usage, "cached_input_tokens")
            yield Spent(
                key,
                max(count(usage, "input_tokens") - cached, 0),
                count(usage, "output_tokens"),
                cached,
            )
        case "compacted", _:
            yield Compacted()
        case "event_msg", {"type": "task_complete", "error": dict(error)}:
            yield _trouble(error, str(record.get("timestamp")))
        case "event_msg", {"type": "task_complete"}:
            yield Ended()
        case "event_msg", {"type": "turn_aborted"}:
            yield Trouble(Cause.INTERRUPTED, "the turn was interrupted")


def _in_brief(call: Any) -> str:
    match call:
        case {"name": "apply_patch", "input": str(patch)}:
            return calls.in_brief("apply_patch", {"path": " ".join(requests.patched(patch))})
        case {"name": "exec", "input": str(script)} if found := _SCRIPTED_CALL.search(script):
            return calls.in_brief(found["tool"], {"cmd": found["command"]})
    arguments = records([str(call.get("arguments")).encode(errors="replace")])
    return calls.in_brief(call.get("name"), next(arguments, None))


def _messages(thread: str, item: object) -> Iterable[Entry]:
    match item:
        case {"type": "UserMessage", "content": list(parts)}:
            yield Identified(thread)
            yield Prompted(_text(parts))
        case {"type": "AgentMessage", "phase": "commentary"}:
            pass
        case {"type": "AgentMessage", "id": str(key), "content": list(parts)}:
            yield Said(_text(parts), key)


def _text(parts: list[object]) -> str:
    texts = (part.get("text") for part in parts if isinstance(part, dict))
    return "".join(text for text in texts if isinstance(text, str))


def _trouble(error: Record, timestamp: str) -> Trouble:
    kind = str(error.get("codex_error_info"))
    cause = next((cause for cause, sign in _CAUSES.items() if sign.search(kind)), Cause.API)
    # A gateway's address is not for the room to see.
    message = str(error.get("message") or "the request failed")[:1000]
    detail = " ".join(re.sub(r", url: \S+| for url \(\S+", "", message).split())[:300]
    return Trouble(cause, detail, _resets_at(detail, timestamp) if cause is Cause.LIMIT else None)


def _resets_at(message: str, timestamp: str) -> float | None:
    """The end of the minute that the message names. It leaves out the date if that is today's."""
    if not (found := _RESET.search(message)):
        return None
    day, year, time = found.groups()
    try:
        date = f"{day} {year}" if day else f"{datetime.fromisoformat(timestamp):%b %d %Y}"
        minute = datetime.strptime(f"{date} {time}", "%b %d %Y %I:%M %p")
        return minute.replace(tzinfo=UTC).timestamp() + 60
    except ValueError:
        return None
