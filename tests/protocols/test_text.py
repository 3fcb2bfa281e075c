import unicodedata

import pytest

from protocols.text import plain, storable

EVERY_CHARACTER = "".join(map(chr, range(0x110000)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\r\nb\rc\x85d\u2028e\u2029", "a\nb\nc\nd\ne\n"),
        ("\x1b[201~", "<U+001B>[201~"),
        ("a\u202eb", "a<U+202E>b"),
        ("\t\xe9\U0001f469\u200d\U0001f4bb", "\t\xe9\U0001f469\u200d\U0001f4bb"),
    ],
)
def test_plain(text, expected):
    assert plain(text) == expected


def test_no_control_character_survives_but_tab_and_line_feed():
    text = plain(EVERY_CHARACTER)
    assert [c for c in text if unicodedata.category(c) in {"Cc", "Cs"}] == [*"\t\n\n\n\n\n"]
    assert plain(text) == text


def test_only_what_a_database_refuses_is_replaced():
    assert storable("a\x00\ud800\x1b\r") == "a\ufffd\ufffd\x1b\r"
    assert b"\x00" not in storable(EVERY_CHARACTER).encode()
