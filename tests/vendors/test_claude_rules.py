"""Claude Code's records and screens, in shapes that the real program is slow to show."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols.screen import Picture
from protocols.text import plain
from protocols.transcript import Answer, Cause, Progress
from protocols.vendor import Activity, InputBox
from protocols.vendors.claude import Claude

CLAUDE = Claude()
RULE, CARET = "─" * 120, "\u276f"
END = {"type": "system", "subtype": "turn_duration", "isMeta": False}


def user(content, **more):
    return {"type": "user", "sessionId": "id", "message": {"content": content}, **more}


def reply(text, stop="end_turn", model="opus", **more):
    message = {"model": model, "stop_reason": stop, "content": [{"type": "text", "text": text}]}
    return {"type": "assistant", "uuid": text, "message": message, **more}


def outcome(*records):
    entries = [entry for record in (user("ask"), *records) for entry in CLAUDE.decode(record)]
    return Progress("ask").after(entries).at_rest().outcome


def screen(above, box=CARET, column=2):
    return Picture((*above, "", RULE, box, RULE, "  don't ask on"), len(above) + 2, column)


def test_an_answer_is_found_without_its_end_marker():
    assert outcome(reply("one"), reply("two")) == Answer("one\n\ntwo")


@pytest.mark.parametrize(
    "record",
    [
        reply("Let me look.", stop="tool_use"),
        reply("The first part", stop="max_tokens"),
        reply("Half an ans", isAbortedMidStream=True),
        reply("No response requested.", model="<synthetic>"),
        reply("A sub-agent's report", isSidechain=True),
        {**END, "isSidechain": True},
    ],
)
def test_what_is_not_an_answer(record):
    assert outcome(record) is None


@pytest.mark.parametrize(
    "record",
    [
        user("ask", isCompactSummary=True),
        user("ask", isMeta=True),
        user([{"type": "tool_result", "content": "ask"}]),
        {"type": "queue-operation", "operation": "enqueue", "content": "ask"},
    ],
)
def test_what_is_not_a_prompt(record):
    assert list(CLAUDE.decode(record)) == []


def test_thinking_is_left_out():
    thought = reply("")
    thought["message"]["content"] = [{"type": "thinking", "thinking": "Hmm."}]
    assert outcome(thought) is None
    assert outcome(thought, reply("Yes."), END) == Answer("Yes.")


def test_an_interruption_ends_the_turn():
    marker = user([{"type": "text", "text": "[Request interrupted by user]"}])
    assert outcome(reply("Half", stop=None), marker).cause is Cause.INTERRUPTED


@pytest.mark.parametrize("odd", [None, 1, "x", [], [None], [{"text": 1}], {}, {"content": [[]]}])
def test_odd_records_are_never_an_answer_or_an_exception(odd):
    for record in (user(odd), reply(odd), {**reply("x"), "message": odd}, {"type": odd}):
        assert outcome(record) in (None, Answer("x"))
    failure = reply("No.", isApiErrorMessage=True, error=odd, quotaLimits=odd)
    assert outcome(failure).cause is Cause.API


@pytest.mark.parametrize(
    ("status", "activity"),
    [
        (None, Activity.STARTING),
        (b'{"pid":2,"stat', Activity.STARTING),
        (b'{"status":"shell"}', Activity.IDLE),
        (b'{"status":"waiting"}', Activity.DIALOG),
        (b'{"status":"novel"}', Activity.DIALOG),
    ],
)
def test_activity(status, activity):
    assert CLAUDE.activity("", status) is activity


def test_leftover_text_is_told_from_a_hint():
    assert CLAUDE.inspect(screen([], f"{CARET} left over", column=11)) is InputBox.HOLDS_TEXT
    assert CLAUDE.inspect(screen([], f"{CARET} Once fixed, send a message")) is InputBox.EMPTY


@pytest.mark.parametrize(
    ("wait", "attempt", "gives_up"), [(2, 3, False), (20, 1, False), (20, 2, True), (59, 1, True)]
)
def test_long_waits_between_retries_are_a_limit(wait, attempt, gives_up):
    words = f"API error · retrying in {wait}s · attempt {attempt}/3"
    assert (CLAUDE.inspect(screen([f"✻ {words}"])) is not InputBox.EMPTY) == gives_up
    assert CLAUDE.inspect(screen([f"● {words}", f"  ✻ {words}"])) is InputBox.EMPTY


@given(st.text("a<\t/ \u200b\u200d\ufe0f\u20e3\u0301é") | st.text())
def test_spelling_leaves_nothing_that_ends_a_paste(text):
    assert CLAUDE.paste(CLAUDE.spell(plain(text))).count(b"\x1b") == 2


def test_only_tabs_and_paste_tags_need_a_file():
    assert CLAUDE.distorts("all:\n\tcc")
    assert CLAUDE.distorts("</pasted_content>")
    assert not CLAUDE.distorts("@alice see a.png\u200b e\u0301")
