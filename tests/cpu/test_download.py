import os
import signal
import subprocess
import sys

import psutil
import pytest

from helix_actors.cpu import fetch
from helix_actors.cpu.weights import DEFAULT, FALLBACK, fallback_record, find
from helix_actors.errors import HelixError
from tests.support.helix import eventually, living

DEFAULT_REPOSITORY, DEFAULT_FILE = DEFAULT.rsplit("/", 1)
FILES = {"config.json": b"{}", "model.safetensors": b"weights" * 1000}
FETCH = """
import sys
from helix_actors.cpu import fetch
from helix_actors.home import Home
fetch(Home.find(), "acme/small", may_fall_back=True)
print(sorted({"huggingface_hub", "mistralrs"} & set(sys.modules)))
"""


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def test_the_default_is_downloaded_once(home, hub, capfd):
    hub.publish(DEFAULT_REPOSITORY, {DEFAULT_FILE: b"wanted", "other.gguf": b"not wanted"})
    fetch(home, None, may_fall_back=True)
    weights = find(home, None, may_fall_back=True)
    assert (weights.name, weights.path.read_bytes(), weights.note) == (DEFAULT, b"wanted", None)
    assert capfd.readouterr().err.startswith(f"Downloading {DEFAULT_REPOSITORY} (6 bytes)")

    hub.requests.clear()
    fetch(home, None, may_fall_back=True)
    assert not hub.requests
    assert not capfd.readouterr().err


def test_a_terminal_shows_a_progress_bar(home, hub, monkeypatch):
    monkeypatch.setenv("HELIX_HOME", str(home.state))
    hub.publish("acme/small", {**FILES, "model.safetensors": bytes(30_000_000)})
    screen, terminal = os.openpty()
    subprocess.run([sys.executable, "-c", FETCH], stderr=terminal, check=True)
    os.close(terminal)
    with os.fdopen(screen, encoding="utf-8") as shown:
        assert any(line.startswith("model.safetensors: 100%|") for line in shown)


def test_neither_code_nor_pickles_are_downloaded(home, hub):
    hub.publish("acme/small", {**FILES, "model.py": b"code", "pytorch_model.bin": b"pickle"})
    fetch(home, "acme/small", may_fall_back=False)
    assert contents(home.models / "acme/small") == FILES


def test_the_fallback_is_announced_and_kept_until_its_record_is_deleted(home, hub, capfd):
    hub.publish(FALLBACK, FILES)
    fetch(home, None, may_fall_back=True)
    note = capfd.readouterr().err.splitlines()[-1]
    assert all(part in note for part in (FALLBACK, "403", f"delete {fallback_record(home.models)}"))

    hub.publish(DEFAULT_REPOSITORY, {DEFAULT_FILE: b"wanted"})
    hub.requests.clear()
    fetch(home, None, may_fall_back=True)
    assert not hub.requests
    assert capfd.readouterr().err.strip() == note

    fallback_record(home.models).unlink()
    fetch(home, None, may_fall_back=True)
    assert find(home, None, may_fall_back=True).name == DEFAULT


@pytest.mark.parametrize(("name", "may_fall_back"), [(DEFAULT, True), (None, False)])
def test_a_named_model_or_a_teams_never_falls_back(home, hub, name, may_fall_back):
    hub.publish(FALLBACK, FILES)
    fetch(home, None, may_fall_back=True)
    with pytest.raises(HelixError, match=f"^{DEFAULT_REPOSITORY} could not be downloaded.*403"):
        fetch(home, name, may_fall_back=may_fall_back)


def test_when_nothing_can_be_had_the_next_start_tries_the_default_again(home, hub):
    with pytest.raises(HelixError, match=r"could not be downloaded .*; check .* the network"):
        fetch(home, None, may_fall_back=True)
    hub.publish(DEFAULT_REPOSITORY, {DEFAULT_FILE: b"wanted"})
    fetch(home, None, may_fall_back=True)
    assert find(home, None, may_fall_back=True).name == DEFAULT


def test_a_model_that_will_not_fit_is_not_begun(home, hub):
    hub.publish("acme/huge", FILES)
    hub.claimed_size = 10**18
    with pytest.raises(HelixError, match=r"acme/huge needs .* free; make room"):
        fetch(home, "acme/huge", may_fall_back=True)
    assert not hub.halfway.is_set()


def test_a_repository_of_gguf_files_needs_one_named(home, hub):
    hub.publish("acme/many", {"a.gguf": b"a", "config.json": b"{}"})
    with pytest.raises(HelixError, match=r"no safetensors weights; name one of its files"):
        fetch(home, "acme/many", may_fall_back=True)


@pytest.mark.parametrize("name", ["sonnet", "../gone", "/no/such", "~nobody-at-all/x", "a/b/c\n"])
def test_what_is_neither_a_path_nor_a_hub_name_is_refused(home, hub, name):
    with pytest.raises(HelixError, match=r"^there is no model .*; set `model`"):
        fetch(home, name, may_fall_back=True)
    assert not hub.requests


def test_a_folder_beside_the_configuration_is_used_where_it_is(home, hub):
    (home.settings / "acme/small").mkdir(parents=True)
    fetch(home, "acme/small", may_fall_back=True)
    assert find(home, "acme/small", may_fall_back=True).path == home.settings / "acme/small"
    assert not hub.requests


def test_the_proxy_is_used(home, hub, monkeypatch):
    hub.publish("acme/small", FILES)
    monkeypatch.setenv("HF_ENDPOINT", "http://hub.invalid")
    monkeypatch.setenv("http_proxy", hub.url)
    fetch(home, "acme/small", may_fall_back=True)
    assert contents(home.models / "acme/small") == FILES


def test_without_the_extra_the_error_says_how_to_install_it(home, monkeypatch):
    monkeypatch.setitem(sys.modules, "mistralrs", None)
    with pytest.raises(HelixError, match=r"pip install '\.\[cpu\]'"):
        fetch(home, None, may_fall_back=True)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=lambda how: how.name)
def test_an_interrupted_download_ends_and_is_not_taken_for_a_whole_one(home, hub, monkeypatch, how):
    monkeypatch.setenv("HELIX_HOME", str(home.state))
    hub.publish("acme/small", FILES)
    hub.flowing.clear()
    with subprocess.Popen([sys.executable, "-c", FETCH]) as starting:
        assert hub.halfway.wait(60)
        (download,) = psutil.Process(starting.pid).children()
        starting.send_signal(how)
    eventually(lambda: not living([download]))
    assert find(home, "acme/small", may_fall_back=True) is None

    hub.flowing.set()
    assert subprocess.check_output([sys.executable, "-c", FETCH], text=True) == "[]\n"
    assert contents(home.models / "acme/small") == FILES
    assert not list(home.models.rglob("*.incomplete"))
