"""Where Helix keeps its files."""

import fcntl
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from helix_actors.errors import HelixError

_ROOM_FOR_A_TURN = 32 * 1024 * 1024


class Home:
    def __init__(self, settings: Path, state: Path) -> None:
        self.settings = settings
        self.state = state
        self.config_file = settings / "helix.toml"
        self.tokens_file = state / "tokens.json"
        self.control_socket = state / "control.sock"
        self.postgres = state / "postgres"
        self.models = state / "models"
        self.conversations = state / "conversations"
        self.workspaces = state / "workspaces"

    @classmethod
    def find(cls) -> "Home":
        if chosen := os.environ.get("HELIX_HOME"):
            path = Path(chosen).expanduser().resolve()
            return cls(path, path)
        settings = platformdirs.user_config_path("helix")
        return cls(settings.resolve(), platformdirs.user_data_path("helix").resolve())

    def account(self, name: str) -> Path:
        return self.state / "accounts" / name

    def is_full(self) -> bool:
        return shutil.disk_usage(self.state).free < _ROOM_FOR_A_TURN

    def secret_file(self, path: Path) -> Path:
        """A relative name is a systemd credential if there is one, or else beside helix.toml."""
        credentials = os.environ.get("CREDENTIALS_DIRECTORY")
        if credentials and (Path(credentials) / path).exists():
            return Path(credentials) / path
        return self.settings / path.expanduser()

    def is_claimed(self) -> bool:
        """Whether a daemon runs. To ask the control socket would have systemd start one."""
        try:
            with self.claimed():
                return False
        except HelixError:
            return True

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Be the only process that runs this home's database and seats."""
        self.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self.state / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise HelixError(
                    f"another Helix is using {self.state}; stop it, or set another HELIX_HOME"
                ) from None
            yield


@contextmanager
def short_path(directory: Path) -> Iterator[Path]:
    """Another name for a directory, short enough to lead to a Unix socket however deep it is."""
    descriptor = os.open(directory, os.O_PATH)
    try:
        yield Path(f"/proc/{os.getpid()}/fd/{descriptor}")
    finally:
        os.close(descriptor)


def write_private(path: Path, text: str, like: os.stat_result | None = None) -> None:
    """Replace a file in one step. Only its owner can read it, unless it is to be `like` another."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as file:
        if like:
            os.fchown(file.fileno(), like.st_uid, like.st_gid)
            os.fchmod(file.fileno(), like.st_mode)
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)


def read_text(path: Path, what: str) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise HelixError(f"cannot read {what}, {path}: {error.strerror}; check the path") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise HelixError(f"{what}, {path}, line {line}, is not UTF-8; save it as UTF-8") from None


def read_secret(path: Path, what: str) -> str:
    secret = read_text(path, what).strip()
    if len(secret.split()) != 1 or not (secret.isascii() and secret.isprintable()):
        raise HelixError(f"{what}, {path}, must hold the secret alone, on one line")
    if re.match(r"""["']|[A-Z_]+=[^=]""", secret):
        raise HelixError(f"{what}, {path}, must hold the secret alone, with no quotes or NAME=")
    return secret
