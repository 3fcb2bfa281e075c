"""Codex CLI's records and screens that the real program cannot cheaply be made to show."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols.screen import Picture
from protocols.transcript import Answer, Cause, Progress
from protocols.vendor import Activity, InputBox
from protocols.vendors.codex import Codex

CODEX = Codex()


def event(kind, **fields):
    payload = {"type": kind, **fields}
    return {"timestamp": "2027-03-04T10:00:00.000Z", "type": "event_msg", "payload": payload}


def message(kind, text, **fields):
    item = {"type": kind, "id": text, "content": [{"text": text}], **fields}
    return event("item_completed", thread_id="thread", item=item)


def progress(*records):
    return Progress("hi").after(e for record in records for e in CODEX.decode(record)).at_rest()


PROMPT = message("UserMessage", "hi")
END = event("task_complete", error=None)


def test_a_read_that_starts_at_the_prompt_learns_the_conversation():
    assert progress(PROMPT).provider_id == "thread"


def test_a_turn_may_be_compacting_until_its_prompt_is_recorded():
    assert progress(event("task_started")).compacting
    assert not progress(event("task_started"), PROMPT).compacting


def test_commentary_is_left_out_and_only_the_end_marker_ends_a_turn():
    said = [
        message("AgentMessage", "Thinking.", phase="commentary"),
        message("AgentMessage", "One.", phase="final_answer", delivery="async"),
        message("AgentMessage", "Two."),
    ]
    assert progress(PROMPT, *said).outcome is None
    assert progress(PROMPT, *said, END).outcome == Answer("One.\n\nTwo.")


def test_an_aborted_turn_is_interrupted():
    aborted = event("turn_aborted", reason="interrupted")
    assert progress(PROMPT, aborted).outcome.cause is Cause.INTERRUPTED


@pytest.mark.parametrize(
    ("advice", "end"),
    [
        ("Try again at 3:05 PM.", "2027-03-04T15:06Z"),
        ("Upgrade or try again at Mar 22nd, 2027 12:00 AM.", "2027-03-22T00:01Z"),
        ("Try again at 99:99 PM.", None),
        ("Try again later.", None),
    ],
)
def test_a_limit_lifts_by_the_end_of_the_minute_named(advice, end):
    error = {"message": advice, "codex_error_info": "usage_limit_exceeded"}
    trouble = progress(PROMPT, event("task_complete", error=error)).outcome
    assert trouble.resets_at == (end and datetime.fromisoformat(end).timestamp())


anything = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("text"), inner),
    max_leaves=4,
)


@given(anything, anything)
def test_odd_records_never_make_an_answer(one, other):
    assert not isinstance(
        progress(
            {},
            PROMPT,
            {"type": one, "payload": other},
            {"type": "event_msg", "payload": one},
            event("item_completed", thread_id=one, item=other),
            message("UserMessage", "", content=one),
            message("AgentMessage", "", content=one, phase=other),
            event("task_complete", error={"message": one, "codex_error_info": other}),
        ).outcome,
        Answer,
    )


@pytest.mark.parametrize(
    ("title", "activity"),
    [
        ("", Activity.STARTING),
        ("Ready", Activity.IDLE),
        ("⠋ Working", Activity.BUSY),
        ("[ ! ] Action Required", Activity.DIALOG),
    ],
)
def test_the_title_tells_the_activity(title, activity):
    assert CODEX.activity(title, None) is activity


def test_an_expired_login_shows_in_the_last_words():
    words = "Error: account/read failed: account/read failed: Your access token could not be"
    assert CODEX.inspect(Picture((words, ""), 1, 0)).cause is Cause.LOGGED_OUT


def test_an_input_box_without_the_cursor_takes_no_keys():
    lines = ("\u203a Ask Codex to do anything", "", "\u203a 1. Yes", "", "  esc to cancel", "")
    assert CODEX.inspect(Picture(lines, 0, 2)) is InputBox.EMPTY
    assert CODEX.inspect(Picture(lines, 2, 2)) is InputBox.ABSENT
