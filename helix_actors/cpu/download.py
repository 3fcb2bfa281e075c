"""The program that downloads a model: `MODELS NAME [FALLBACK]`.

Progress goes to standard output. If it fails, the last line of standard error says why.
"""

import fcntl
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, RepoFile, constants
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils.tqdm import tqdm
from rich.filesize import decimal

from helix_actors.cpu.weights import HubModel, fallback_record
from helix_actors.errors import HelixError
from helix_actors.home import write_private
from protocols.text import plain

_SPARE_BYTES = 200_000_000  # the database lives on the same disk
_WORTH_A_BAR_BYTES = 20_000_000
_OTHER_WAYS = "or set `model` in helix.toml to another model, or to a folder that holds one"


class Unavailable(HelixError):
    def __init__(self, cause: str, cure: str) -> None:
        super().__init__(f"{cause}; {cure}, {_OTHER_WAYS}")
        self.cause = cause


class _Bar(tqdm):
    """The hub's progress bar: on standard output, for large files, without a file's address."""

    def __init__(self, *, desc: str, total: int | None, **options: Any) -> None:
        if (total or 0) < _WORTH_A_BAR_BYTES:
            options["disable"] = True
        options |= {"file": sys.stdout, "ncols": 80, "nrows": 24}  # a terminal may report no size
        super().__init__(desc=desc.rpartition("/")[2], total=total, **options)  # type: ignore[no-untyped-call]


def main(models: Path, name: str, fallback: str | None = None) -> None:
    models.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (models / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # two accounts may start together
        try:
            _download(models, name)
        except Unavailable as problem:
            if not fallback:
                raise
            _download(models, fallback)
            write_private(fallback_record(models), problem.cause)


def _download(models: Path, name: str) -> None:
    model, draft = HubModel.named(name), models / ".draft"
    if (destination := model.path(models)).exists():
        return
    shutil.rmtree(draft, ignore_errors=True)  # what a killed download left
    try:
        _copy(model, draft)
        os.sync()  # or a power cut could leave the name without the data
        destination.parent.mkdir(exist_ok=True)
        (draft / (model.file or "")).rename(destination)
    except Unavailable:
        raise
    except Exception as error:  # the hub's client has no one class for its failures
        cause = f"{model.repository} could not be downloaded ({_gist(error)})"
        raise Unavailable(cause, "check the name, the network and any HF_ENDPOINT") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _copy(model: HubModel, draft: Path) -> None:
    hub = HfApi()
    commit = hub.model_info(model.repository, timeout=constants.HF_HUB_ETAG_TIMEOUT).sha
    files = [
        entry
        for entry in hub.list_repo_tree(model.repository, revision=commit)
        if isinstance(entry, RepoFile) and _is_needed(entry.path, model)
    ]
    if not any(file.path.endswith((".safetensors", ".gguf")) for file in files):
        cause = f"{model.repository} has no {model.file or 'safetensors weights'}"
        raise Unavailable(cause, "name one of its files as OWNER/NAME/FILE.gguf")
    size = sum(file.size for file in files)
    _check_room(model, size, draft.parent)
    print(f"Downloading {model.repository} ({decimal(size)}). This happens once.", flush=True)
    for file in files:
        hub.hf_hub_download(
            model.repository, file.path, revision=commit, local_dir=draft, tqdm_class=_Bar
        )


def _is_needed(file: str, model: HubModel) -> bool:
    """Only data: no pickle, and no code."""
    return file == model.file if model.file else file.endswith((".safetensors", ".json", ".jinja"))


def _check_room(model: HubModel, size: int, models: Path) -> None:
    needed, free = size + _SPARE_BYTES, shutil.disk_usage(models).free
    if free < needed:
        cause = f"{model.repository} needs {decimal(needed)} and {models} has {decimal(free)} free"
        raise Unavailable(cause, "make room")


def _gist(error: Exception) -> str:
    if isinstance(error, HfHubHTTPError):
        return f"{error.response.url.host} answered {error.response.status_code}"
    return plain(str(error).strip().partition("\n")[0][:200]) or type(error).__name__


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), *sys.argv[2:])
    except HelixError as error:
        sys.exit(str(error))
