"""What a check finds, and running one so that neither its failure nor its silence stops others."""

from collections.abc import Awaitable, Callable
from enum import StrEnum
from typing import TypeAlias

import trio
from attrs import frozen

from helix_actors.errors import HelixError, root_cause

PATIENCE_SECONDS = 20


class Level(StrEnum):
    OK = "ok"
    NOTE = "note"
    FAILED = "failed"


@frozen
class Finding:
    check: str
    level: Level
    detail: str
    """For a note or a failure, the cause and the cure."""
    seat: str | None = None
    account: str | None = None


class Note(HelixError):
    """Worth knowing, but it keeps no seat from answering."""


Check: TypeAlias = Callable[[], Awaitable[str]]
"""Returns what is well, or raises what is not."""


async def run_check(name: str, check: Check) -> Finding:
    try:
        with trio.fail_after(PATIENCE_SECONDS):
            return Finding(name, Level.OK, await check())
    except Exception as raised:
        match root_cause(raised):
            case Note() as note:
                return Finding(name, Level.NOTE, str(note))
            case HelixError() as error:
                detail = str(error)
            case trio.TooSlowError():
                detail = f"no answer in {PATIENCE_SECONDS} seconds; see whether it is stuck"
            case OSError(filename=str() as path) as error:
                detail = f"{path}: {error.strerror}; check that path and its owner"
            case error:
                detail = f"the check itself failed ({type(error).__name__}: {error})"
        return Finding(name, Level.FAILED, detail)
