"""Claude Code's transcript."""

from collections.abc import Iterator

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
    UsedTool,
    count,
)
from protocols.vendors import calls


def decode(record: Record) -> Iterator[Entry]:
    match record:
        case {"isSidechain": True} | {"isMeta": True} | {"isCompactSummary": True}:
            pass
        case {"type": "system", "subtype": "turn_duration"}:
            yield Ended()
        case {"type": "system", "subtype": "compact_boundary"}:
            yield Compacted()
        case {"type": "user", "sessionId": str(session), "message": {"content": str(text)}}:
            yield Identified(session)
            yield Prompted(text)
        case {"type": "user", "message": {"content": [{"text": str(text)}]}}:
            if text.startswith("[Request interrupted by user"):
                yield Trouble(Cause.INTERRUPTED, "Interrupted at the terminal")
        case {"type": "assistant"}:
            yield from _spent(record)
            yield from _reply(record)


def _reply(record: Record) -> Iterator[Entry]:
    """The program writes one record for each block of a reply."""
    match record:
        case {"isApiErrorMessage": True, "message": {"content": [{"text": str(text)}, *_]}}:
            yield _trouble(record, text)
        case {"message": {"model": "<synthetic>"}} | {"isAbortedMidStream": True}:
            pass
        case {"message": {"content": [{"type": "tool_use"} as call]}}:
            yield UsedTool(calls.in_brief(call.get("name"), call.get("input")))
        case {"message": {"content": [{"text": str(text)}]} as message}:
            # A kill can fall between the last reply and the record of the turn's end.
            last = message.get("stop_reason") == "end_turn"
            yield Said(text, str(record.get("uuid")), may_be_last=last)


def _spent(record: Record) -> Iterator[Entry]:
    match record.get("message"):
        case {"id": str(key), "usage": dict(usage)}:
            fresh = count(usage, "input_tokens", "cache_creation_input_tokens")
            yield Spent(
                key, fresh, count(usage, "output_tokens"), count(usage, "cache_read_input_tokens")
            )


def _trouble(record: Record, text: str) -> Trouble:
    # What follows the first sentence is advice for someone at the terminal.
    detail = text.partition(". ")[0][:200]
    match record:
        case {"error": "authentication_failed"}:
            return Trouble(Cause.LOGGED_OUT, detail.partition(" · ")[0])
        case {"error": "rate_limit", "quotaLimits": {"resetsAt": int(time) | float(time)}}:
            return Trouble(Cause.LIMIT, detail, time)
        case {"error": "rate_limit" | "billing_error"}:
            return Trouble(Cause.LIMIT, detail)
        case {"error": "invalid_request"} if text.startswith("Prompt is too long"):
            return Trouble(Cause.TOO_LONG, "Prompt is too long")
    return Trouble(Cause.API, detail)
