"""What Claude Code's hook asks, and how it is answered."""

from pathlib import PurePath

from protocols.requests import Decision, Permission, Question
from protocols.transcript import Record
from protocols.vendors import calls, hook

QUESTION_TOOLS = ["AskUserQuestion"]
GUARDED_TOOLS = ["Bash", "Edit", "Write", "NotebookEdit", "WebFetch", "WebSearch"]


def request_in(call: Record) -> Permission | Question:
    directory = PurePath(str(call.get("cwd")))
    match call.get("tool_name"), call.get("tool_input"):
        case "AskUserQuestion", {"questions": list(questions)}:
            return calls.question(questions)
        case "Bash", {"command": str(text), **rest}:
            return calls.command(text, directory, calls.without(rest, "description"))
        case "Write", {"file_path": str(path), "content": str(content), **rest}:
            return calls.write(directory / path, content, rest)
        case "Edit", {
            "file_path": str(path),
            "old_string": str(old),
            "new_string": str(new),
            **rest,
        }:
            return calls.replace(directory / path, old, new, rest)
        case "WebFetch", {"url": str(url), **rest}:
            return calls.web("fetch", url, rest)
        case "WebSearch", {"query": str(query), **rest}:
            return calls.web("search for", query, rest)
    return calls.other(call)


def respond(call: Record, decision: Decision | None) -> Record:
    if decision is None:
        return hook.CARRY_ON
    verdict: Record = {"permissionDecision": "allow"}
    match call.get("tool_input"):
        case _ if not decision.allowed:
            reason = hook.words_for(request_in(call), decision)
            verdict = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        case {"questions": list(questions)} if call.get("tool_name") in QUESTION_TOOLS:
            # People answer all of a call's questions in one message.
            texts = [str(asked.get("question")) for asked in questions if isinstance(asked, dict)]
            answers = dict.fromkeys(texts, decision.words)
            verdict["updatedInput"] = {"questions": questions, "answers": answers}
    return {**hook.CARRY_ON, "hookSpecificOutput": {"hookEventName": "PreToolUse", **verdict}}
