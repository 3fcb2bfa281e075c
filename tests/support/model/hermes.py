"""As much of the streamed Chat Completions API as Hermes needs for an answer in words."""

import json

from tests.support.model.script import Request
from tests.support.model.server import Response


def respond(path, headers, body, decide):
    if path != "/chat/completions":
        return Response.json({"error": {"message": "Not found"}}, 404)
    body = json.loads(body)
    system, *rest = body["messages"]
    request = Request(
        vendor="hermes",
        key=headers["authorization"].removeprefix("Bearer "),
        model=body["model"],
        system=system["content"],
        prompts=[message["content"] for message in rest if message["role"] == "user"],
        tool_results=[],
        tools=[tool["function"]["name"] for tool in body.get("tools", [])],
        body=body,
    )
    delta = {"role": "assistant", "content": decide(request).text}
    chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": "stop"}]}
    return Response.events([chunk], named=False)
