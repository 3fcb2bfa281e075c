"""Reading an archive into a private directory, trusting nothing in it."""

import gzip
import json
import os
import stat
import tarfile
import zlib
from pathlib import Path, PurePath

from helix_actors.backup import layout
from helix_actors.backup.layout import Manifest
from helix_actors.backup.shelves import is_shelved
from helix_actors.backup.walk import belongs
from helix_actors.errors import HelixError
from helix_actors.profiles.shelf import SUFFIXES
from helix_actors.store import schema

_CHUNK = 1024 * 1024
_KINDS = {
    tarfile.REGTYPE: stat.S_IFREG,
    tarfile.DIRTYPE: stat.S_IFDIR,
    tarfile.SYMTYPE: stat.S_IFLNK,
}
_DAMAGE = (EOFError, KeyError, OverflowError, ValueError, zlib.error, tarfile.TarError)


def unpack(file: Path, into: Path) -> Manifest:
    manifest = None
    try:
        with gzip.open(file) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
            manifest = _manifest(archive, file)
            for directory in (layout.TABLES, *SUFFIXES, *layout.TREES):
                (into / directory).mkdir(mode=0o700)
            missing = {layout.CONFIG, *(f"{layout.TABLES}/{table}" for table in manifest.tables)}
            while member := archive.next():
                if not _is_in_place(member, into, missing):
                    raise HelixError(
                        f"{file} holds {member.name!r}, which no backup does; use another backup"
                    )
                _extract(archive, member, into / member.name)
                missing.discard(member.name)
                archive.members.clear()  # type: ignore[attr-defined]  # or it keeps them all
            while stream.read(_CHUNK):  # the checksum comes last
                pass
        if not missing:
            return manifest
    except (*_DAMAGE, gzip.BadGzipFile) as error:
        if manifest is None and not isinstance(error, EOFError):
            raise HelixError(
                f"{file} is not a Helix backup; name one from `helix backup`"
            ) from None
    raise HelixError(f"{file} is cut short or damaged; use another copy")


def _manifest(archive: tarfile.TarFile, file: Path) -> Manifest:
    first = archive.next()
    if not (first and first.name == layout.MANIFEST and (text := archive.extractfile(first))):
        raise tarfile.ReadError
    match fields := json.loads(text.read(_CHUNK)):
        case {"format": int(number)} if number > layout.FORMAT:
            raise HelixError(f"{file} is from a newer Helix (format {number}); upgrade Helix")
    manifest = Manifest.model_validate(fields)
    schema.refuse_newer(manifest.schema_version, str(file))
    return manifest


def _is_in_place(member: tarfile.TarInfo, into: Path, expected: set[str]) -> bool:
    name, kind, parent = (
        PurePath(member.name),
        _KINDS.get(member.type, 0),
        (into / member.name).parent,
    )
    if name.is_absolute() or ".." in name.parts:
        return False
    if name.parts and name.parts[0] in layout.TREES:
        is_known = belongs(name, kind)
    else:
        is_known = (member.name in expected or is_shelved(name)) and kind == stat.S_IFREG
    # An earlier member may be a link, and nothing is written through one.
    return is_known and os.path.realpath(parent) == str(parent) and parent.is_dir()


def _extract(archive: tarfile.TarFile, member: tarfile.TarInfo, path: Path) -> None:
    if member.isdir():
        path.mkdir(mode=member.mode & 0o777 | 0o700)
    elif member.issym():
        path.symlink_to(member.linkname)
    else:
        with path.open("xb") as file:
            size = int(member.pax_headers.get(layout.SPARSE_SIZE, member.size))
            marks = member.pax_headers.get(layout.SPARSE_MAP, f"0,{size}").split(",")
            starts, lengths = list(map(int, marks[::2])), list(map(int, marks[1::2]))
            # Read as it is stored: `tarfile` would fill the holes, however large.
            member.sparse, member.size = None, sum(lengths)
            stored = archive.extractfile(member)
            assert stored
            for start, length in zip(starts, lengths, strict=True):
                file.seek(start)
                for done in range(0, length, _CHUNK):
                    file.write(stored.read(min(_CHUNK, length - done)))
            file.truncate(size)
        path.chmod(member.mode & 0o777 | 0o600)
        os.utime(path, (member.mtime, member.mtime))
