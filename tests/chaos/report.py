"""What a run prints, and what it leaves for debugging."""

import json
import re
import time
from collections import Counter
from contextlib import suppress
from datetime import datetime

from helix_actors.errors import HelixError
from tests.chaos.aim import MOMENTS

_SHOWN = 20


def clock(at):
    """As in the daemon's log."""
    return f"{datetime.fromtimestamp(at):%H:%M:%S.%f}"[:-3]


def progress(began, every):
    def show(run):
        if len(run.strikes) % every == 0:
            print(
                f"{time.monotonic() - began:5.0f} s  {len(run.strikes)} faults  "
                f"{run.people.asked} mentions  {run.people.backlog} waiting",
                flush=True,
            )

    return show


def save_state(run, verdict):
    """Ask while the daemon still runs."""
    questions = [(action, action, {}) for action in ("status", "tree")]
    posts = [found.post for found in verdict.findings[:_SHOWN] if found.post]
    questions += [(f"trace-{post}", "trace", {"post": post}) for post in posts]
    for name, action, arguments in questions:
        with suppress(HelixError):
            answer = run.helix.call(action, **arguments)
            (run.helix.directory / f"{name}.json").write_text(json.dumps(answer, indent=1))


def summary(run, verdict):
    strikes = sorted(run.strikes + run.misses, key=lambda strike: strike.at)
    lines = {s: f"{clock(s.at)} {s.kind}: {s.target or 'missed'}" for s in strikes}
    (run.helix.directory / "faults.log").write_text("".join(f"{x}\n" for x in lines.values()))
    for found in verdict.findings[:_SHOWN]:
        print(f"\n{found.kind.upper()} {clock(found.at)} {found.seat} {found.post}: {found.detail}")
        before = [lines[s] for s in strikes if s.at <= found.at]
        for line in before[-3:] + list(lines.values())[len(before) :][:3]:
            print(f"    {line}")
    crashes = re.findall(r"actor\.crashed \S+ (.*)", run.helix.log)
    _table("Crashes that were not injected", Counter(c for c in crashes if "Injected" not in c))
    failures = re.findall(r"actor\.failed seats/\S+/(?:pty|watcher): (.*)", run.helix.log)
    _table("Why terminals failed", Counter(failures))
    moments = Counter(s.target.split(", ")[-1] for s in run.strikes)
    _table("Faults", dict(sorted(Counter(strike.kind for strike in run.strikes).items())))
    _table("Moments", {moment: moments[moment] for moment in MOMENTS})
    totals = {
        "faults": len(run.strikes),
        "faults with turns waiting": sum(strike.backlog > 0 for strike in run.strikes),
        "tries that struck nothing": len(run.misses),
        "daemon exits by itself": len(run.service.exits),
    }
    _table("Counted apart", totals | verdict.apart)
    _table("Must be 0", verdict.counts)


def _table(title, counts):
    if counts:
        print(f"\n{title}")
        for name, count in counts.items():
            print(f"{count:7} {name}")
