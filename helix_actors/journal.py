"""What happened, for the log, the metrics and `helix events`. Recording never waits."""

import logging
import os
import sys
import traceback
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime

import trio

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
_SYSLOG_PRIORITIES = {logging.ERROR: 3, logging.WARNING: 4, logging.INFO: 6}


class Journal:
    def __init__(self, redact: Callable[[str], str]) -> None:
        self._writing = trio.Lock()
        self._unwritten: deque[Event] = deque(maxlen=_UNWRITTEN_LIMIT)
        self.bell = Bell()
        self.metrics = Metrics()
        self._redact = redact
        self._last_error: Exception | None = None
        self._outages: dict[tuple[str, str], float] = {}

    def record(
        self,
        kind: str,
        subject: str,
        detail: str = "",
        turn_id: int | None = None,
        level: int = logging.INFO,
    ) -> None:
        event = Event(datetime.now(UTC), kind, subject, plain(self._redact(detail)), turn_id)
        self._unwritten.append(event)
        self.bell.ring()
        self.metrics.events.labels(kind).inc()
        try:
            sys.stderr.write(_for_the_log(event, level))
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


def _for_the_log(event: Event, level: int) -> str:
    turn = f" turn {event.turn_id}" if event.turn_id else ""
    detail = f": {event.detail}".rstrip(": \n").replace("\n", "\n    ")
    text = f"{event.kind} {event.subject}{turn}{detail}"
    if "JOURNAL_STREAM" in os.environ:  # systemd adds the time, and reads the priority
        return "".join(f"<{_SYSLOG_PRIORITIES[level]}>{line}\n" for line in text.split("\n"))
    name = logging.getLevelName(level).lower()
    return f"{event.at.astimezone():%Y-%m-%d %H:%M:%S} {name:<7} {text}\n"
