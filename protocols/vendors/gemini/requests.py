"""What Gemini CLI's hook asks."""

from pathlib import PurePath

from protocols.requests import Permission, Question
from protocols.transcript import Record
from protocols.vendors import calls

QUESTION_TOOLS = ["ask_user"]
GUARDED_TOOLS = ["google_web_search", "replace", "run_shell_command", "web_fetch", "write_file"]


def request_in(call: Record) -> Permission | Question:
    directory = PurePath(str(call.get("cwd")))
    match call.get("tool_name"), call.get("tool_input"):
        case "ask_user", {"questions": list(questions)}:
            return calls.question(questions)
        case "run_shell_command", {"command": str(text), **rest}:
            directory /= str(rest.pop("dir_path", ""))
            return calls.command(text, directory, calls.without(rest, "description"))
        case "write_file", {"file_path": str(path), "content": str(content), **rest}:
            return calls.write(directory / path, content, rest)
        case "replace", {
            "file_path": str(path),
            "old_string": str(old),
            "new_string": str(new),
            **rest,
        }:
            return calls.replace(directory / path, old, new, calls.without(rest, "instruction"))
        case "web_fetch", {"prompt": str(text), **rest}:
            return calls.web("fetch each address in", text, rest)
        case "google_web_search", {"query": str(query), **rest}:
            return calls.web("search for", query, rest)
    return calls.other(call)
