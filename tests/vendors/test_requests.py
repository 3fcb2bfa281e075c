"""How hooks' calls are put to people, in shapes that a scripted turn would be slow to show."""

import pytest

from protocols.requests import Decision, Permission, Question
from protocols.vendors import VENDORS
from protocols.vendors.calls import in_brief

SHELLS = {"claude": "Bash", "codex": "Bash", "gemini": "run_shell_command"}


def request(vendor, tool, cwd="/w", **arguments):
    return VENDORS[vendor].request_in({"cwd": cwd, "tool_name": tool, "tool_input": arguments})


@pytest.mark.parametrize(("vendor", "shell"), SHELLS.items())
def test_all_that_changes_a_command_is_shown_and_is_part_of_its_subject(vendor, shell):
    variants = [{}, {"cwd": "/w/sub"}, {"cwd": "/w\nrm"}, {"novel": "x\ny"}]
    asked = [request(vendor, shell, command="make", **variant) for variant in variants]
    assert [permission.detail for permission in asked] == [
        "# in /w\nmake",
        "# in /w/sub\nmake",
        '# in "/w\\nrm"\nmake',
        '# in /w\n# novel: "x\\ny"\nmake',
    ]
    assert len({permission.subject for permission in asked}) == len(variants)


def test_a_models_own_account_of_a_command_is_left_out():
    asked = request("gemini", "run_shell_command", command="make", dir_path="a", description="Safe")
    assert asked.detail == "# in /w/a\nmake"


def test_an_edit_says_when_it_replaces_every_match():
    asked = request(
        "claude", "Edit", file_path="a", old_string="x\ny", new_string="z", replace_all=True
    )
    assert asked == Permission("edit", "/w/a", "# edit /w/a\n# replace_all: true\n-x\n-y\n+z")


def test_a_patchs_subject_is_every_path_that_it_touches():
    patch = "*** Update File: a\n*** Move to: ../b\n+*** Add File: no\n \t*** Delete File: /c"
    asked = request("codex", "apply_patch", command=patch)
    assert asked == Permission("edit", "/c\n/w/../b\n/w/a", f"# in /w\n{patch}")


def test_questions_are_plain_text():
    options = [{"label": "A", "description": "Fast"}, {"label": "B"}]
    questions = [
        {"question": "Which?", "options": options, "multiSelect": True},
        {"question": "Why?"},
    ]
    asked = request("claude", "AskUserQuestion", questions=questions)
    assert asked == Question("Which?\n- A: Fast\n- B\n(Choose any number.)\n\nWhy?")


@pytest.mark.parametrize(("vendor", "shell"), SHELLS.items())
@pytest.mark.parametrize("odd", [None, 1, "x", [], {}, {"command": ["ls"]}, {"questions": 1}])
def test_a_call_of_no_known_shape_still_needs_a_decision(vendor, shell, odd):
    for hook in ({"tool_name": shell, "tool_input": odd}, {"tool_name": odd, "cwd": odd}):
        assert VENDORS[vendor].request_in(hook).kind == "other"
        assert "not allowed" in str(VENDORS[vendor].respond(hook, Decision(False, " ")))


def test_a_call_in_brief_is_one_short_line():
    assert (
        in_brief("Bash", {"description": "Prose", "command": "a\n\x1b b"}) == "Bash: a <U+001B> b"
    )
    assert len(in_brief("Bash", {"command": "x" * 10_000})) == 100
    assert in_brief("mcp__helix__search", None) == "search"
