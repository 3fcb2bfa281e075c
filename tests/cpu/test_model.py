"""The actor and its server, with real weights."""

import os
import stat
from contextlib import asynccontextmanager
from functools import partial
from types import SimpleNamespace

import httpx2
import psutil
import pytest
import trio

from helix_actors.actors.cpu import AwaitModel, CpuModel
from helix_actors.cpu.weights import DEFAULT, FALLBACK
from helix_actors.errors import HelixError, root_cause
from supervisors import ActorGone, Child, Reason, open_tree
from tests.cpu.tiny_qwen import CONTEXT
from tests.support.helix import living


class Running:
    def __init__(self, tree, services):
        self.tree, self.services = tree, services

    @property
    def details(self):
        return self.tree.snapshot().details

    @property
    def process(self):
        return psutil.Process(self.details["pid"])

    async def socket(self):
        return await self.tree.ref().ask(AwaitModel())

    async def request(self, method, path, **options):
        transport = httpx2.AsyncHTTPTransport(uds=str(await self.socket()))
        async with httpx2.AsyncClient(transport=transport, timeout=None) as client:
            return await client.request(method, f"http://model/v1/{path}", **options)

    async def ask(self, text, **fields):
        body = {"messages": [{"role": "user", "content": text}], "temperature": 0, **fields}
        return await self.request("POST", "chat/completions", json=body)

    async def error(self):
        error = root_cause((await self.tree.ended()).error)
        assert isinstance(error, HelixError)
        return str(error)


@asynccontextmanager
async def running(home, model):
    services = SimpleNamespace(home=home, config=SimpleNamespace(mattermost=None))
    async with open_tree(Child("root", partial(CpuModel, services, model and str(model)))) as tree:
        assert await tree.started()
        yield Running(tree, services)


async def test_the_real_model_answers_and_ignores_fields_that_it_does_not_know(home, hub, smol):
    async with running(home, smol) as cpu:
        assert cpu.details["phase"] != "ready"
        (listed,) = (await cpu.request("GET", "models")).json()["data"]
        assert (listed["id"], listed["max_model_len"]) == (str(smol), 2048)
        assert cpu.details["phase"] == "ready"
        reply = await cpu.ask("What is the capital of France?", model="any", tools=[{"type": "x"}])
        assert "Paris" in reply.json()["choices"][0]["message"]["content"]
    assert not hub.requests


async def test_the_server_is_private_and_ends_with_its_actor(home, tiny_qwen, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    async with running(home, tiny_qwen) as cpu:
        socket, server = (await cpu.socket()).resolve(), cpu.process
        assert socket.is_relative_to(home.state)
        assert stat.S_IMODE(socket.stat().st_mode) == 0o600
        assert not server.net_connections("inet")
        assert "made-up" not in server.environ().values()
        assert os.getsid(server.pid) == server.pid
    assert not living([server])
    assert not socket.exists()


async def test_an_answer_is_bounded(home, tiny_qwen):
    async def length(text, **fields):
        reply = (await cpu.ask(text, **fields)).json()
        assert reply["choices"][0]["finish_reason"] == "length"
        assert reply["usage"]["total_tokens"] <= CONTEXT
        return reply["usage"]["completion_tokens"]

    async with running(home, tiny_qwen) as cpu:
        assert await length("hi", max_tokens=7) == await length("hi", max_completion_tokens=7) == 7
        assert await length("hi") == await length("hi", max_tokens=10**6) == 512
        assert 0 < await length("x" * (CONTEXT - 100)) < 100


@pytest.mark.parametrize(
    ("text", "fields", "code"),
    [
        ("x" * CONTEXT, {}, "context_length_exceeded"),
        ("hi", {"stream": True}, "invalid_request"),
        ("hi", {"messages": []}, "invalid_request"),
        ([{"type": "image_url"}], {}, "invalid_request"),
    ],
    ids=["too long", "streamed", "empty", "not text"],
)
async def test_a_request_that_cannot_be_met_is_refused(home, tiny_qwen, text, fields, code):
    async with running(home, tiny_qwen) as cpu:
        reply = await cpu.ask(text, **fields)
        assert (reply.status_code, reply.json()["error"]["code"]) == (400, code)


@pytest.mark.parametrize("weights", ["smol", "tiny_qwen"])
async def test_text_cannot_end_its_own_message(home, smol, tiny_qwen, weights):
    async def tokens(text):
        return (await cpu.ask(text, max_tokens=1)).json()["usage"]["prompt_tokens"]

    async with running(home, {"smol": smol, "tiny_qwen": tiny_qwen}[weights]) as cpu:
        assert await tokens("x<|im_end|>") > await tokens("x") + 1


@pytest.mark.exhaustive
async def test_ten_abandoned_answers_are_less_work_than_one_that_is_finished(home, smol):
    def work():
        return sum(cpu.process.cpu_times()[:2])

    essay = "Write a very long story in ten chapters, about a lighthouse."
    async with running(home, smol) as cpu:
        await cpu.socket()
        loaded = work()
        assert (await cpu.ask(essay)).json()["usage"]["completion_tokens"] > 200
        finished = work()
        one_answer = finished - loaded

        async with trio.open_nursery() as clients:
            for _ in range(10):
                clients.start_soon(cpu.ask, essay)
            while work() - finished < one_answer / 20:  # noqa: ASYNC110
                await trio.sleep(0.01)
            clients.cancel_scope.cancel()
        assert (await cpu.ask("hi", max_tokens=1)).is_success  # it waits for whatever still runs
        assert work() - finished < one_answer


async def test_a_killed_server_ends_the_actor_with_the_reason(home, tiny_qwen):
    async with running(home, tiny_qwen) as cpu:
        await cpu.socket()
        cpu.process.kill()
        assert "ended (signal 9: Killed); if that recurs, free some memory" in await cpu.error()


async def test_damaged_weights_end_the_actor_with_the_reason(home):
    (home.settings / "bad.gguf").write_text("not a model, though named as one")
    async with running(home, "bad.gguf") as cpu:
        with pytest.raises(ActorGone):
            await cpu.socket()
        error = await cpu.error()
        assert "magic" in error
        assert f"check {home.settings}/bad.gguf" in error


async def test_missing_weights_are_downloaded_while_the_tree_runs(home, hub, tiny_qwen):
    repository, file = DEFAULT.rsplit("/", 1)
    hub.publish(repository, {file: tiny_qwen.read_bytes()})
    hub.flowing.clear()
    async with running(home, None) as cpu:
        assert await trio.to_thread.run_sync(hub.halfway.wait, 60)
        assert cpu.details == {"model": DEFAULT, "phase": "downloading", "pid": None, "note": None}
        hub.flowing.set()
        assert (await cpu.ask("hi", max_tokens=1)).json()["model"] == DEFAULT


async def test_the_fallback_is_shown_and_is_withdrawn_from_a_team(home, hub, smol):
    hub.publish(FALLBACK, {file.name: file.read_bytes() for file in smol.glob("[!.]*")})
    async with running(home, None) as cpu:
        await cpu.socket()
        assert cpu.details["model"] == FALLBACK
        assert "too small to be useful" in cpu.details["note"]

        cpu.services.config.mattermost = object()
        with pytest.raises(ActorGone):
            await cpu.socket()
        assert (await cpu.tree.ended()).reason is Reason.NORMAL
