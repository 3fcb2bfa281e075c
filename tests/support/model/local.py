"""OpenAI's Chat Completions API, as local servers speak it."""

import json

from tests.support.model.script import Fail, Request, Say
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
    system, *rest = body["messages"]
    if [m["role"] for m in rest] != ["user", *["assistant", "user"] * (len(rest) // 2)]:
        return Response.json({"error": {"message": "Conversation roles must alternate"}}, 400)
    request = Request(
        vendor="local",
        key=headers.get("authorization", "").removeprefix("Bearer "),
        model=body["model"],
        system=system["content"],
        prompts=[message["content"] for message in rest[::2]],
        tool_results=[],
        tools=[],
        body=body,
    )
    match decide(request):
        case Say(text):
            message = {"role": "assistant", "content": text}
            return Response.json({"choices": [{"message": message, "finish_reason": "stop"}]})
        case Fail("dropped"):
            return Response(b"{", dropped=True)
        case Fail(kind):
            status, why = _REFUSALS[kind]
            return Response.json({"error": {"message": why}}, status)
        case action:
            raise ValueError(f"no such action: {action!r}")
