import json

import pytest
from attrs import asdict

from helix_actors.machines.wire import pack, unpack
from protocols.work import checks, measures, stacks
from protocols.work.checks import Ran
from protocols.work.reports import Stack
from protocols.work.stacks.tree import Tree, Unreadable

UNITTEST = "import unittest\n"
PIP = "python3 -m venv --without-pip ~/venv && pip3 --python ~/venv/bin/python install --only-binary :all:"  # noqa: E501


def stack_of(files, save=str.encode):
    return stacks.stack_of(Tree(files, {path: save(files[path]) for path in stacks.to_read(files)}))


def package(**fields):
    return {"package.json": json.dumps({"dependencies": {"a": "1"}, **fields}, indent=1)}


CASES = [
    ({"README.md": ""}, {"names": [], "install": None, "test": None, "run": None}),
    (
        {"requirements.txt": "-r more/a.txt # b\nflask\n", "more/a.txt": "", "b": ""},
        {"install": f"{PIP} -r requirements.txt", "locks": ["more/a.txt", "requirements.txt"]},
    ),
    ({"requirements.txt": "-e .[dev]\n"}, {"locks": [".", "requirements.txt"]}),
    (
        {
            "pyproject.toml": '[project]\ndependencies = ["a>1; b"]\n',
            "src/a.py": "",
            "tests/test_a.py": "from unittest import mock\ndef test_a(): ...",
        },
        {"install": f"{PIP} 'a>1; b' pytest", "test": "PYTHONPATH=src python3 -m pytest"},
    ),
    (
        {"my tests/test_a.py": UNITTEST, "app.py": "api = FastAPI()"},
        {
            "install": None,
            "test": "python3 -m unittest discover -s './my tests'",
            "run": 'python3 -m uvicorn app:api --port "$PORT"',
        },
    ),
    ({"manage.py": "", "shop/tests.py": "TestCase"}, {"test": "python3 manage.py test"}),
    ({"pyproject.toml": "", "uv.lock": ""}, {"names": ["Python", "uv"], "test": None}),
    ({"pyproject.toml": "[tool.poetry]\nname = 'a'"}, {"names": ["Python", "Poetry"]}),
    (
        package(scripts={"test": 'echo "Error: no test specified" && exit 1', "dev": "vite"}),
        {
            "install": "npm install --ignore-scripts",
            "test": None,
            "run": 'npm run dev -- --host 127.0.0.1 --port "$PORT"',
        },
    ),
    (
        {**package(scripts={"pretest": "a", "test": "b"}), "pnpm-lock.yaml": "", "index.js": ""},
        {"scripts": {"pnpm run test": "a && b"}, "locks": ["package.json", "pnpm-lock.yaml"]},
    ),
    ({**package(), "yarn.lock": ""}, {"names": ["Node", "yarn"]}),
    (package(packageManager="yarn@4.1"), {"install": "yarn install --immutable --mode=skip-build"}),
    (package(scripts=[], dependencies=3), {"install": None, "test": None}),
    (package(scripts={"test": "\0\ud800"}), {"scripts": {"npm run test": "\ufffd\ufffd"}}),
    ({"go.mod": "", "a/a_test.go": ""}, {"test": "go test ./...", "locks": ["go.mod"]}),
    ({"Cargo.toml": "", "src/main.rs": ""}, {"install": "cargo fetch", "names": ["Rust"]}),
    (
        {"Makefile": "bench := 1\nall check: a\n\tb\n\tc\n"},
        {"bench": None, "scripts": {"make all": "a; b; c", "make check": "a; b; c"}},
    ),
    ({"index.html": ""}, {"names": ["static site"], "test": None}),
    (
        {**package(scripts={"test": "a"}), "test_a.py": UNITTEST},
        {"test": "python3 -m unittest discover && npm run test"},
    ),
    (
        {**package(scripts={"build": "a"}), ".helix.toml": 'build = ""\ninstall = """\nb\nc\n"""'},
        {"build": None, "install": "b\nc", "locks": (), "setup": None},
    ),
]


@pytest.mark.parametrize(("files", "expected"), CASES)
def test_a_stack_is_known_however_its_files_were_saved(files, expected):
    stack = stack_of(files)
    assert {name: asdict(stack, recurse=False)[name] for name in expected} == expected
    assert stack_of(files, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")) == stack
    assert stack_of(files, lambda text: text.encode("utf-16")) == stack
    assert pack(unpack(pack(stack), Stack)) == pack(stack)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        (".helix.toml", 'Build = "a"', "did you mean `build`"),
        (".helix.toml", '[commands]\ntest = "a"', "with no .heading."),
        (".helix.toml", 'test = ["a"]', "must be a command in quotes"),
        (".helix.toml", 'test = "\\u0000"', "must be a command in quotes"),
        (".helix.toml", f'test = "{"a" * 4001}"', "over 4000 characters"),
        (".helix.toml", 'locks = "a"', "must be a list"),
        (".helix.toml", 'locks = ["../a"]', "not committed"),
        (".helix.toml", "\ntest = make", "not valid TOML .*line 2"),
        ("package.json", "[" * 100_000, "not valid JSON"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_file_is_named_with_its_cure(name, text, words):
    with pytest.raises(Unreadable, match=f"{name}.*{words}"):
        stack_of({name: text})


@pytest.mark.parametrize(
    ("status", "output", "passed"),
    [
        (5, "===== no tests ran in 0.01s =====", None),
        (0, "===== 2 skipped in 0.01s =====", None),
        (0, "===== 1 passed, 2 skipped in 0.01s =====", True),
        (0, "?   \tshop\t[no test files]\nok  \tshop/a\t0.1s", True),
        (0, "ok  \tshop/a\t0.1s [no tests to run]", None),
        (0, "running 0 tests\ntest result: ok. 0 passed", None),
        (0, "test result: ok. 2 passed\nrunning 0 tests", True),
        (1, "Ran 0 tests", False),
    ],
)
def test_a_runner_that_ran_no_test_has_not_passed(status, output, passed):
    ran = Ran(status, output, 1, "failed" if status else None)
    assert checks.judge(Stack(test="a"), {"test": ran}, []).passed is passed


def test_a_benchmark_that_prints_no_figure_is_timed():
    before, after = ([Ran(0, "done", s, None) for s in each] for each in ((1, 2, 9), (3, 4, 5)))
    assert measures.timings("a", before, after) == (
        "Benchmark a: 2 → 4 s (medians of 3 runs, +100.0%, within their spread)."
    )
