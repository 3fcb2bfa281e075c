"""The control socket's wire format: one JSON object a line, each carrying the version.

→ {"version": 1, "action": "seat.restart", "arguments": {"seat": "claude"}}
← {"version": 1, "result": {...}}        or        {"version": 1, "error": "..."}
"""

import json
from typing import Any

VERSION = 1
LINE_LIMIT = 256 * 1024
"""For a request. A result may be longer."""


class ControlError(Exception):
    """The line was not understood, or the daemon refused what it asked."""


def encode_request(action: str, arguments: dict[str, Any]) -> bytes:
    return _line(action=action, arguments=arguments)


def decode_request(line: bytes) -> tuple[str, dict[str, Any]]:
    match _parse(line):
        case {"action": str(action), **rest} if isinstance(rest.get("arguments", {}), dict):
            return action, rest.get("arguments", {})
    raise ControlError('a request needs a string "action", and "arguments" must be an object')


def encode_result(result: object) -> bytes:
    return _line(result=result)


def encode_error(message: str) -> bytes:
    return _line(error=message)


def decode_result(line: bytes) -> Any:
    response = _parse(line)
    if "error" in response:
        raise ControlError(response["error"])
    if "result" not in response:
        raise ControlError('a response needs a "result" or an "error"')
    return response["result"]


def _line(**fields: object) -> bytes:
    return json.dumps({"version": VERSION, **fields}, default=str).encode() + b"\n"


def _parse(line: bytes) -> dict[str, Any]:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise ControlError(f"not a line of JSON: {error}") from None
    if not isinstance(message, dict) or message.get("version") != VERSION:
        raise ControlError(
            f"this Helix speaks version {VERSION} of the control protocol; "
            "run the command and the daemon from the same release"
        )
    return message
