"""OpenAI's Chat Completions API, as local servers speak it."""

import json
import shlex
import uuid

from tests.support.model.script import Ask, Call, Drip, Fail, Read, Request, Run, Say, Use, Write
from tests.support.model.server import Response

MODEL = "made-up-model"
CONTEXT_TOKENS = 32_768

_REFUSALS = {
    "unauthorized": (401, "Invalid API key"),
    "rate_limit": (429, "Rate limit reached"),
    "quota": (429, "Quota exceeded"),
    "server": (500, "The server had an error"),
    "bad_request": (400, "Unsupported value"),
    "too_long": (400, "the request exceeds the available context size"),
}


def respond(path, headers, body, decide):
    if path == "/v1/models":
        return Response.json({"data": [{"id": MODEL, "max_model_len": CONTEXT_TOKENS}]})
    if path != "/v1/chat/completions":
        return Response.json({"error": {"message": "Not found"}}, 404)
    body = json.loads(body)
    system, *everything = body["messages"]
    rest = [m for m in everything if m["role"] != "tool" and not m.get("tool_calls")]
    if [m["role"] for m in rest] != ["user", *["assistant", "user"] * (len(rest) // 2)]:
        return Response.json({"error": {"message": "Conversation roles must alternate"}}, 400)
    request = Request(
        vendor="local",
        key=headers.get("authorization", "").removeprefix("Bearer "),
        model=body["model"],
        system=system["content"],
        prompts=[_text(message["content"]) for message in rest[::2]],
        tool_results=[m["content"] for m in everything if m["role"] == "tool"],
        tools=[tool["function"]["name"] for tool in body.get("tools", [])],
        body=body,
    )
    return _act(decide(request))


def _text(content):
    return content if isinstance(content, str) else content[0]["text"]


def _reply(message, read=100, written=10, cached=0):
    usage = {
        "prompt_tokens": read + cached,
        "completion_tokens": written,
        "prompt_tokens_details": {"cached_tokens": cached},
    }
    choice = {"message": {"role": "assistant", **message}, "finish_reason": "stop"}
    return Response.json({"choices": [choice], "usage": usage})


def _act(action):
    match action:
        case Say(text, read, written, cached):
            return _reply({"content": text}, read, written, cached)
        case Drip(reached=reached):
            return Response(b"{", stalled=reached)
        case Run(command):
            return _act(Use("run_command", {"command": command}))
        case Read(path):
            return _act(Use("read_file", {"path": str(path)}))
        case Write(path, text):
            return _act(Run(f"printf %s {shlex.quote(text)} > {shlex.quote(str(path))}"))
        case Ask(text):
            return _act(Use("ask_people", {"question": text}))
        case Use(name, arguments) | Call(name, arguments):
            function = {"name": name, "arguments": json.dumps(arguments)}
            return _reply({"tool_calls": [{"id": uuid.uuid4().hex, "function": function}]})
        case Fail("dropped"):
            return Response(b"{", dropped=True)
        case Fail(kind):
            status, why = _REFUSALS[kind]
            return Response.json({"error": {"message": why}}, status)
        case _:
            raise ValueError(f"no such action: {action!r}")
