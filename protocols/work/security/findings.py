"""The scanners' findings, as one audit."""

from collections.abc import Mapping, Sequence

from attrs import frozen

from protocols.work.reports import Audit, Flaw

SCANNERS = {"credentials": "secrets", "injection": "injection", "dependencies": "dependencies"}
"""Each one's module, and what people are told that it looks at."""
MOST_FLAWS = 100
FAILED = "the scanner failed"
"""Begins the reason for a file that a scanner should have been able to read."""
_PATHS_SHOWN = 5


@frozen
class Scanned:
    files: int
    """How many the change adds or alters."""
    count: int
    flaws: Sequence[Flaw]
    """The first `MOST_FLAWS`."""
    unscanned: Mapping[str, Sequence[str]]
    """The paths for each reason."""


def conclusion(results: Mapping[str, Scanned | str]) -> Audit:
    """A scanner that failed has only its reason."""
    flaws: list[Flaw] = []
    counts, gaps, files, total = [], [], 0, 0
    for scanner, subject in SCANNERS.items():
        if isinstance(result := results[scanner], str):
            gaps.append(f"{subject}: {result}")
            counts.append(f"{subject}: not run")
            continue
        flaws += result.flaws
        files, total = result.files, total + result.count
        gaps += (f"{subject}: {_some(paths)}: {why}" for why, paths in result.unscanned.items())
        partly = " in what could be scanned" * bool(result.unscanned)
        counts.append(f"{subject}: {result.count or 'nothing'} found{partly}")
    listed = f" Only {len(flaws)} are listed." * (len(flaws) < total)
    summary = f"{files} file{'s' * (files != 1)} changed; {'; '.join(counts)}.{listed}"
    broken = [subject for scanner, subject in SCANNERS.items() if _has_failed(results[scanner])]
    return Audit(summary=summary, flaws=flaws, gaps=gaps, broken=broken)


def _has_failed(result: Scanned | str) -> bool:
    return isinstance(result, str) or any(why.startswith(FAILED) for why in result.unscanned)


def _some(paths: Sequence[str]) -> str:
    more = len(paths) - _PATHS_SHOWN
    return ", ".join(paths[:_PATHS_SHOWN]) + f" and {more} more" * (more > 0)
