"""Sizes and benchmark figures, before and after a change."""

import re
from collections.abc import Sequence
from statistics import median

from protocols.work.checks import Ran

_FIGURE = re.compile(r"(\d{1,18}(?:\.\d+)?) ?([A-Za-zµ/%]{0,12})")
_BY_PRODUCT = re.compile(
    r"(^|/)(node_modules|__pycache__|\.cache|\.next/cache)/|\.tsbuildinfo$"
    r"|^target/(?![^/]+/[^/]+$)|^target/.*\.d$"  # of Cargo's, only a profile's own files count
)


def is_product(path: str) -> bool:
    """Whether a file that a build has written is its result, and not a cache."""
    return not _BY_PRODUCT.search(path)


def sizes(what: str, before: int, after: int) -> str:
    change = f"{after - before:+,} bytes{_share(before, after)}" if after != before else "no change"
    return f"{what}: {before:,} → {after:,} bytes ({change})."


def timings(command: str, before: Sequence[Ran], after: Sequence[Ran]) -> str:
    """By the figure on the last line if every run prints one in the same unit, or else by time."""
    runs = [*before, *after]
    printed = [found for ran in runs if (found := _FIGURE.fullmatch(ran.output.split("\n")[-1]))]
    if len(printed) == len(runs) and len({found[2] for found in printed}) == 1:
        figures, unit = [float(found[1]) for found in printed], f" {printed[0][2]}".rstrip()
    else:
        figures, unit = [round(ran.seconds, 3) for ran in runs], " s"
    old, new = figures[: len(before)], figures[len(before) :]
    overlap = min(new) <= max(old) and min(old) <= max(new)
    return (
        f"Benchmark {command}: {median(old):,.10g} → {median(new):,.10g}{unit} "
        f"(medians of {len(old)} runs{_share(median(old), median(new))}"
        f"{', within their spread' * overlap})."
    )


def _share(before: float, after: float) -> str:
    return f", {after / before - 1:+.1%}" if before else ""
