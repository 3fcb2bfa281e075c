import os

import pytest

from helix_actors.cpu.weights import FALLBACK
from helix_actors.home import Home
from tests.cpu.hub import Hub
from tests.support.helix import PROJECT


@pytest.fixture
def home(tmp_path):
    deep = tmp_path / ("too-long-for-a-socket-" * 5)
    deep.mkdir()
    return Home(deep, deep)


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    """Every test has one, so that none can ask the real hub."""
    for name in list(os.environ):
        if name.startswith("HF_") or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    with Hub() as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        yield hub


@pytest.fixture(scope="session")
def smol():
    """The real SmolLM2's folder."""
    folder = PROJECT / ".cache/models" / FALLBACK
    assert folder.exists(), f"run `make {folder.relative_to(PROJECT)}` first, as `make test` does"
    return folder


@pytest.fixture(scope="session")
def tiny_qwen(tmp_path_factory):
    # Not at the top: numpy starts threads, and pytest cannot go offline once it has any.
    from tests.cpu.tiny_qwen import write_tiny_qwen

    return write_tiny_qwen(tmp_path_factory.mktemp("qwen") / "tiny.gguf")
