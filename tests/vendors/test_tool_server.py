"""The server for hooks and tools, with clients that the real programs cannot be made to be."""

import json
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
import trio
from attrs import astuple
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError
from mcp_types import (
    CLIENT_CAPABILITIES_META_KEY,
    PROTOCOL_VERSION_META_KEY,
    InitializeResult,
    jsonrpc_message_adapter,
)
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS

from helix_actors.tools.server import BODY_LIMIT, tool_app
from protocols.tool_calls import respond
from protocols.vendors import VENDORS
from tests.support.programs import Desk, serving

CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "echo"}}
CURRENT = {"mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": "echo"}
META = {PROTOCOL_VERSION_META_KEY: "2026-07-28", CLIENT_CAPABILITIES_META_KEY: {}}
ENVELOPED = {"params": {"name": "echo", "_meta": META}}


@pytest.fixture
def desk():
    return Desk(VENDORS["codex"])


@asynccontextmanager
async def client_of(app, token=Desk.token):
    headers = {"authorization": f"Bearer {token}", "accept": "application/json"}
    async with (
        serving(app) as url,
        httpx2.AsyncClient(base_url=url, headers=headers, trust_env=False, timeout=30) as client,
    ):
        yield client


@pytest.mark.parametrize("path", ["/hook", "/mcp"])
async def test_only_a_known_token_with_a_sound_body_is_served(desk, path):
    async with client_of(desk.app) as client:
        for authorization in ("", "Bearer", "Bearer other", f"Basic {desk.token}"):
            response = await client.post(path, json=CALL, headers={"authorization": authorization})
            assert response.status_code == 401
        for body, status in [(b"[1]", 400), (b"\xff{", 400), (b" " * (BODY_LIMIT + 1), 413)]:
            assert (await client.post(path, content=body)).status_code == status
        assert desk.requests == []
        assert (await client.post(path, json=CALL)).status_code == 200


async def test_each_holder_has_only_its_own_tools(desk):
    other = Desk(desk.vendor)
    other.tools = ()
    app = tool_app({"one": desk, "two": other}.get)
    for token, names, told in [("one", ["echo"], "give a text"), ("two", [], "no tool named")]:
        async with client_of(app, token) as client:
            listed = await client.post("/mcp", json={**CALL, "method": "tools/list", "params": {}})
            assert [tool["name"] for tool in listed.json()["result"]["tools"]] == names
            result = (await client.post("/mcp", json=CALL)).json()["result"]
            assert result["isError"]
            assert told in result["content"][0]["text"]


@pytest.mark.parametrize("path", ["/hook", "/mcp"])
async def test_a_hang_up_cancels_the_work(desk, path):
    begun, cancelled = trio.Event(), trio.Event()

    async def wait():
        begun.set()
        try:
            await trio.sleep_forever()
        finally:
            cancelled.set()

    desk.meanwhile = wait
    async with client_of(desk.app) as client:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(lambda: client.post(path, json=CALL))
            await begun.wait()
            nursery.cancel_scope.cancel()
        with trio.fail_after(30):
            await cancelled.wait()


@pytest.mark.parametrize(("mode", "revision"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
async def test_the_official_client_lists_and_calls(desk, mode, revision):
    headers = {"authorization": f"Bearer {desk.token}"}
    async with (
        serving(desk.app) as url,
        httpx2.AsyncClient(headers=headers, trust_env=False) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
    ):
        assert client.protocol_version == revision
        assert not desk.listed.is_set()
        [tool] = (await client.list_tools()).tools
        assert (tool.name, tool.description, tool.input_schema) == astuple(desk.tools[0])
        for name, arguments, text, failed in [
            ("echo", {"text": "\u00e9\n\U0001f600"}, "echo: \u00e9\n\U0001f600", False),
            ("echo", None, "give a text", True),
            ("other", {}, "there is no tool named 'other'", True),
        ]:
            result = await client.call_tool(name, arguments)
            assert (result.content[0].text, result.is_error) == (text, failed)
        assert desk.listed.is_set()
        with pytest.raises(MCPError, match="only tools"):
            await client.list_prompts()


@pytest.mark.parametrize("wanted", [*HANDSHAKE_PROTOCOL_VERSIONS, "2026-07-28", "1999", None, []])
def test_a_handshake_settles_on_the_wanted_revision_or_the_last(wanted):
    message = {**CALL, "method": "initialize", "params": {"protocolVersion": wanted}}
    result = InitializeResult(**respond(json.dumps(message).encode(), {}, ()).body["result"])
    known = wanted in HANDSHAKE_PROTOCOL_VERSIONS
    assert result.protocol_version == (wanted if known else "2025-11-25")


@pytest.mark.parametrize(
    ("changes", "headers", "status", "code"),
    [
        ({"method": "ping"}, {}, 200, None),
        ({"jsonrpc": "1.0"}, {}, 400, -32600),
        ({"id": None}, {}, 400, -32600),
        ({"id": True}, {}, 400, -32600),
        ({"method": ["ping"]}, {}, 400, -32600),
        ({"params": [1]}, {}, 400, -32600),
        ({"method": "server/discover"}, {}, 200, -32601),
        ({"params": {"name": ["echo"]}}, {}, 200, -32602),
        ({"params": {"name": "echo", "arguments": []}}, {}, 200, -32602),
        ({}, {"mcp-protocol-version": "2099-01-01"}, 400, -32022),
        ({}, CURRENT, 400, -32602),
        (ENVELOPED, {**CURRENT, "mcp-name": "other"}, 400, -32020),
        (ENVELOPED, {**CURRENT, "mcp-method": "tools/list"}, 400, -32020),
        ({**ENVELOPED, "method": "ping"}, {**CURRENT, "mcp-method": "ping"}, 404, -32601),
    ],
)
def test_each_fault_in_a_request_has_its_status_and_code(changes, headers, status, code):
    response = respond(json.dumps(CALL | changes).encode(), headers, Desk.tools)
    assert (response.status, response.body.get("error", {}).get("code")) == (status, code)
    jsonrpc_message_adapter.validate_python(response.body)


async def test_a_notification_is_accepted_and_runs_nothing(desk):
    desk.meanwhile = pytest.fail
    async with client_of(desk.app) as client:
        response = await client.post("/mcp", json={key: CALL[key] for key in CALL.keys() - {"id"}})
        assert (response.status_code, response.content) == (202, b"")
        assert (await client.get("/mcp")).status_code == 405


def test_the_sdk_is_not_loaded_with_the_daemon():
    check = "import sys, helix_actors.daemon; sys.exit(bool({'mcp', 'mcp_types'} & {*sys.modules}))"
    assert subprocess.call([sys.executable, "-c", check]) == 0
