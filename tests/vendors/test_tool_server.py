"""The server for hooks and tools, with clients that the real programs cannot be made to be."""

import subprocess
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
import trio

from helix_actors.tools.server import BODY_LIMIT, tool_app
from protocols.vendors import VENDORS
from tests.support.programs import Desk, serving

CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "echo"}}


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


def test_the_sdk_is_not_loaded_with_the_server():
    check = "import sys, helix_actors.tools.server; sys.exit('mcp' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", check]) == 0
