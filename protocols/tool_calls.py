"""The server's side of the Model Context Protocol: tools only, a POST each, and no session.

Up to 2025 a client begins with `initialize`. Since 2026 each request names its own revision.
"""

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from attrs import frozen

from protocols.tools import SERVER, ToolSpec
from protocols.transcript import Record, records

_HANDSHAKES = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_CURRENT = "2026-07-28"
_META = "io.modelcontextprotocol/"
_NOT_JSON, _NO_REQUEST, _NO_METHOD, _BAD_PARAMS = -32700, -32600, -32601, -32602
_HEADERS_DIFFER, _NO_REVISION = -32020, -32022

_IDENTITY = {"name": SERVER, "version": "1"}
_CAPABILITIES = {"capabilities": {"tools": {"listChanged": False}}}
_UNCACHED = {"cacheScope": "private", "ttlMs": 0}


@frozen
class Response:
    body: Record | None
    status: HTTPStatus = HTTPStatus.OK
    lists_tools: bool = False


@frozen
class _Request:
    id: str | int | None
    is_current: bool = False

    def result(self, result: Record, *, lists_tools: bool = False) -> Response:
        if self.is_current:
            meta = {f"{_META}serverInfo": _IDENTITY}
            result = {**result, "resultType": "complete", "_meta": meta}
        return Response(
            {"jsonrpc": "2.0", "id": self.id, "result": result}, lists_tools=lists_tools
        )

    def error(
        self, code: int, message: str, status: HTTPStatus = HTTPStatus.BAD_REQUEST, **more: object
    ) -> Response:
        error = {"code": code, "message": message, **more}
        return Response({"jsonrpc": "2.0", "id": self.id, "error": error}, status)


@frozen
class Call:
    """A request that only a tool can answer."""

    name: str
    arguments: dict[str, Any]
    _request: _Request

    def response(self, text: str, *, failed: bool = False) -> Response:
        """A failure is a result too, so that the model reads it."""
        return self._request.result(
            {"content": [{"type": "text", "text": text}], "isError": failed}
        )


def respond(body: bytes, headers: Mapping[str, str], tools: Sequence[ToolSpec]) -> Response | Call:
    """`headers` are looked up in lower case."""
    if (message := next(records([body]), None)) is None:
        return _Request(None).error(_NOT_JSON, "send one JSON object")
    number, method, params = message.get("id"), message.get("method"), message.get("params") or {}
    has_id = type(number) in (str, int)
    revision = headers.get("mcp-protocol-version", _HANDSHAKES[0])
    request = _Request(number if has_id else None, is_current=revision == _CURRENT)
    is_sound = isinstance(method, str) and isinstance(params, dict) and has_id == ("id" in message)
    if message.get("jsonrpc") != "2.0" or not is_sound:
        return request.error(_NO_REQUEST, "send a JSON-RPC 2.0 request or notification")
    if revision not in (*_HANDSHAKES, _CURRENT):
        data = {"supported": [*_HANDSHAKES, _CURRENT], "requested": revision}
        return request.error(_NO_REVISION, "use a supported protocol version", data=data)
    if not has_id:
        return Response(None, HTTPStatus.ACCEPTED)
    if request.is_current and (refusal := _check_envelope(request, method, params, headers)):
        return refusal
    return _dispatch(request, method, params, tools)


def _check_envelope(
    request: _Request, method: object, params: Record, headers: Mapping[str, str]
) -> Response | None:
    meta, keys = params.get("_meta"), (f"{_META}protocolVersion", f"{_META}clientCapabilities")
    if not (isinstance(meta, dict) and all(key in meta for key in keys)):
        return request.error(_BAD_PARAMS, f"`_meta` must hold {' and '.join(keys)}")
    # No tool of Helix's has a name that a header would have to encode.
    mirrored = {"mcp-protocol-version": meta[keys[0]], "mcp-method": method}
    if method == "tools/call":
        mirrored["mcp-name"] = params.get("name")
    for header, value in mirrored.items():
        if headers.get(header) != value:
            return request.error(_HEADERS_DIFFER, f"the header {header} must match the body")
    return None


def _dispatch(
    request: _Request, method: object, params: Record, tools: Sequence[ToolSpec]
) -> Response | Call:
    match method, request.is_current:
        case "initialize", False:
            wanted = params.get("protocolVersion")
            revision = wanted if wanted in _HANDSHAKES else _HANDSHAKES[-1]
            return request.result(
                {"protocolVersion": revision, "serverInfo": _IDENTITY, **_CAPABILITIES}
            )
        case "ping", False:
            return request.result({})
        case "server/discover", True:
            return request.result({"supportedVersions": [_CURRENT], **_CAPABILITIES, **_UNCACHED})
        case "tools/list", is_current:
            listed = [
                {"name": tool.name, "description": tool.description, "inputSchema": {**tool.schema}}
                for tool in tools
            ]
            caching = _UNCACHED if is_current else {}
            return request.result({"tools": listed, **caching}, lists_tools=True)
        case "tools/call", _:
            return _call(request, params, tools)
    # To a client of the older revisions, a 404 would mean that its session has ended.
    status = HTTPStatus.NOT_FOUND if request.is_current else HTTPStatus.OK
    return request.error(_NO_METHOD, "this server has only tools", status)


def _call(request: _Request, params: Record, tools: Sequence[ToolSpec]) -> Response | Call:
    name, arguments = params.get("name"), params.get("arguments")
    if not (isinstance(name, str) and isinstance(arguments, dict | None)):
        return request.error(
            _BAD_PARAMS, "give a `name`, and an object as `arguments`", HTTPStatus.OK
        )
    call = Call(name, arguments or {}, request)
    if all(tool.name != name for tool in tools):
        return call.response(f"there is no tool named {name!r}", failed=True)
    return call
