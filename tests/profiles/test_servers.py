"""Helix as the client of real MCP servers, in their jails or on loopback."""

import sys
from contextlib import asynccontextmanager
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import trio
from mcp.server.mcpserver import MCPServer
from starlette.responses import Response, StreamingResponse

from helix_actors.errors import HelixError
from helix_actors.home import Home
from helix_actors.machines.machine import Here
from helix_actors.machines.site import Site
from helix_actors.mcp.client import Connection
from helix_actors.terminal.jail import Jail
from protocols.mcp import McpServer
from protocols.workspace import Berth
from tests.support import mcp_server
from tests.support.programs import serving

SCRIPT = {"command": sys.executable, "args": [mcp_server.__file__, "word"]}


@asynccontextmanager
async def connected(tmp_path, **settings):
    here = Here(Site(Home(tmp_path / "home", tmp_path / "home"), Jail.probe([tmp_path / "home"])))
    services = SimpleNamespace(machine=lambda _: here, credentials=SimpleNamespace(redact=str))
    before = psutil.Process().children()
    async with trio.open_nursery() as nursery:
        yield Connection(services, Berth("c", None), McpServer(name="s", **settings), nursery)
        nursery.cancel_scope.cancel()
    assert psutil.Process().children() == before


@pytest.mark.parametrize(
    ("tool", "text", "said"),
    [
        ("crash", "", "it ended, saying: out of cheese"),
        ("hang", "", "no answer in 2 s"),
        ("flood", "x", "far more"),
        ("flood", "x\n", "far more"),
        ("refuse", "", "I would rather not"),
    ],
)
async def test_a_server_that_misbehaves_fails_one_call(tmp_path, tool, text, said):
    async with connected(tmp_path, **SCRIPT, call_seconds=2 if tool == "hang" else 60) as server:
        with pytest.raises(HelixError, match=said):
            await server.call(tool, {"text": text})
        assert await server.call("odd/na.me", {}) == "word: {}"


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"command": "no-such-server"}, "`no-such-server` was not found"),
        ({"command": "npx -y thing"}, "arguments in `args`"),
        ({"command": sys.executable, "args": ["server.py"]}, "can't open file.*by full path"),
        ({"command": "sh", "args": ["-c", "yes >&2"], "start_seconds": 0.3}, "not ready in 0.3"),
        ({**SCRIPT, "readable": ["/no/such"]}, "`readable` names /no/such"),
    ],
)
async def test_one_that_cannot_start_says_why(tmp_path, settings, said):
    async with connected(tmp_path, **settings) as server:
        with pytest.raises(HelixError, match=said):
            await server.tools()


@pytest.mark.parametrize("writes", [False, True])
async def test_its_jail_shows_the_working_directory_and_nothing_of_helix(tmp_path, writes):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/helix.toml").write_text("private")
    (tmp_path / "notes").write_text("public")
    settings = {"env": {"WORK": "{workdir}"}, "readable": [str(tmp_path)], "writes": writes}
    async with connected(tmp_path, **SCRIPT, **settings) as server:
        command = f"cat {tmp_path}/notes {tmp_path}/home/helix.toml; touch $WORK/made; pwd"
        output = await server.call("shell", {"text": command})
    assert "public" in output
    assert "private" not in output
    assert output.endswith("/c/mcp/s")
    assert (tmp_path / "home/conversations/c/work/made").exists() == writes


async def test_a_virtual_environments_script_finds_its_packages(tmp_path):
    script = tmp_path / "a server"
    script.write_text(
        f"#!{sys.executable}\nfrom mcp.server.mcpserver import MCPServer\n"
        "server = MCPServer('s')\nserver.tool('greet')(lambda: 'hello')\nserver.run()\n"
    )
    script.chmod(0o700)
    async with connected(tmp_path, command=str(script)) as server:
        assert await server.call("greet", {}) == "hello"


@pytest.mark.exhaustive
async def test_npx_runs_a_package(tmp_path):
    (package := tmp_path / "package").mkdir()
    (package / "package.json").write_text('{"name": "s", "version": "1.0.0", "bin": "s.py"}')
    source = Path(mcp_server.__file__).read_text()
    (package / "s.py").write_text(f"#!/usr/bin/env python3\n{source}")
    await trio.run_process(["tar", "czf", "s.tgz", "package"], cwd=tmp_path)
    args = ["-y", "--offline", f"--package={tmp_path}/s.tgz", "s", "word"]
    settings = {"command": "npx", "args": args, "readable": [f"{tmp_path}/s.tgz"]}
    async with connected(tmp_path, **settings, env={"NO_UPDATE_NOTIFIER": "1"}) as server:
        assert await server.call("odd/na.me", {}) == "word: {}"


async def test_a_server_at_an_address_gets_its_token(tmp_path):
    remote = MCPServer("s")
    remote.tool("greet")(lambda: "hello")
    inner = remote.streamable_http_app()

    async def app(scope, receive, send):
        token = dict(scope.get("headers", ())).get(b"authorization")
        if scope["type"] != "http" or token == b"Bearer right":
            await inner(scope, receive, send)
        elif token == b"Bearer flood":
            chunks = iter(lambda: b" " * 1_000_000, None)
            await StreamingResponse(chunks, media_type="application/json")(scope, receive, send)
        else:
            await Response(status_code=401)(scope, receive, send)

    async def greet(url, token):
        async with connected(tmp_path, url=f"{url}/mcp", token=token) as server:
            try:
                return await server.call("greet", {})
            except HelixError as error:
                return str(error)

    async with serving(app) as url:
        assert await greet(url, "right") == "hello"
        assert "`token_file`" in await greet(url, "wrong")
        assert "far more" in await greet(url, "flood")
    assert "connect" in await greet(url, "right")
