"""What Codex CLI's hook asks."""

import re
from pathlib import PurePath

from protocols.requests import Permission, Question
from protocols.transcript import Record
from protocols.vendors import calls

QUESTION_TOOLS = ["request_user_input", "request_user_input_async"]
GUARDED_TOOLS = ["Bash", "apply_patch"]

_PATCHED = re.compile(r"^\s*\*\*\* (?:\w+ File|Move to): (.*)", re.MULTILINE)


def request_in(call: Record) -> Permission | Question | None:
    directory = PurePath(str(call.get("cwd")))
    match call.get("tool_name"), call.get("tool_input"):
        case name, {"questions": list(questions)} if name in QUESTION_TOOLS:
            return calls.question(questions)
        case "Bash", {"command": str(text), **rest}:
            return calls.command(text, directory, rest)
        case "apply_patch", _ if call.get("parent_tool_use_id"):
            return None  # part of a command that has just been allowed
        case "apply_patch", {"command": str(text)}:
            return calls.patch((directory / path for path in patched(text)), text, directory)
    return calls.other(call)


def patched(patch: str) -> list[str]:
    """Every path that a patch adds, changes, moves or deletes."""
    return _PATCHED.findall(patch)
