"""Runs the download and the server as child processes, and says why one ended."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

import trio

from helix_actors import processes
from helix_actors.cpu.weights import DEFAULT, FALLBACK, Weights, find
from helix_actors.errors import HelixError
from helix_actors.home import Home, short_path
from protocols.text import plain

READY = "the model takes requests"

_TO_RUN = {"HOME", "LD_LIBRARY_PATH", "PYTHONPATH", "RAYON_NUM_THREADS"}
_TO_CONNECT = {
    "ALL_PROXY",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
}
_TO_SERVE = {
    "HF_HUB_OFFLINE": "1",
    "CANDLE_BARRIER_POOL_SPIN_LIMIT": "100",  # on a busy machine, spinning threads starve the rest
}


def fetch(home: Home, model: str | None, *, may_fall_back: bool) -> None:
    """Block until the weights are on disk, showing progress on standard error."""
    if not (weights := installed(home, model, may_fall_back)):
        with _start_download(home, model, may_fall_back, progress=2) as child:
            try:
                _, log = child.communicate()
            finally:
                child.kill()
        weights = _downloaded(home, model, may_fall_back, child.returncode, log)
    if weights.note:
        print(weights.note, file=sys.stderr)


async def obtain(home: Home, model: str | None, *, may_fall_back: bool) -> Weights:
    """The same for a running daemon: quiet, and ended by cancelling."""
    if weights := installed(home, model, may_fall_back):
        return weights
    child = _start_download(home, model, may_fall_back, progress=subprocess.DEVNULL)
    async with processes.reaped(child):
        return _downloaded(home, model, may_fall_back, *await processes.follow(child))


@asynccontextmanager
async def run_server(weights: Weights, at: Path) -> AsyncIterator[tuple[processes.Process, Path]]:
    """Yield the server, still loading, and a name for its socket that is short enough to use."""
    with _listening(at) as (listener, address):
        with listener:  # only the server holds it, so nobody can wait on a dead one
            server = processes.start(
                _program("server", weights.name, weights.path, str(listener.fileno())),
                _environment(_TO_RUN) | _TO_SERVE,
                keeping=[listener.fileno()],
            )
        async with processes.reaped(server):
            yield server, address


async def watch(
    server: processes.Process, weights: Weights, task_status: trio.TaskStatus[None]
) -> NoReturn:
    """Started once the model takes requests. Raises when the server ends."""
    status, log = await processes.follow(server, READY.encode(), task_status)
    cure = (
        "if that recurs, free some memory or set a smaller `model`"
        if status == -signal.SIGKILL
        else f"check {weights.path} (if Helix downloaded it, delete it), or set another `model`"
    )
    raise HelixError(f"the model {weights.name} ended ({_cause(status, log)}); {cure}")


@contextmanager
def _listening(path: Path) -> Iterator[tuple[socket.socket, Path]]:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    with short_path(path.parent) as directory, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(directory / path.name))
        try:
            path.chmod(0o600)
            listener.listen()
            yield listener, directory / path.name
        finally:
            path.unlink(missing_ok=True)


def installed(home: Home, model: str | None, may_fall_back: bool) -> Weights | None:
    if not (find_spec("mistralrs") and find_spec("huggingface_hub")):
        raise HelixError(
            "the model on the CPU needs Helix's `cpu` extra; in Helix's checkout, run `make run` "
            f"or `{sys.executable} -m pip install '.[cpu]'`; or give the account a `base_url`"
        )
    return find(home, model, may_fall_back=may_fall_back)


def _start_download(
    home: Home, model: str | None, may_fall_back: bool, progress: int
) -> processes.Process:
    choices = [model] if model else [DEFAULT, FALLBACK] if may_fall_back else [DEFAULT]
    hub_settings = {name for name in os.environ if name.startswith("HF_")}
    quiet = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_XET_CACHE": str(home.models / ".xet")}
    return processes.start(
        _program("download", home.models, *choices),
        quiet | _environment(_TO_RUN | _TO_CONNECT | hub_settings),
        stdout=progress,
    )


def _downloaded(
    home: Home, model: str | None, may_fall_back: bool, status: int, log: bytes
) -> Weights:
    if weights := find(home, model, may_fall_back=may_fall_back):
        return weights
    cause = _cause(status, log)
    raise HelixError(cause if status > 0 else f"the model's download ended ({cause}); try again")


def _program(name: str, *arguments: Path | str) -> list[Path | str]:
    return [sys.executable, "-P", "-X", "utf8", "-m", f"{__package__}.{name}", *arguments]


def _environment(allowed: set[str]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name.upper() in allowed}
    return {"PATH": os.defpath, "NO_COLOR": "1", **inherited}


def _cause(status: int, log: bytes) -> str:
    if status < 0:
        return f"signal {-status}: {signal.strsignal(-status)}"
    return plain(log.decode(errors="replace").strip().rpartition("\n")[2]) or f"status {status}"
