import pytest

from protocols.control_words import ControlWord, control_word_in


@pytest.mark.parametrize("text", ["retry", "@claude retry", " @a.b, @c-d:\nRETRY! ", "@a Retry."])
def test_mentions_and_a_control_word_are_a_command(text):
    assert control_word_in(text) is ControlWord.RETRY


@pytest.mark.parametrize(
    "text",
    ["", "@a", "@retry", "@a retry it", "@a don't retry", "@a retry?", "@a `retry`", "@a " * 5000],
    ids=lambda text: text[:20],
)
def test_anything_else_is_a_message(text):
    assert control_word_in(text) is None
