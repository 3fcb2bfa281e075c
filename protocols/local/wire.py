"""Reading what an OpenAI-compatible server answers."""

import json
import re
from collections.abc import Sequence
from typing import Any

from attrs import frozen

from protocols.text import storable
from protocols.tools import ToolSpec
from protocols.transcript import Cause, Trouble, Usage

_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_TOO_LONG = re.compile(r"context.(?:length|size|window)|too long|too many tokens", re.IGNORECASE)
_DETAIL_LENGTH = 300
_NAMES_SHOWN = 8
_CAUSES = {
    401: Cause.LOGGED_OUT,
    403: Cause.LOGGED_OUT,
    404: Cause.UNAVAILABLE,  # a wrong address, or a model that has not been pulled
    413: Cause.TOO_LONG,
    429: Cause.LIMIT,
    502: Cause.UNAVAILABLE,
    503: Cause.UNAVAILABLE,  # llama.cpp, while it loads
}
_NOT_UNDERSTOOD = Trouble(Cause.UNAVAILABLE, "its answer is not OpenAI's API; check `base_url`")


@frozen
class Listed:
    name: str
    context_tokens: int | None


@frozen
class Call:
    id: str
    name: str
    arguments: dict[str, Any] | None
    """None if the model wrote something other than a JSON object."""


@frozen
class Completion:
    text: str
    calls: Sequence[Call]
    usage: Usage
    was_cut: bool = False

    @property
    def message(self) -> dict[str, Any]:
        """As the next request must repeat it."""
        calls = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments or {})},
            }
            for call in self.calls
        ]
        return {"role": "assistant", "content": self.text, "tool_calls": calls}


def offered(tools: Sequence[ToolSpec]) -> list[dict[str, Any]]:
    functions = (
        {"name": tool.name, "description": tool.description, "parameters": tool.schema}
        for tool in tools
    )
    return [{"type": "function", "function": function} for function in functions]


def thinking(enabled: bool | None) -> dict[str, object]:
    """vLLM and llama.cpp have one switch. Ollama has another, and thinks unless told not to."""
    if enabled is None:
        return {}
    switches: dict[str, object] = {"chat_template_kwargs": {"enable_thinking": enabled}}
    return switches if enabled else switches | {"reasoning_effort": "none"}


def completion(status: int, body: bytes) -> Completion | Trouble:
    if status != 200:
        return refusal(status, body)
    match _parse(body):
        case {"choices": [{"message": dict(message)} as choice, *_], **rest}:
            content, calls = message.get("content"), message.get("tool_calls")
            text = _THINKING.sub("", storable(content)).strip() if isinstance(content, str) else ""
            was_cut = bool(text) and choice.get("finish_reason") == "length"
            return Completion(text, _calls(calls), _usage(rest.get("usage")), was_cut)
        case {"error": _}:
            return refusal(status, body)
    return _NOT_UNDERSTOOD


def models(status: int, body: bytes) -> list[Listed] | Trouble:
    if status != 200:
        trouble = refusal(status, body)
        return trouble if status in _CAUSES else Trouble(Cause.UNAVAILABLE, trouble.detail)
    match _parse(body):
        case {"data": list(entries)}:
            return [_listed(entry) for entry in entries if isinstance(entry, dict)]
        case {"data": None}:  # Ollama, with nothing pulled
            return []
    return _NOT_UNDERSTOOD


def choose_model(listing: list[Listed] | Trouble, wanted: str | None) -> Listed | Trouble:
    """A named model need not be listed: some servers list nothing, or answer to any name."""
    if wanted and isinstance(listing, Trouble):
        return Listed(wanted, None) if listing.detail.startswith("HTTP 4") else listing
    if isinstance(listing, Trouble):
        return listing
    if wanted:
        named = [model for model in listing if model.name == wanted or len(listing) == 1]
        return Listed(wanted, named[0].context_tokens if named else None)
    if len(listing) == 1:
        return listing[0]
    names = ", ".join(model.name for model in listing[:_NAMES_SHOWN]) or "none"
    return Trouble(Cause.UNAVAILABLE, f"set `model` to one that the server has (it lists {names})")


def refusal(status: int, body: bytes) -> Trouble:
    match _parse(body):
        case {"error": {"message": str(why)}} | {"error": str(why)} | {"message": str(why)}:
            detail = f"HTTP {status}: {' '.join(why.split())[:_DETAIL_LENGTH]}"
        case _:
            detail = f"HTTP {status}"
    if status in _CAUSES:
        return Trouble(_CAUSES[status], detail)
    if status // 100 == 3:
        return Trouble(Cause.UNAVAILABLE, f"{detail}, a redirection; check `base_url`")
    too_long = _TOO_LONG.search(body.decode(errors="replace"))
    return Trouble(Cause.TOO_LONG if too_long else Cause.API, detail)


def _calls(calls: object) -> list[Call]:
    found = []
    for number, call in enumerate(calls if isinstance(calls, list) else ()):
        match call:
            case {"function": {"name": str(name), **function}}:
                given = function.get("arguments") or {}
                arguments = _parse(given) if isinstance(given, str) else given
                usable = arguments if isinstance(arguments, dict) else None
                found.append(Call(str(call.get("id") or f"call{number:05}"), name, usable))
    return found


def _usage(usage: object) -> Usage:
    match usage:
        case {"prompt_tokens": int(read), "completion_tokens": int(written)}:
            match usage:
                case {"prompt_tokens_details": {"cached_tokens": int(cached)}}:
                    return Usage(max(read - cached, 0), written, cached)
            return Usage(read, written)
    return Usage()


def _listed(entry: dict[str, Any]) -> Listed:
    match entry:  # vLLM's way, then llama.cpp's
        case {"max_model_len": int(size)} | {"meta": {"n_ctx": int(size)}} if size > 0:
            return Listed(str(entry.get("id")), size)
    return Listed(str(entry.get("id")), None)


def _parse(body: bytes | str) -> object:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None
