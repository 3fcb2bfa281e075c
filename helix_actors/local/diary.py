"""Writing a local conversation's transcript, and reading back what its model still remembers."""

import os
from pathlib import Path

from protocols.local import provider
from protocols.transcript import Entry, Record, records
from protocols.vendors import PROVIDERS

_LOCAL = PROVIDERS[provider.Local.name]
_COMPACTION = b"\n" + provider.encode(provider.COMPACTED)
_FIRST_READ = 64 * 1024


class Diary:
    def __init__(self, profile: Path, provider_id: str) -> None:
        self.provider_id = provider_id
        path = profile / _LOCAL.transcripts(provider_id)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._file = path.open("a+b")
        if self.offset:  # a line that a crash tore must not swallow the next
            self._write(b"\n")

    def close(self) -> None:
        self._file.close()

    @property
    def offset(self) -> int:
        return self._file.seek(0, os.SEEK_END)

    def last(self, size: int) -> list[Entry]:
        """What follows the latest compaction, within that many bytes of the end."""
        start = self.offset
        floor, tail = max(start - size, 0), b""
        while start > floor and _COMPACTION not in tail:
            step = min(max(len(tail), _FIRST_READ), start - floor)
            start = self._file.seek(start - step)
            tail = self._file.read(step) + tail
        lines = tail.rpartition(_COMPACTION)[2].split(b"\n")
        return [entry for record in records(lines) for entry in _LOCAL.decode(record)]

    def add(self, record: Record) -> list[Entry]:
        self._write(provider.encode(record))
        return list(_LOCAL.decode(record))

    def _write(self, data: bytes) -> None:
        self._file.write(data)
        self._file.flush()
