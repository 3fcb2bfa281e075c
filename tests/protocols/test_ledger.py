"""The ledger's rules: places, patches, likeness, and what is left to undo."""

import subprocess
import sys

import pytest
from typer.main import get_group

from helix_actors.cli.commands import app
from helix_actors.cli.in_chat import interpret
from helix_actors.cli.plain import plainly_asked
from protocols import chores
from protocols.work import events as e
from protocols.work import likeness, places
from protocols.work.likeness import Excerpt
from protocols.work.patches import Hunk, Lines, hunks_in
from protocols.work.undoing import already


@pytest.mark.parametrize(
    ("text", "place", "order"),
    [
        ("@helix why a.py:3", "a.py:3", None),
        ("@Helix: Why `src/a b.py:3`?\r\n", "src/a b.py:3", None),
        ("@helix why \u201ca b.py:3\u201d \u2014order 7?", "a b.py:3", 7),
        ("@helix why 'a b.py':3", "a b.py:3", None),
        ("@helix why --order=7 src\\it's.py#L3", "src\\it's.py#L3", 7),
    ],
)
def test_why_is_read_from_the_chat(text, place, order):
    line = chores.chore_in(text)
    asked = {"place": place, "project": None, "order": order, "clone": None}
    assert interpret(line).arguments == asked
    assert chores.rule_for(line) == chores.Rule(for_everybody=True, only_reads=True)


@pytest.mark.parametrize(
    "text",
    [
        *("why a.py:3", "@a why", "@a why?", "@a why not", "@a why 10:30?", "@a whya.py:3"),
        *("@a why is a.py:3 slow?", "@a why a.py:3 and not b", "@a why http://host:80"),
        "@a why " + "'\"`" * 20_000 + " x",
    ],
    ids=lambda text: text[:20],
)
def test_any_other_why_is_a_question_for_the_seat(text):
    assert chores.chore_in(text) is None


def test_why_has_help_in_the_chat():
    assert "FILE:LINE" in interpret(chores.chore_in("@a why --help"))


@pytest.mark.parametrize(
    "line", ["why a:1", "why --json a:1 --order 2", "why a:1 --project=p", "why -- -a:1"]
)
def test_the_quick_parser_agrees_with_the_full_one(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert plainly_asked(line.split()) == interpret(line)


@pytest.mark.parametrize("words", [[], ["--json"]])
def test_it_agrees_on_status_too(words):
    command = get_group(app).commands["status"]
    assert plainly_asked(["status", *words]) == command.invoke(command.make_context("", [*words]))


@pytest.mark.parametrize(
    "line",
    ["", "why", "why a b", "why a:1 --help", "why a:1 --order x", "status x", "--json why a"],
)
def test_it_leaves_the_rest_to_the_full_one(line):
    assert plainly_asked(line.split()) is None


def test_asking_why_loads_no_large_library():
    code = "import sys, helix_actors.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"typer", "pydantic", "attrs", "trio"} & set(loaded)


def test_a_repository_is_known_however_its_address_is_spelled():
    same = "git@host:Team/shop.git", "https://al@host/team/shop/", "ssh://git@host:22/team/shop.git"
    assert set(map(places.identity, same)) == {"host/team/shop"}
    assert places.identity("file:///srv/shop/.git") == places.identity("/srv/shop") == "/srv/shop"


def test_a_patch_is_read_whatever_its_lines_look_like():
    patch = (
        b'diff --git "a/t\\tab" "b/t\\tab"\n--- "a/t\\tab"\n+++ "b/t\\tab"\n@@ -2 +2,2 @@ f():\n'
        b"--- a/x\n\\ No newline at end of file\n+@@ -1 +1 @@\r\n+diff --git a/x b/x\n"
    )
    after = Lines(2, ["@@ -1 +1 @@", "diff --git a/x b/x"])
    assert list(hunks_in(patch)) == [Hunk("t\tab", Lines(2, ["-- a/x"]), after)]


def test_a_rewritten_line_is_paired_with_the_one_most_like_it():
    before = Lines(5, ["total = sum(prices)", "return total"])
    after = Lines(5, ["log.debug(order)", "total = sum(prices) + tax", "return round(total)"])
    assert [likeness.rewritten(Hunk("a", before, after), n) for n in (5, 6, 7)] == [None, 5, 6]


def test_equal_lines_are_told_apart_by_their_neighbours():
    texts = [
        "def first_of_the_two():",
        "    return None",
        "def the_other_one():",
        "    return None",
    ]
    file = Lines(1, texts)
    assert likeness.find(Excerpt(Lines(1, texts[2:]), 2), file) == 4
    assert likeness.find(Excerpt(Lines(8, ["def third():", "    return None"]), 9), file) is None


def test_an_order_that_is_revised_after_an_undo_has_something_to_undo_again():
    def step(number):
        facts = dict.fromkeys(("commit", "parent", "base", "seat", "summary"), "")
        return e.Committed(step=number, turn=number, **facts)

    record = [step(1), whole := e.Undone("alice", None, "c", on_main=False)]
    assert [already(record, each) for each in (None, 1, 2)] == [whole, whole, None]
    assert [already([*record, step(2)], each) for each in (None, 1, 2)] == [None, whole, None]
