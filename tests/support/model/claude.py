"""Anthropic's Messages API, as far as Claude Code uses it."""

import json
import time
import uuid

from tests.support.model.script import Ask, Call, Drip, Fail, Read, Request, Run, Say, Use, Write
from tests.support.model.server import Response

SUMMARY = "<summary>What was said so far, in short.</summary>"
PLAN_RESETS_IN = 7200
FAILURES = {
    "unauthorized": (401, "authentication_error", "invalid x-api-key"),
    "rate_limit": (429, "rate_limit_error", "This request would exceed your rate limit."),
    "quota": (400, "invalid_request_error", "Your credit balance is too low to access the API."),
    "server": (500, "api_error", "Internal server error"),
    "bad_request": (400, "invalid_request_error", "The request is malformed."),
    "too_long": (400, "invalid_request_error", "prompt is too long: 2000001 tokens > 1000000"),
}


def respond(path, headers, body, decide):
    if path.partition("?")[0] != "/v1/messages":
        return _error(404, "not_found_error", "Not found")
    request = _request(headers, json.loads(body))
    compacting = any(
        text.startswith("CRITICAL: Respond with TEXT") for text in request.prompts[-1:]
    )
    match Say(SUMMARY) if compacting else _as_call(decide(request)):
        case Say(text) as said:
            return Response.events(_events(request, [_text(text)], said))
        case Drip(text, reached):
            return Response.events(_events(request, [_text(text)])[:3], stalled=reached)
        case Run(command, preface):
            blocks = [_text(preface)] if preface else []
            blocks.append(_tool_use("Bash", {"command": command}))
        case Call(name, arguments):
            blocks = [_tool_use(name, arguments)]
        case Fail("dropped"):
            return Response.events(_events(request, [_text("Half an ans")])[:3], dropped=True)
        case Fail("quota") if "authorization" in headers:
            return _plan_exhausted()
        case Fail(kind):
            return _error(*FAILURES[kind])
    return Response.events(_events(request, blocks))


def _as_call(action):
    match action:
        case Read(file):
            return Call("Read", {"file_path": str(file)})
        case Write(file, text):
            return Call("Write", {"file_path": str(file), "content": text})
        case Ask(text):
            options = [{"label": label, "description": label} for label in ("Yes", "No")]
            question = {"question": text, "header": "Question", "options": options}
            return Call("AskUserQuestion", {"questions": [question]})
        case Use(name, arguments):
            return Call(f"mcp__helix__{name}", arguments)
    return action


def _request(headers, body):
    prompts, tool_results = [], []
    for message in body["messages"]:
        for block in _blocks(message["content"]) if message["role"] == "user" else ():
            if block["type"] == "tool_result":
                tool_results.append(_joined(block.get("content", "")))
            elif block["type"] == "text" and not block["text"].startswith("<system-reminder>"):
                prompts.append(block["text"])
                tool_results = []
    return Request(
        vendor="claude",
        key=headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer "),
        model=body["model"],
        system=_joined(body.get("system", "")),
        prompts=prompts,
        tool_results=tool_results,
        tools=[tool["name"] for tool in body.get("tools", ())],
        body=body,
    )


def _blocks(content):
    return [_text(content)] if isinstance(content, str) else content


def _joined(content):
    return "\n".join(block.get("text", "") for block in _blocks(content))


def _text(text):
    return {"type": "text", "text": text}


def _tool_use(name, arguments):
    return {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": arguments}


def _events(request, blocks, said=None):
    said = said or Say("")
    usage = {"input_tokens": said.tokens_used, "cache_read_input_tokens": said.cached_tokens}
    message = {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": request.model,
        "content": [],
        "usage": {**usage, "output_tokens": 1},
    }
    events = [{"type": "message_start", "message": message}]
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            start, delta = _text(""), {"type": "text_delta", "text": block["text"]}
        else:
            start = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events += [
            {"type": "content_block_start", "index": index, "content_block": start},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    reason = "end_turn" if blocks[-1]["type"] == "text" else "tool_use"
    return [
        *events,
        {
            "type": "message_delta",
            "delta": {"stop_reason": reason},
            "usage": {"output_tokens": said.output_tokens},
        },
        {"type": "message_stop"},
    ]


def _error(status, kind, message):
    return Response.json({"type": "error", "error": {"type": kind, "message": message}}, status)


def _plan_exhausted():
    """A subscription runs out in another way than a key's credit does."""
    response = _error(*FAILURES["rate_limit"])
    response.headers |= {
        "anthropic-ratelimit-unified-status": "rejected",
        "anthropic-ratelimit-unified-representative-claim": "five_hour",
        "anthropic-ratelimit-unified-reset": str(int(time.time()) + PLAN_RESETS_IN),
    }
    return response
