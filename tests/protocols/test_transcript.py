import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols.transcript import (
    Answer,
    Cause,
    Compacted,
    Compacting,
    Ended,
    Identified,
    Progress,
    Prompted,
    Said,
    Spent,
    Trouble,
    Usage,
    UsedTool,
    records,
)

PROMPT = "[7f3a begin]\nWhat is a café?\n[7f3a end]"
ASKED = Prompted(PROMPT)
LIMIT = Trouble(Cause.LIMIT, "No credit")

others = st.one_of(
    st.builds(Said, st.sampled_from(["", "a", "b"]), st.sampled_from("12"), st.booleans()),
    st.builds(Spent, st.sampled_from("12"), *[st.integers(0, 9)] * 3),
    st.builds(UsedTool, st.sampled_from("ab"), st.sampled_from([None, "x", "y"])),
    st.sampled_from([Prompted("other"), UsedTool(), Ended(), LIMIT, Compacting(), Compacted()]),
)
histories = st.lists(others | st.just(ASKED))


def after(*entries):
    return Progress(PROMPT).after(entries)


@pytest.mark.parametrize(
    "recorded",
    [
        PROMPT,
        f"<pasted>\n{PROMPT}\n</pasted>",
        PROMPT.replace("é", "e\u0301"),
        PROMPT.replace("é", "e\u200b\u0301"),
        PROMPT.replace(" ", "\u3164"),
        PROMPT.replace("?", "\\?  "),
    ],
)
def test_a_wrapped_or_respelled_prompt_is_delivered(recorded):
    assert after(Prompted(recorded)).delivered


@pytest.mark.parametrize(
    "recorded", ["", PROMPT[:-8], PROMPT[8:], PROMPT.replace("is a", ""), PROMPT.replace("7", "8")]
)
def test_part_of_a_prompt_or_another_turns_is_not(recorded):
    assert not after(Prompted(recorded)).delivered


def test_a_prompt_without_letters_must_match_exactly():
    assert not Progress("?!").after([ASKED]).delivered
    assert Progress("?!").after([Prompted("?!")]).delivered


@pytest.mark.parametrize(
    ("entries", "answer"),
    [
        ([], ""),
        ([Said("one", "1"), Said(" \n", "2"), Said("two", "3")], "one\n\ntwo"),
        ([Said("o", "1"), Said("two", "2"), Said("one", "1")], "one\n\ntwo"),
        ([Said("Let me look.", "1"), UsedTool(), Said("Found.", "2")], "Found."),
        ([Said("All that was said.", "1"), UsedTool()], "All that was said."),
        ([Said("one", "1"), Compacted(), ASKED, Said("two", "2")], "one\n\ntwo"),
    ],
)
def test_the_answer(entries, answer):
    assert after(ASKED, *entries).outcome is None
    assert after(ASKED, *entries, Ended()).outcome == Answer(answer)


def test_trouble_outweighs_half_an_answer():
    assert after(ASKED, Said("Half", "1", True), LIMIT, Ended()).at_rest().outcome == LIMIT


@pytest.mark.parametrize(
    ("entries", "outcome"),
    [
        ([], None),
        ([Said("a", "1")], None),
        ([Said("a", "1", True)], Answer("a")),
        ([Said("a", "1", True), UsedTool()], None),
        ([Said("a", "1", True), Said("b", "2")], None),
        ([UsedTool(), Said("b", "2", True)], Answer("b")),
    ],
)
def test_only_a_last_reply_ends_a_turn_at_rest(entries, outcome):
    assert after(ASKED, *entries).outcome is None
    assert after(ASKED, *entries).at_rest().outcome == outcome


def test_each_request_is_counted_once_as_it_was_last_recorded():
    first = after(ASKED, Spent("a", 10, 1, 100), Spent("b", 20, 2, 200))
    assert first.after([Spent("a", 10, 5, 100)]).usage == Usage(30, 7, 300)
    assert first.after([Spent("a", 0, 0, 0)]).usage == Usage(20, 2, 200)
    assert first.usage == Usage(30, 3, 300)


def test_a_turn_pays_for_its_own_compaction_and_for_no_other_turn():
    spent = [Spent(str(power), 10**power, 0, 0) for power in range(4)]
    turn = after(spent[0], Compacting(), spent[1], Compacted(), ASKED, spent[2], Ended(), spent[3])
    assert turn.usage.input == 110


def test_steps_are_calls_and_not_their_records():
    one, two = UsedTool("one", "1"), UsedTool("two", "2")
    turn = after(UsedTool("earlier"), ASKED, UsedTool("a"), UsedTool("a"), one, two, one)
    assert (turn.steps, turn.doing) == (4, "two")


def test_the_first_id_names_the_conversation():
    assert after(Identified("a"), ASKED, Identified("b")).provider_id == "a"


@pytest.mark.parametrize("end", [Compacted(), ASKED, Ended(), LIMIT])
def test_compacting_holds_back_a_prompt_only_until_something_follows(end):
    assert after(Compacting()).compacting
    assert not after(Compacting(), end).compacting


def test_a_compaction_is_noted_whenever_it_falls():
    assert after(Compacted(), ASKED).compacted
    assert after(ASKED, Ended(), Compacted()).compacted
    assert not after(ASKED, Compacting()).compacting


@given(st.lists(others), histories)
def test_what_came_before_the_prompt_has_no_bearing_on_its_outcome(before, turn):
    assert after(*before).at_rest().outcome is None
    assert after(*before, ASKED, *turn).at_rest().outcome == after(ASKED, *turn).at_rest().outcome


@given(histories, histories)
def test_an_outcome_is_final(turn, later):
    ended = after(ASKED, *turn, Ended())
    assert ended.after(later).at_rest().outcome == ended.outcome


@given(histories, histories)
def test_reading_live_and_reading_afterwards_agree(first, second):
    assert after(*first).after(second) == after(*first, *second)


def test_lines_that_are_not_records_are_passed_over():
    lines = [b'{"a": 1}', b'{"torn": "\xc3', b"", b"[1]", b"\0\0", b"[" * 100_000, b'{"b": 2}']
    assert list(records(lines)) == [{"a": 1}, {"b": 2}]
