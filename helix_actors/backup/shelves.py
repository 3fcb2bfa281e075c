"""The operator's own profiles and skills, which the projects in a backup name."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePath

from helix_actors.backup.masking import Mask
from helix_actors.backup.pack import Packer
from helix_actors.home import Home
from helix_actors.profiles.shelf import SUFFIXES


def is_shelved(name: PurePath) -> bool:
    return len(name.parts) == 2 and name.suffix.lower() in SUFFIXES.get(name.parts[0], ())


def add_shelves(packer: Packer, home: Home, mask: Mask) -> None:
    """No seat can write there, so a link is the operator's, and is followed."""
    for name in _within(home.settings):
        with (home.settings / name).open("rb") as file:
            packer.add(str(name), file.fileno(), os.fstat(file.fileno()), mask)


def place_shelves(staging: Path, home: Home) -> Iterator[Path]:
    """Give each file as it is placed. One that the home has already is kept."""
    present = {str(name.with_suffix("")).lower() for name in _within(home.settings)}
    for name in _within(staging):
        if str(name.with_suffix("")).lower() not in present:
            (path := home.settings / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.write_bytes((staging / name).read_bytes())
            yield path


def _within(root: Path) -> list[PurePath]:
    files = (path for shelf in SUFFIXES for path in (root / shelf).glob("[!.]*") if path.is_file())
    return sorted(filter(is_shelved, (path.relative_to(root) for path in files)))
