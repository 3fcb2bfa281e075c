"""A commit's build and tests, and the Performance Auditor."""

import pytest

from helix_actors.work.performance import audit
from helix_actors.work.trial import try_out
from tests.support.projects import NODE, PYTHON

SKIPPED = "import unittest\nclass A(unittest.TestCase):\n  def test_a(self): self.skipTest('')\n"


def named(**commands):
    return {".helix.toml": "".join(f"{name} = '{line}'\n" for name, line in commands.items())}


def test_tests_pass_and_then_fail_with_their_output(project):
    shop = project(PYTHON)
    trial = shop.errand(try_out)
    assert trial.passed is True
    assert "test: `python3 -m unittest discover` passed" in trial.summary
    shop.change({"till.py": "total = len\n"})
    trial = shop.errand(try_out)
    assert trial.passed is False
    assert "Dependencies were reused." in trial.summary
    assert "AssertionError: '$2' != '$3'" in trial.output


def test_a_change_that_alters_its_own_tests_is_shown_to(project):
    shop = project(NODE)
    shop.change({"package.json": NODE["package.json"].replace("node test.js", "true")})
    lines = shop.errand(try_out).summary.splitlines()
    assert lines[0].startswith("build: `npm run build` (`mkdir -p dist")
    assert lines[1].startswith("test: `npm run test` (`true`) passed")
    assert lines[3:] == [
        "This change alters the test command, which was `npm run test` (`node test.js`)."
    ]


@pytest.mark.parametrize(
    ("files", "passed", "words"),
    [
        ({"a.txt": ""}, None, "No tests were found"),
        (named(build="true"), None, "No tests were found"),
        ({"test_a.py": "import unittest\n"}, None, "ran no test"),
        ({"test_a.py": SKIPPED}, None, "ran no test"),
        (named(test="node --test"), None, "ran no test"),
        (named(test="no-such-program"), None, "status 127"),
        (named(install="false", test="true"), None, "install: `false` failed"),
        (named(build="false", test="true"), False, "build: `false` failed with status 1."),
        (named(tests="true"), False, "did you mean `test`?"),
        ({"Makefile": "test:\n\ttest -f Makefile\n"}, True, "`make test` (`test -f Makefile`)"),
    ],
)
def test_it_passes_only_if_tests_ran(project, files, passed, words):
    trial = project(files).errand(try_out)
    assert trial.passed is passed
    assert words in trial.summary
    assert bool(trial.obstacle) is (words in ("status 127", "install: `false` failed"))


def audited(project, before, after):
    shop = project(before)
    return shop.errand(audit, shop.base, shop.change(after))


def test_without_a_build_the_tracked_files_are_measured(project):
    found = audited(project, {"a": "x" * 1000}, {"b": "x" * 500})
    assert found.summary == "Tracked files: 1,000 → 1,500 bytes (+500 bytes, +50.0%)."
    assert not found.gaps


def test_the_build_and_the_benchmark_are_compared(project):
    build = "mkdir node_modules; cat a a > out; cp a node_modules"
    files = {"a": "x" * 100, **named(build=build, bench="echo $(wc -c < out) ms")}
    found = audited(project, files, {"a": "x" * 75})
    assert found.summary.splitlines() == [
        "Built size: 200 → 150 bytes (-50 bytes, -25.0%).",
        "Benchmark `echo $(wc -c < out) ms`: 200 → 150 ms (medians of 3 runs, -25.0%).",
    ]
    assert not found.gaps


@pytest.mark.parametrize(
    ("before", "after", "gaps"),
    [
        (named(build="true"), {"a": ""}, ["built size: the build writes no file"]),
        ({"a": ""}, named(bench="true"), ["benchmark: there is no bench command before"]),
        (named(bench="cat a"), {"a": ""}, ["benchmark: before the change, `cat a` failed"]),
        (named(bnech=""), named(bench=""), ["built size and benchmark: before the change"]),
        (
            named(build="test ! -e a", bench="true"),
            {"a": ""},
            ["built size: after the change, `test", "benchmark: after the change, `test"],
        ),
    ],
)
def test_what_could_not_be_measured_is_a_gap(project, before, after, gaps):
    found = audited(project, before, after)
    assert found.summary.startswith("Tracked files")
    assert "Benchmark" not in found.summary
    assert [gap[: len(start)] for gap, start in zip(found.gaps, gaps, strict=True)] == gaps


def test_a_manifest_that_is_too_large_is_refused(project):
    trial = project({"package.json": " " * 2**21 + "{}"}).errand(try_out)
    assert trial.summary == "package.json is larger than 1 MiB; make it smaller"
