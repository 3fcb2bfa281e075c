"""OpenAI's Responses API, as Codex CLI speaks it."""

import json
import shlex
import uuid

from tests.support.model.script import Ask, Call, Drip, Fail, Read, Request, Run, Say, Use, Write
from tests.support.model.server import Response

RESETS_AT = 4_102_444_800
SUMMARY = "A summary of the conversation so far."
WORKSPACE = "made-up-workspace"

_INJECTED = ("<", "# AGENTS.md", "Another language model started")
_REFUSALS = {
    "unauthorized": (401, {"code": "invalid_api_key", "message": "Incorrect API key provided"}),
    "rate_limit": (429, {"code": "rate_limit_exceeded", "message": "Rate limit reached"}),
    "quota": (429, {"type": "usage_limit_reached", "message": "Limit", "resets_at": RESETS_AT}),
    "server": (500, {"type": "server_error", "message": "The server had an error"}),
    "bad_request": (400, {"type": "invalid_request_error", "message": "Unsupported value"}),
}


def respond(path, headers, body, decide):
    if path.endswith("/accounts/check"):  # where a ChatGPT login's workspace is served
        routing = {
            "workspace_backend_origin": f"https://{headers['host']}",
            "account_routing_override": "NO_CONSTRAINT",
        }
        return Response.json({"accounts": [{"id": WORKSPACE, **routing}]})
    if not path.endswith("/responses") or not body:
        return Response.json({"error": {"message": "Not found"}}, 404)
    body = json.loads(body)
    purpose = json.loads(headers.get("x-codex-turn-metadata", "{}"))
    if purpose.get("request_kind") == "compaction":
        return _stream([_message(SUMMARY)])
    if purpose.get("thread_source") == "thread_title":
        return _stream([_message('{"title": "A title"}')])
    return _act(decide(_request(headers, body)))


def _request(headers, body):
    system, prompts, results = [body.get("instructions", "")], [], []
    tools = list(body.get("tools", []))
    for item in body["input"]:
        tools += item.get("tools", [])
        if item.get("role") == "user" and not _text(item["content"]).startswith(_INJECTED):
            prompts.append(_text(item["content"]))
            results = []
        elif "content" in item and item.get("role") in ("user", "developer"):
            system.append(_text(item["content"]))
        elif "output" in item:
            results.append(_text(item["output"]))
    return Request(
        vendor="codex",
        key=headers.get("authorization", "").removeprefix("Bearer "),
        model=body["model"],
        system="\n".join(system),
        prompts=prompts,
        tool_results=results,
        tools=[t.get("name", t["type"]) for group in tools for t in group.get("tools", [group])],
        body=body,
    )


def _text(content):
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


def _act(action):
    match _as_call(action):
        case Say(text):
            return _stream([_message(text)], action)
        case Drip(text, reached):
            events = [
                {"type": "response.created", "response": {}},
                {"type": "response.output_item.added", "item": _message("")},
                {"type": "response.output_text.delta", "delta": text},
            ]
            return Response.events(events, stalled=reached)
        case Run(command, preface):
            said = [_message(preface, "commentary")] if preface else []
            return _stream([*said, _call("exec_command", {"cmd": command, "login": False})])
        case Call(name, arguments):
            return _stream([_call(name, arguments)])
        case Fail("dropped"):
            return Response.events([{"type": "response.created", "response": {}}], dropped=True)
        case Fail("too_long"):
            error = {"code": "context_length_exceeded", "message": "Your input is too long"}
            return Response.events([{"type": "response.failed", "response": {"error": error}}])
        case Fail(kind):
            status, error = _REFUSALS[kind]
            return Response.json({"error": error}, status)
    raise ValueError(f"no such action: {action!r}")


def _as_call(action):
    match action:
        case Read(path):  # Codex reads files with its shell
            return Run(f"cat {shlex.quote(str(path))}")
        case Write(path, text):
            added = "".join(f"+{line}\n" for line in text.splitlines())
            patch = f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch"
            return Call("apply_patch", {"input": patch})
        case Ask(text):
            options = [{"label": label, "description": label} for label in ("Yes", "No")]
            question = {"id": "q", "question": text, "header": "Question", "options": options}
            return Call("request_user_input", {"questions": [question]})
        case Use(name, arguments):
            return Call(f"mcp__helix.{name}", arguments)
    return action


def _message(text, phase="final_answer"):
    return {
        "type": "message",
        "id": _id("msg"),
        "role": "assistant",
        "phase": phase,
        "content": [{"type": "output_text", "text": text}],
    }


def _call(name, arguments):
    """Script a tool that takes free text, such as `apply_patch`, with `{"input": text}`."""
    namespace, _, name = name.rpartition(".")
    call = {"name": name, "call_id": _id("call"), **({"namespace": namespace} if namespace else {})}
    if list(arguments) == ["input"]:
        return {"type": "custom_tool_call", **call, **arguments}
    return {"type": "function_call", **call, "arguments": json.dumps(arguments)}


def _stream(items, said=None):
    said = said or Say("")
    usage = {
        "input_tokens": said.tokens_used + said.cached_tokens,
        "input_tokens_details": {"cached_tokens": said.cached_tokens},
        "output_tokens": said.output_tokens,
        "total_tokens": said.tokens_used + said.cached_tokens + said.output_tokens,
    }
    response = {"id": _id("resp")}
    return Response.events(
        [
            {"type": "response.created", "response": response},
            *({"type": "response.output_item.done", "item": item} for item in items),
            {"type": "response.completed", "response": {**response, "usage": usage}},
        ]
    )


def _id(kind):
    return f"{kind}_{uuid.uuid4().hex}"
