"""The Gemini API, as Gemini CLI speaks it."""

import json
import re
from urllib.parse import parse_qs

from tests.support.model.script import Ask, Call, Drip, Fail, Read, Request, Run, Say, Use, Write
from tests.support.model.server import Response

SUMMARY = "<state_snapshot>The story so far.</state_snapshot>"

_DAILY_QUOTA = {
    "@type": "type.googleapis.com/google.rpc.QuotaFailure",
    "violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}],
}
_FAILURES = {
    "unauthorized": (400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."),
    "rate_limit": (429, "RESOURCE_EXHAUSTED", "Resource has been exhausted (e.g. check quota)."),
    "quota": (429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.", _DAILY_QUOTA),
    "server": (500, "INTERNAL", "An internal error has occurred."),
    "bad_request": (400, "INVALID_ARGUMENT", "Request contains an invalid argument."),
    "too_long": (
        400,
        "INVALID_ARGUMENT",
        "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
    ),
}


def respond(path, headers, body, decide):
    if path == "/token":  # a login's credential is exchanged for an access token
        subject = parse_qs(body.decode())["subject_token"][0]
        return Response.json({"access_token": subject, "expires_in": 3600})
    if path.startswith("/v1internal:"):
        return _code_assist(path, headers, json.loads(body or "{}"), decide)
    called = re.search(r"/models/([^:]+):(\w+)", path)
    if called is None:
        return _error(404, "NOT_FOUND", "No such method.")
    model, method = called.groups()
    if method == "countTokens":
        return Response.json({"totalTokens": len(body) // 4})
    if method == "generateContent":  # only the conversation itself is streamed
        return Response.json(_chunk([{"text": SUMMARY}]))
    return _perform(decide(_request(model, headers, json.loads(body))))


def _code_assist(path, headers, body, decide):
    """The API behind a Google login, which wraps the same requests and replies."""
    if "loadCodeAssist" in path:
        return Response.json({"currentTier": {"id": "free-tier"}, "cloudaicompanionProject": "p"})
    if "streamGenerateContent" not in path:
        return Response.json({})
    response = _perform(decide(_request(body["model"], headers, body["request"])))
    if response.status == 200:
        chunk = json.loads(response.body.removeprefix(b"data: "))
        return _stream({"response": chunk}, dropped=response.dropped, stalled=response.stalled)
    return response


def _request(model, headers, body):
    prompts, results = [], []
    for content in body["contents"]:
        for part in content["parts"] if content["role"] == "user" else ():
            if "functionResponse" in part:
                results.append("\n".join(map(str, part["functionResponse"]["response"].values())))
            elif "text" in part and not part["text"].startswith("<session_context>"):
                prompts.append(part["text"])
                results = []
    system = body.get("systemInstruction", {}).get("parts", [])
    return Request(
        vendor="gemini",
        key=headers.get("x-goog-api-key") or headers.get("authorization", "").split(" ")[-1],
        model=model,
        system="\n".join(part["text"] for part in system),
        prompts=prompts,
        tool_results=results,
        tools=[
            tool["name"]
            for group in body.get("tools", [])
            for tool in group.get("functionDeclarations", [])
        ],
        body=body,
    )


def _perform(action):
    match _as_call(action):
        case Say(text):
            return _stream(_chunk([{"text": text}], action))
        case Drip(text, reached):
            return _stream(_chunk([{"text": text}], finished=False), stalled=reached)
        case Run(command, preface):
            return _call("run_shell_command", {"command": command}, preface)
        case Call(name, arguments):
            return _call(name, arguments)
        case Fail("dropped"):
            return _stream(_chunk([{"text": "Half an ans"}], finished=False), dropped=True)
        case Fail(kind):
            return _error(*_FAILURES[kind])
    raise ValueError(f"not an action: {action!r}")


def _as_call(action):
    match action:
        case Read(path):
            return Call("read_file", {"file_path": str(path)})
        case Write(path, text):
            return Call("write_file", {"file_path": str(path), "content": text})
        case Ask(text):
            options = [{"label": label, "description": label} for label in ("Yes", "No")]
            question = {"question": text, "header": "Question", "options": options}
            return Call("ask_user", {"questions": [{**question, "type": "choice"}]})
        case Use(name, arguments):
            return Call(f"mcp_helix_{name}", arguments)
    return action


def _call(name, arguments, preface=""):
    said = [{"text": preface}] if preface else []
    return _stream(_chunk([*said, {"functionCall": {"name": name, "args": arguments}}]))


def _chunk(parts, said=None, *, finished=True):
    said = said or Say("")
    candidate = {"content": {"role": "model", "parts": parts}}
    if not finished:
        return {"candidates": [candidate]}
    return {
        "candidates": [{**candidate, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": said.tokens_used + said.cached_tokens,
            "cachedContentTokenCount": said.cached_tokens,
            "candidatesTokenCount": said.output_tokens,
            "totalTokenCount": said.tokens_used + said.cached_tokens + said.output_tokens,
        },
    }


def _stream(chunk, **ending):
    return Response.events([chunk], named=False, **ending)


def _error(code, status, message, *details):
    error = {"code": code, "status": status, "message": message, "details": details}
    return Response.json({"error": error}, code)
