"""Writing an archive, a piece at a time."""

import errno
import gzip
import os
import stat
import tarfile
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from helix_actors.backup import layout
from helix_actors.backup.masking import Mask

_CHUNK = 1024 * 1024


class Packer:
    """`TarFile` would remember every member, and fail on a file that shrinks as it is read."""

    def __init__(self, stream: gzip.GzipFile) -> None:
        self._stream = stream

    def add_text(self, name: str, text: str) -> None:
        member, data = tarfile.TarInfo(name), text.encode()
        member.size, member.mode, member.mtime = len(data), 0o600, int(time.time())
        self._write(member, [data])

    def add(self, name: str, descriptor: int, status: os.stat_result, mask: Mask) -> None:
        """Add a directory, a link or a regular file."""
        member, pieces = tarfile.TarInfo(name), iter(list[bytes]())
        member.mode, member.mtime = status.st_mode & 0o777, int(status.st_mtime)
        if stat.S_ISDIR(status.st_mode):
            member.type = tarfile.DIRTYPE
        elif stat.S_ISLNK(status.st_mode):
            member.type = tarfile.SYMTYPE
            member.linkname = os.fsdecode(mask(os.readlink(b"", dir_fd=descriptor)))
        else:
            stretches = list(_stretches(descriptor, status.st_size))
            member.size = sum(length for _, length in stretches)
            if member.size < status.st_size:
                marks = [*stretches, (status.st_size, 0)]
                member.pax_headers = {
                    layout.SPARSE_SIZE: str(status.st_size),
                    layout.SPARSE_COUNT: str(len(marks)),
                    layout.SPARSE_MAP: ",".join(f"{start},{length}" for start, length in marks),
                }
            pieces = _pieces(descriptor, stretches, mask)
        self._write(member, pieces)

    def _write(self, member: tarfile.TarInfo, pieces: Iterable[bytes]) -> None:
        self._stream.write(member.tobuf(tarfile.PAX_FORMAT))
        for piece in pieces:
            self._stream.write(piece)
        self._stream.write(bytes(-member.size % tarfile.BLOCKSIZE))


@contextmanager
def packing(path: Path) -> Iterator[Packer]:
    """The archive takes its name only once it is whole, and only its owner can read it."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".helix-backup-")
    try:
        with os.fdopen(descriptor, "wb") as file:
            with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file) as stream:
                yield Packer(stream)
                stream.write(bytes(2 * tarfile.BLOCKSIZE))
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _stretches(descriptor: int, size: int) -> Iterator[tuple[int, int]]:
    """The start and length of each part that is not a hole."""
    end = 0
    try:
        while end < size and (start := os.lseek(descriptor, end, os.SEEK_DATA)) < size:
            end = min(os.lseek(descriptor, start, os.SEEK_HOLE), size)
            yield start, end - start
    except OSError as error:
        if error.errno != errno.ENXIO:  # nothing but a hole is left
            raise


def _pieces(descriptor: int, stretches: Iterable[tuple[int, int]], mask: Mask) -> Iterator[bytes]:
    for start, length in stretches:
        for offset in range(start, start + length, _CHUNK):
            size, before = min(_CHUNK, start + length - offset), min(mask.reach, offset)
            window = mask(os.pread(descriptor, before + size + mask.reach, offset - before))
            yield window[before : before + size].ljust(size, b"\0")
