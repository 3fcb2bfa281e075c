"""What happened, for the log, the metrics and `helix events`. Recording never waits."""

import logging
import os
import sys
import traceback
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime

import structlog
import trio
from structlog.typing import EventDict, Processor

from helix_actors.bell import Bell
from helix_actors.errors import HelixError, Outage
from helix_actors.metrics import Metrics
from helix_actors.store import events
from helix_actors.store.database import Database
from helix_actors.store.events import Event
from protocols.text import plain
from supervisors import Exit, TooManyRestarts

_UNWRITTEN_LIMIT = 10_000
_REPEAT_SECONDS = 60
_SYSLOG_PRIORITIES = {"error": 3, "warning": 4, "info": 6}


class Journal:
    def __init__(self, redact: Callable[[str], str]) -> None:
        self._writing = trio.Lock()
        self._unwritten: deque[Event] = deque(maxlen=_UNWRITTEN_LIMIT)
        self.bell = Bell()
        self.metrics = Metrics()
        self._redact = redact
        self._last_error: Exception | None = None
        self._outages: dict[tuple[str, str], float] = {}
        self._log = structlog.wrap_logger(structlog.WriteLogger(sys.stderr), _processors())

    def record(
        self,
        kind: str,
        subject: str,
        detail: str = "",
        turn_id: int | None = None,
        level: int = logging.INFO,
    ) -> None:
        detail = plain(self._redact(detail))
        self._unwritten.append(Event(datetime.now(UTC), kind, subject, detail, turn_id))
        self.bell.ring()
        self.metrics.events.labels(kind).inc()
        try:
            self._log.log(level, kind, subject=subject, turn=turn_id, detail=detail)
        except OSError:  # a full disk or a closed pipe must not stop the work
            self.metrics.events.labels("log.lost").inc()

    async def flush(self, db: Database) -> None:
        async with self._writing:
            if batch := list(self._unwritten):
                await db.run(events.add, batch)
                for _ in batch:
                    self._unwritten.popleft()

    def observe(self, path: str, ending: Exit | None) -> None:
        """Record each crash once. Only one that nobody foresaw gets a traceback."""
        error = ending and ending.error
        if not isinstance(error, Exception) or isinstance(error, TooManyRestarts):
            return
        if error is self._last_error or (
            isinstance(error, Outage) and self._is_repeat(path, error)
        ):
            return
        self._last_error = error  # a supervisor that is starting passes it on
        if isinstance(error, HelixError):
            self.record("actor.failed", path or "root", str(error), level=logging.WARNING)
        else:
            detail = f"{ending}\n{''.join(traceback.format_exception(error))}"
            self.record("actor.crashed", path or "root", detail, level=logging.ERROR)

    def _is_repeat(self, path: str, outage: Outage) -> bool:
        """An outage is retried for ever, and mentioned once a minute."""
        now = trio.current_time()
        self._outages = {k: at for k, at in self._outages.items() if at > now - _REPEAT_SECONDS}
        return self._outages.setdefault((path, str(outage)), now) != now


def _processors() -> list[Processor]:
    def render(_: object, level: str, fields: EventDict) -> str:
        turn = f" turn {fields['turn']}" if fields["turn"] else ""
        detail = f": {fields['detail']}".rstrip(": \n").replace("\n", "\n    ")
        line = f"{fields['event']} {fields['subject']}{turn}{detail}"
        if "JOURNAL_STREAM" in os.environ:  # systemd adds the time, and reads the priority
            return "\n".join(f"<{_SYSLOG_PRIORITIES[level]}>{part}" for part in line.split("\n"))
        return f"{fields['timestamp']} {level:<7} {line}"

    return [structlog.processors.TimeStamper("%Y-%m-%d %H:%M:%S", utc=False), render]
