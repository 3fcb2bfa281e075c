"""What helix.service can see, read from its files so that systemd need not be running."""

import os
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from attrs import frozen

from helix_actors.errors import HelixError
from helix_actors.home import Home

_UNIT = "helix.service"
_UNIT_PATH = ":".join(
    f"{root}/systemd/system" for root in ("/etc", "/run", "/usr/local/lib", "/usr/lib")
)
_DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"
_HIDES = {"ProtectHome": ("/home", "/root", "/run/user"), "PrivateTmp": ("/tmp", "/var/tmp")}
_HIDING = {"yes", "true", "on", "1", "tmpfs", "disconnected"}
AS_SHIPPED = "[Service]\nProtectHome=yes\nPrivateTmp=yes"
"""What deploy/systemd/helix.service says on these matters."""


@frozen
class Service:
    is_installed: bool
    """For this home. Otherwise this is the service that deploy/systemd would make."""
    search_path: str
    hidden: dict[Path, str]
    """Each with the setting that hides it."""
    shown: list[Path]

    @classmethod
    def find(cls, home: Home) -> "Service":
        settings = _settings(_installed_text())
        serves = _environment(settings).get("HELIX_HOME", home.state)
        if settings and Path(serves).resolve() == home.state:
            return cls.of(settings, is_installed=True)
        return cls.of(_settings(AS_SHIPPED), is_installed=False)

    @classmethod
    def of(cls, settings: dict[str, list[str]], is_installed: bool) -> "Service":
        def paths(*keys: str) -> list[Path]:
            words = (word for key in keys for word in settings.get(key, ()))
            return [Path(word.lstrip("-+").split(":")[0]) for word in words]

        hidden = dict.fromkeys(paths("InaccessiblePaths"), "InaccessiblePaths")
        for key, places in _HIDES.items():
            if _HIDING.intersection(settings.get(key, [])[-1:]):
                hidden |= dict.fromkeys(map(Path, places), key)
        search_path = _environment(settings).get("PATH", _DEFAULT_PATH)
        return cls(is_installed, search_path, hidden, paths("BindPaths", "BindReadOnlyPaths"))

    def require_program(self, command: str) -> Path:
        if not (found := shutil.which(command, path=self.search_path)):
            raise HelixError(
                f"`{command}` is not on the service's PATH ({self.search_path}); install it "
                "there, or set Environment=PATH= with `systemctl edit helix`"
            )
        return self.require_file(Path(found))

    def require_file(self, path: Path) -> Path:
        for name in (path, path.resolve()):
            for place, setting in self.hidden.items():
                if name.is_relative_to(place) and not any(map(name.is_relative_to, self.shown)):
                    raise HelixError(
                        f"{setting} hides {name} from the service; put it outside {place}"
                    )
        return path


def _installed_text() -> str:
    """The unit and then its drop-ins, or nothing. SYSTEMD_UNIT_PATH is systemd's own variable."""
    names = os.environ.get("SYSTEMD_UNIT_PATH", _UNIT_PATH).split(":")
    folders = [Path(name) for name in reversed(names) if name]
    units = [folder / _UNIT for folder in folders if (folder / _UNIT).exists()]
    drop_ins = {file.name: file for folder in folders for file in folder.glob(f"{_UNIT}.d/*.conf")}
    files = [units[-1], *(drop_ins[name] for name in sorted(drop_ins))] if units else []
    return "\n".join(file.read_text(errors="replace") for file in files)


def _settings(text: str) -> dict[str, list[str]]:
    """Each key's words. A key may be repeated, and an empty value clears it."""
    settings: dict[str, list[str]] = {}
    for key, value in _assignments(text):
        if key in (*_HIDES, "Environment", "InaccessiblePaths", "BindPaths", "BindReadOnlyPaths"):
            settings[key] = [*settings.get(key, ()), *shlex.split(value)] if value else []
        else:
            settings[key] = [value]
    return settings


def _assignments(text: str) -> Iterator[tuple[str, str]]:
    for line in text.replace("\\\n", " ").splitlines():
        key, equals, value = line.partition("=")
        if equals and key.strip().isalnum():
            yield key.strip(), value.strip()


def _environment(settings: dict[str, list[str]]) -> dict[str, str]:
    return dict(word.partition("=")[::2] for word in settings.get("Environment", ()))
