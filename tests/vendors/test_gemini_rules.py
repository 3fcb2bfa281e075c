"""Gemini CLI's records, screens and spelling, in cases that the program is slow to show."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols.screen import COLUMNS, ROWS, Picture
from protocols.transcript import Answer, Cause, Progress, Trouble
from protocols.vendor import InputBox
from protocols.vendors.gemini import Gemini

GEMINI = Gemini()
RULE = "─" * COLUMNS
LOGO = " ▝▜▄     Gemini CLI v0.72.0"
PLACEHOLDER = " >   Type your message or @path/to/file"
QUESTION = ["│ Allow execution of [Shell]? │", "│ │", "│ ● 1. Allow once │"]
PROMPT = {"id": "p", "type": "user", "content": [{"text": "the prompt"}]}
REPLY = {"id": "r", "type": "gemini", "content": "words"}
CALL = {**REPLY, "toolCalls": [{"name": "read_file", "status": "scheduled"}]}


def outcome(*records):
    entries = [entry for record in records for entry in GEMINI.decode(record)]
    return Progress("the prompt").after(entries).at_rest().outcome


def picture(*lines, cursor):
    return Picture((*lines, *[""] * (ROWS - len(lines))), *cursor)


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([REPLY], Answer("words")),
        ([REPLY, CALL], None),
        ([REPLY, CALL, {**REPLY, "id": "s", "content": "done"}], Answer("done")),
        ([{**REPLY, "content": [{"text": "written again by compaction"}]}], None),
        ([{**REPLY, "content": ""}], None),
    ],
)
def test_only_a_last_real_reply_is_the_answer(records, expected):
    assert outcome(PROMPT, *records) == expected


def test_a_summary_that_quotes_the_prompt_does_not_deliver_it():
    assert outcome({**PROMPT, "content": [{"text": "<state_snapshot>the prompt"}]}, REPLY) is None


def test_a_limit_says_when_it_lifts():
    text = "[API Error: Quota exceeded for this API key.\nSuggested retry after 40s.]"
    error = {"type": "error", "content": text, "timestamp": "1970-01-01T00:01:00.000Z"}
    assert outcome(PROMPT, error) == Trouble(Cause.LIMIT, "Quota exceeded for this API key.", 100)


values = st.recursive(
    st.none() | st.integers() | st.sampled_from(["user", "gemini", "error", "quota retry in .s"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("text"), inner),
    max_leaves=4,
)


@given(st.fixed_dictionaries(dict.fromkeys(["type", "content", "id", "toolCalls", "$set"], values)))
def test_an_odd_record_is_at_most_one_entry(record):
    assert len(list(GEMINI.decode(record))) <= 1


@pytest.mark.parametrize(
    ("lines", "cursor", "expected"),
    [
        ([RULE, PLACEHOLDER, RULE], (1, 3), InputBox.EMPTY),
        ([RULE, " >", RULE], (1, 3), InputBox.EMPTY),
        ([RULE, " >", RULE], (1, 4), InputBox.HOLDS_TEXT),
        ([RULE, " > [Pasted Text: 8 lines]", "", RULE], (2, 3), InputBox.HOLDS_TEXT),
        ([RULE, " !   Type your shell command", RULE], (1, 3), InputBox.ABSENT),
        ([RULE, PLACEHOLDER], (1, 3), InputBox.ABSENT),
        ([RULE, PLACEHOLDER, RULE], (3, 0), InputBox.ABSENT),
        (["✦ Look:", "  ╭──╮", "  │ Usage limit reached │", "  ╰──╯"], (4, 0), InputBox.ABSENT),
        (["╭──╮", "│ ✓ Shell echo │", "│ Usage limit reached │", "╰──╯"], (4, 0), InputBox.ABSENT),
        ([], (0, 0), InputBox.ABSENT),
    ],
)
def test_the_box_is_known_by_its_structure(lines, cursor, expected):
    assert GEMINI.inspect(picture(*lines, cursor=cursor)) is expected


@pytest.mark.parametrize(
    ("lines", "known"),
    [
        ([*QUESTION, "│   2. No, suggest changes (esc) │", "╰──╯"], True),
        ([*QUESTION, "│   2. No, suggest changes (esc) │"], False),
        ([*QUESTION, "│   2. No, suggest changes (esc) │", "╰──╯", RULE, PLACEHOLDER, RULE], False),
        ([*QUESTION, "│   2. No, suggest changes (esc) │", "│ ● 1. Keep trying │", "╰──╯"], False),
        ([*QUESTION, "│   2. Allow for this session │", "╰──╯"], False),
        ([f"  {line}" for line in (*QUESTION, "│ 2. No, suggest changes (esc) │", "╰──╯")], False),
        ([], False),
    ],
)
def test_an_approval_is_known_by_the_end_of_the_last_frame(lines, known):
    assert bool(GEMINI.approval(picture(*lines, cursor=(len(lines), 0)))) is known


@pytest.mark.parametrize(
    ("above", "loaded"),
    [
        ([], False),
        ([LOGO], False),
        ([LOGO, "Tips for getting started:"], True),
        ([LOGO, "> an earlier prompt"], True),
        (["  the end of a long reply"] * 35, True),
    ],
)
def test_a_resume_has_not_loaded_until_its_history_shows(above, loaded):
    screen = picture(*above, RULE, PLACEHOLDER, RULE, cursor=(len(above) + 1, 3))
    assert GEMINI.has_loaded(screen) is loaded


@pytest.mark.parametrize(
    ("text", "spelled", "distorted"),
    [
        ("@gemini, ask (@bob)", "\\@gemini, ask (\\@bob)", False),
        ("a @ b\tand \\@c", "a @ b\tand \\@c", False),
        ("bob@example.com", "bob\\@example.com", True),
        ("```\n@property\n```", "```\n\\@property\n```", True),
        ("npm i @scope/name", "npm i \\@scope/name", True),
    ],
)
def test_only_at_signs_are_respelled(text, spelled, distorted):
    assert (GEMINI.spell(text), GEMINI.distorts(text)) == (spelled, distorted)
