"""Files in a conversation's profile.

A seat can write there, so any name may have become a link that leads out of its jail. Helix
follows none.
"""

import errno
import os
import shutil
import stat
from pathlib import Path, PurePath
from typing import BinaryIO

from protocols.redaction import secrets_in
from protocols.vendor import Launch, Vendor

_LONGEST_CREDENTIAL = 1024 * 1024
_NOT_THERE = {
    errno.ENOENT,
    errno.ENOTDIR,
    errno.ELOOP,
    errno.EACCES,
    errno.ENXIO,
    errno.ENAMETOOLONG,
}


def prepare(profile: Path, launch: Launch) -> None:
    """Lay out what the launch needs. No process of the conversation may be running."""
    for name, text in launch.files.items():
        _vacate(profile, name).write_text(text, encoding="utf-8")
    for name, target in {**launch.links, **launch.binds}.items():
        _vacate(profile, name).symlink_to(target)
    remove(profile / "tmp")
    (profile / "tmp").mkdir(parents=True)


def mount_points(profile: Path, launch: Launch) -> dict[Path, Path]:
    """Swap the links that stand in for `launch.binds` for empty files to mount on."""
    mounts = {}
    for name, source in launch.binds.items():
        if Path(source).is_file() and not Path(source).is_symlink():
            _vacate(profile, name).touch()
            mounts[profile / name] = Path(source)
    return mounts


def open_within(root: Path, name: PurePath) -> BinaryIO | None:
    """Open a regular file under `root`, or return None if there is none without a link."""
    descriptor = None
    try:
        descriptor = os.open(root, os.O_PATH)
        for part in name.parts:
            parent = descriptor
            descriptor = os.open(part, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
            os.close(parent)
        if stat.S_ISREG(os.fstat(descriptor).st_mode):
            return os.fdopen(descriptor, "rb", buffering=0)
    except OSError as error:
        if error.errno not in _NOT_THERE:
            raise
    if descriptor is not None:
        os.close(descriptor)
    return None


def secrets_of(account: Path, vendor: Vendor) -> frozenset[str]:
    """What a login has left in an account's directory."""
    found: set[str] = set()
    for name in vendor.credential_files():
        if file := open_within(account, PurePath(name)):
            with file:
                found |= secrets_in(file.read(_LONGEST_CREDENTIAL))
    return frozenset(found)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        make_usable(path)
        for parent, directories, _ in os.walk(path):
            for name in directories:
                make_usable(Path(parent, name))
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def make_usable(directory: Path) -> None:
    """Make a directory, or give back the permissions that a seat has taken from it."""
    if not directory.is_symlink():
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        directory.chmod(0o700)


def make_enterable(directory: Path) -> None:
    """Likewise for one that may be a person's own, whose other permissions stay as they are."""
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    if (mode := directory.stat().st_mode) & stat.S_IRWXU != stat.S_IRWXU:
        directory.chmod(mode | stat.S_IRWXU)


def real_directory(path: Path) -> Path:
    """Make a directory, in place of whatever else has its name."""
    if path.is_symlink() or not path.is_dir():
        remove(path)
    make_usable(path)
    return path


def _vacate(profile: Path, name: str) -> Path:
    """Make real directories down to `name`, and clear the name itself."""
    directory = profile
    for part in PurePath(name).parent.parts:
        directory = real_directory(directory / part)
    remove(profile / name)
    return profile / name
