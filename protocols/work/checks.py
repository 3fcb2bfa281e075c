"""What a project's commands came to, and how that is told."""

import re
from collections.abc import Mapping, Sequence

from attrs import frozen

from protocols.text import plain
from protocols.work.reports import Stack, Trial

_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_NOT_FOUND = 127
_LONGEST_SHOWN, _OUTPUT_KEPT = 300, 4000
# As unittest, pytest, Node, Jest or Vitest, Mocha, Go and Cargo report.
_NO_TESTS = re.compile(
    r"(?m)^(Ran 0 tests|(=+ )?(no tests ran|\d+ skipped) in |\S tests 0$|No test(s| files) found"
    r"| *0 passing|running 0 tests)|\[no test(s to run| files)\]"
)
_SOME_TESTS = re.compile(
    r"(?m)^Ran [1-9]|^\S pass [1-9]|\b[1-9]\d* (passed|passing)|^ok\s(?!.*\[no tests)"
)
_ALL_SKIPPED = re.compile(r"(?m)^Ran (\d+) tests? in .*\n\nOK \(skipped=\1\)")
_NOTHING_COLLECTED = 5


@frozen
class Ran:
    status: int | None
    """None if it was ended for passing a limit."""
    output: str
    """The end of all that it printed."""
    seconds: float
    problem: str | None
    """How it failed, in words that follow the command's name."""


def legible(output: bytes) -> str:
    return plain(_COLOUR.sub("", output.decode(errors="replace"))).strip()


def last_words(ran: Ran) -> str:
    return " ".join(ran.output[-_LONGEST_SHOWN:].split()) or "it printed nothing"


def spelled(stack: Stack, line: str | None) -> str:
    """A command, with the scripts that it stands for."""
    if not line:
        return "none"
    scripts = [script for name, script in stack.scripts.items() if name in line.split(" && ")]
    return f"`{line}`" + "".join(f" (`{_short(script)}`)" for script in scripts if script)


def alterations(before: Stack, after: Stack) -> list[str]:
    """A change can pass by altering its own checks, so a reader is told when it has."""
    return [
        f"This change alters the {name} command, which was {spelled(before, old)}."
        for name, old, new in (
            ("install", before.install, after.install),
            ("build", before.build, after.build),
            ("test", before.test, after.test),
        )
        if old and meaning(before, old) != meaning(after, new)
    ]


def meaning(stack: Stack, line: str | None) -> list[str]:
    return [stack.scripts.get(part, part) for part in (line or "").split(" && ")]


def judge(stack: Stack, runs: Mapping[str, Ran], notes: Sequence[str]) -> Trial:
    """`runs` are by the command's name, in order, and end at the first that failed."""
    lines, passed, output, obstacle = [], None, "", ""
    for name, ran in runs.items():
        outcome = ran.problem or f"passed in {ran.seconds:.1f} s"
        if name == "test" and _ran_no_test(ran):
            outcome = "ran no test"
        elif ran.problem:
            output, obstacle = ran.output[-_OUTPUT_KEPT:], _obstacle(name, ran)
            passed = None if obstacle else False
        elif name == "test":
            passed = True
        lines.append(f"{name}: {spelled(stack, getattr(stack, name))} {outcome}.")
    if not stack.test:
        lines.append("No tests were found; name a `test` command in .helix.toml.")
    summary = "\n".join([*lines, *notes])
    return Trial(passed=passed, summary=summary, output=output, obstacle=obstacle)


def _obstacle(name: str, failed: Ran) -> str:
    """A registry that is away, or a program that the host lacks, is not the commit's fault."""
    if name == "install":
        return "the install of its dependencies failed"
    return f"the {name} command needs a missing program" if failed.status == _NOT_FOUND else ""


def _ran_no_test(ran: Ran) -> bool:
    if ran.status not in (0, _NOTHING_COLLECTED):
        return False
    is_empty = _NO_TESTS.search(ran.output) and not _SOME_TESTS.search(ran.output)
    return bool(is_empty or _ALL_SKIPPED.search(ran.output))


def _short(script: str) -> str:
    line = " ".join(script.split())
    return line if len(line) <= _LONGEST_SHOWN else f"{line[:_LONGEST_SHOWN]}…"
