"""Finding profiles and skills by name. A file is read again only when it has changed."""

import re
import stat
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from attrs import frozen

from helix_actors.errors import HelixError
from helix_actors.home import Home, read_text
from helix_actors.profiles.document import Document
from helix_actors.profiles.profile import Profile, parse_profile
from protocols.hints import nearest
from protocols.persona import instructions
from protocols.text import plain

SHIPPED = Path(__file__).parent / "shipped"
SUFFIXES = {"profiles": (".yaml", ".yml"), "skills": (".md",)}
"""By directory."""
LARGEST = 64 * 1024
"""The bytes of a file, and the characters of a profile's prompt with all its skills."""

_FRONT_MATTER = re.compile(r"\A---\n(?=[\w-]+:).*?\n---(?:\n|\Z)", re.DOTALL)
_Stamp = tuple[int, ...]


@frozen
class Loaded:
    profile: Profile
    path: Path
    instructions: str


@frozen
class _Kind:
    """A user's file hides a shipped one of the same name."""

    noun: str
    own: Path
    shipped: Mapping[str, Sequence[Path]]
    suffixes: tuple[str, ...]

    def files(self) -> Mapping[str, Sequence[Path]]:
        try:
            return {**self.shipped, **_listing(self.own, self.suffixes, _stamp(self.own))}
        except OSError as error:
            # To fall back on a shipped profile would hide that the user's own is out of reach.
            if isinstance(error, FileNotFoundError) and not self.own.is_symlink():
                return self.shipped
            raise HelixError(f"cannot read {self.own}: {error.strerror}; check the path") from None

    def find(self, name: str) -> tuple[Path, _Stamp]:
        files = self.files()
        if name not in files:
            raise HelixError(f"there is no {self.noun} `{name}`; {nearest(name, files)}")
        path, *twins = files[name]
        if twins:
            raise HelixError(f"{path} and {twins[0].name} are both `{name}`; keep one")
        try:
            return path, _stamp(path)
        except OSError as error:
            raise HelixError(f"cannot read {path}: {error.strerror}; check the path") from None


class Shelf:
    def __init__(self, home: Home) -> None:
        self._profiles = _kind("profile", home.settings)
        self._skills = _kind("skill", home.settings)

    def profile_names(self) -> list[str]:
        return sorted(self._profiles.files())

    def skill_names(self) -> list[str]:
        return sorted(self._skills.files())

    def load(self, name: str, servers: Collection[str]) -> Loaded:
        """`servers` are those that helix.toml defines."""
        path, stamp = self._profiles.find(name.lower())
        profile, document = _profile(path, stamp)
        for server in profile.mcp_servers or ():
            if server not in servers:
                raise document.fault(["mcp_servers"], no_such_server(server, servers))
        try:
            skills = {each: _skill(*self._skills.find(each)) for each in profile.skills}
        except HelixError as error:
            raise document.fault(["skills"], str(error)) from None
        if len(text := instructions(profile.system_prompt, skills)) > LARGEST:
            problem = f"with its skills it is over {LARGEST:,} characters; use fewer"
            raise document.fault(["skills"], problem)
        return Loaded(profile, path, text)


def no_such_server(name: str, known: Collection[str]) -> str:
    return f"there is no [mcp_servers.{name}] in helix.toml; {nearest(name, known)}"


@lru_cache(maxsize=8)
def _kind(noun: str, settings: Path) -> _Kind:
    suffixes = SUFFIXES[directory := f"{noun}s"]
    return _Kind(noun, settings / directory, _listing(SHIPPED / directory, suffixes, ()), suffixes)


def _stamp(path: Path) -> _Stamp:
    now = path.stat()
    return now.st_mode, now.st_size, now.st_ino, now.st_mtime_ns, now.st_ctime_ns


@lru_cache(maxsize=8)
def _listing(directory: Path, suffixes: tuple[str, ...], _: _Stamp) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for path in sorted(directory.iterdir()):
        if path.suffix.lower() in suffixes and not path.name.startswith("."):  # an editor's own
            found.setdefault(path.stem.lower(), []).append(path)
    return found


@lru_cache(maxsize=512)
def _profile(path: Path, stamp: _Stamp) -> tuple[Profile, Document]:
    return parse_profile(path, _read(path, stamp, "the profile"))


@lru_cache(maxsize=512)
def _skill(path: Path, stamp: _Stamp) -> str:
    text = _read(path, stamp, "the skill")
    if "\0" in text:
        raise HelixError(f"{path} is not UTF-8 text; save it as UTF-8")
    if not (text := plain(_FRONT_MATTER.sub("", text)).strip()):
        raise HelixError(f"{path} is empty; write the skill there, or delete it")
    return text


def _read(path: Path, stamp: _Stamp, what: str) -> str:
    mode, size, *_ = stamp
    if not stat.S_ISREG(mode):
        raise HelixError(f"{path} is not a file; put one in its place")
    if size > LARGEST:
        raise HelixError(f"{path} is over {LARGEST // 1024} KiB; shorten it")
    return read_text(path, what)
