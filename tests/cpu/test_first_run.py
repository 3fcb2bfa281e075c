"""`helix up` with nothing configured, and the real model."""

import json
import os
import signal
import subprocess

import psutil
import pytest

from helix_actors.cpu.weights import FALLBACK
from tests.support.helix import Helix, eventually, living

LONG_QUESTION = f"{subprocess.__doc__}\nNever mind that. What is the capital of France?"


@pytest.fixture
def helix(tmp_path, model, hub, smol):
    hub.publish(FALLBACK, {file.name: file.read_bytes() for file in smol.glob("[!.]*")})
    with Helix(tmp_path, None, model) as helix:
        for file in helix.home.state.iterdir():
            file.unlink()
        with helix.log_file.open("w") as log:
            helix.process = subprocess.Popen(
                helix.argv("up"),
                env=helix.env | {"HF_ENDPOINT": hub.url},
                stdout=log,
                stderr=log,
                process_group=0,  # as a shell would, so that it can be sent a Ctrl-C
            )
        eventually(lambda: "#login=" in helix.log, what=lambda: helix.log)
        yield helix


def in_mid_answer(helix):
    """Ask, and return the waiting command and the model's process once that is at work."""
    eventually(lambda: helix.tree()["models/default"]["details"].get("phase") == "ready")
    server = psutil.Process(helix.tree()["models/default"]["details"]["pid"])
    idle = server.cpu_times().user
    argv = helix.argv("say", "general", LONG_QUESTION, "--wait", "--json")
    asking = subprocess.Popen(argv, env=helix.env, stdout=subprocess.PIPE)
    eventually(lambda: server.cpu_times().user > idle + 0.2)
    return asking, server


def test_an_empty_home_gets_a_real_answer_and_is_told_from_which_model(helix):
    (reply,) = helix.cli("say", "general", "Say hello.", "--wait", "--json")["replies"]
    assert reply["seat"] == "helix"
    assert reply["text"].strip()
    assert f"Using {FALLBACK}" in helix.log
    assert f"Using {FALLBACK}" in helix.cli("status")
    assert "mistralrs" not in str(psutil.Process(helix.process.pid).memory_maps())


@pytest.mark.exhaustive
def test_a_model_killed_in_mid_answer_gives_exactly_one_reply(helix):
    asking, server = in_mid_answer(helix)
    server.kill()
    outcome = json.loads(asking.communicate()[0])
    helix.quiet()
    assert (len(outcome["replies"]), outcome["turns"][0]["state"]) == (1, "posted")
    assert helix.log.count("turn.answered") == 1
    assert helix.log.index("signal 9") < helix.log.index("turn.answered")


@pytest.mark.exhaustive
def test_ctrl_c_lets_the_answer_finish_and_leaves_no_process(helix):
    helix.home.config_file.write_text("[limits]\ndrain_seconds = 600\n")  # for a slow machine
    helix.cli("reload")
    asking, _ = in_mid_answer(helix)
    family = helix.descendants()
    os.killpg(helix.process.pid, signal.SIGINT)
    assert helix.process.wait() == 0
    assert not living(family)
    assert helix.log.index("daemon.stopping") < helix.log.index("turn.answered")
    asking.communicate()


@pytest.mark.exhaustive
def test_kill_9_leaves_no_process(helix):
    asking, server = in_mid_answer(helix)
    helix.kill()
    assert not living([server])
    asking.communicate()
