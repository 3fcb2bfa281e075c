"""Which model runs, and where its weights are."""

import os
import re
from pathlib import Path

from attrs import frozen

from helix_actors.errors import HelixError
from helix_actors.home import Home

DEFAULT = "Qwen/Qwen3-1.7B-GGUF/Qwen3-1.7B-Q8_0.gguf"
FALLBACK = "HuggingFaceTB/SmolLM2-135M-Instruct"

_WORD = r"\w[\w.-]*"
_HUB_NAME = re.compile(rf"(?P<repository>{_WORD}/{_WORD})(/(?P<file>{_WORD}\.gguf))?", re.ASCII)


@frozen
class Weights:
    name: str
    path: Path
    """A folder of safetensors, or a GGUF file."""
    note: str | None = None
    """Why this is not the model that was wanted."""


@frozen
class HubModel:
    repository: str
    file: str | None

    @classmethod
    def named(cls, name: str) -> "HubModel":
        if not (match := _HUB_NAME.fullmatch(name)):
            raise HelixError(
                f"there is no model {name!r}; set `model` to a folder or a .gguf file that exists, "
                "or to OWNER/NAME or OWNER/NAME/FILE.gguf on Hugging Face"
            )
        return cls(match["repository"], match["file"])

    def path(self, models: Path) -> Path:
        """It exists only once the whole download has been moved there."""
        return models / (f"{self.repository}--{self.file}" if self.file else self.repository)


def fallback_record(models: Path) -> Path:
    """Holds why the default could not be had. While it exists, the default is not tried again."""
    return models / "fallback"


def find(home: Home, model: str | None, *, may_fall_back: bool) -> Weights | None:
    """The weights to run, or None if they have yet to be downloaded."""
    if model and (own := home.settings / os.path.expanduser(model)).exists():  # noqa: PTH111
        return Weights(model, own)
    if wanted := _downloaded(home, model or DEFAULT):
        return wanted
    record = fallback_record(home.models)
    if model or not may_fall_back or not record.exists():
        return None
    return _downloaded(
        home,
        FALLBACK,
        f"Using {FALLBACK}, which is too small to be useful, because {record.read_text()}. "
        f"To try for that again, delete {record} and restart Helix.",
    )


def _downloaded(home: Home, name: str, note: str | None = None) -> Weights | None:
    path = HubModel.named(name).path(home.models)
    return Weights(name, path, note) if path.exists() else None
