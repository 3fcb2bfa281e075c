"""Reading what an OpenAI-compatible server answers."""

import json
import re
from typing import Any

from attrs import frozen

from protocols.transcript import Answer, Cause, Trouble

_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_TOO_LONG = re.compile(r"context.(?:length|size|window)|too long|too many tokens", re.IGNORECASE)
_CUT_SHORT = "\n\n_(The model's limit on length cut this answer short.)_"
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


def completion(status: int, body: bytes) -> Answer | Trouble:
    if status != 200:
        return refusal(status, body)
    match _parse(body):
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            content = message.get("content")
            text = _THINKING.sub("", content).strip() if isinstance(content, str) else ""
            return Answer(
                text + _CUT_SHORT * bool(text and choice.get("finish_reason") == "length")
            )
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


def _listed(entry: dict[str, Any]) -> Listed:
    match entry:  # vLLM's way, then llama.cpp's
        case {"max_model_len": int(size)} | {"meta": {"n_ctx": int(size)}} if size > 0:
            return Listed(str(entry.get("id")), size)
    return Listed(str(entry.get("id")), None)


def _parse(body: bytes) -> object:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None
