import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from protocols.screen import COLUMNS, ROWS, Screen

FOUR_ROWS = "a\r\nb\r\nc\r\nd"
MIDDLE_REGION = FOUR_ROWS + "\x1b[2;3r"
FULL_ROW = "x" * COLUMNS


def shown(*reads):
    screen = Screen()
    for read in reads:
        screen.feed(read.encode() if isinstance(read, str) else read)
    return screen


DRAWINGS = {
    "line feed at the foot of a region": (MIDDLE_REGION + "\x1b[3H\nx", "a\nc\nx\nd"),
    "reverse index at the head of a region": (MIDDLE_REGION + "\x1b[2H\x1bMx", "a\nx\nb\nd"),
    "line feed below a region": (MIDDLE_REGION + "\x1b[4H\nx", "a\nb\nc\nd\nx"),
    "cursor up above a region": (MIDDLE_REGION + "\x1b[Ax", "x\nb\nc\nd"),
    "region reset": (MIDDLE_REGION + "\x1b[r\x1b[3H\nx", "a\nb\nc\nx"),
    "scroll up": (MIDDLE_REGION + "\x1b[S", "a\nc\n\nd"),
    "scroll down": (MIDDLE_REGION + "\x1b[T", "a\n\nb\nd"),
    "scroll further than the region": (MIDDLE_REGION + "\x1b[99S", "a\n\n\nd"),
    "scroll the whole screen": (FOUR_ROWS + "\x1b[2S", "c\nd"),
    "insert a line": (MIDDLE_REGION + "\x1b[2H\x1b[L", "a\n\nb\nd"),
    "delete a line above blank ones": ("a\r\nb\x1b[M", "a"),
    "delete a line outside the region": (MIDDLE_REGION + "\x1b[M", "a\nb\nc\nd"),
    "repeat": ("a─\x1b[3bz", "a────z"),
    "insert, delete and erase characters": ("abcd\r\x1b[P\x1b[2@\x1b[3G\x1b[X", "   cd"),
    "erase a line's end": ("abcd\x1b[3G\x1b[K", "ab"),
    "erase the screen's end": (FOUR_ROWS + "\x1b[3H\x1b[J", "a\nb"),
    "erase the scrollback": ("a\x1b[3J", "a"),
    "enter the alternate screen": ("main\x1b[?1049h\x1b[Hx", "x"),
    "leave the alternate screen": ("main\x1b[?1049h\x1b[9Hx\x1b[?1049l!", "main!"),
    "save and restore": ("a\x1b7\r\nb\x1b[sc\x1b[ud\x1b8e", "a\nbe"),
    "next line": ("a\x1bEb", "a\nb"),
    "reset": ("a\x1b[?1049hb\x1bcc", "c"),
    "wrap": (FULL_ROW + "y", FULL_ROW + "\ny"),
    "a full row does not wrap yet": (FULL_ROW + "\r\ny", FULL_ROW + "\ny"),
    "wrapping off": ("\x1b[?7l" + FULL_ROW + "yz", FULL_ROW[1:] + "z"),
    "wide characters": ("日本x\x1b[5Gy", "日本y"),
    "a wide character at the edge": (FULL_ROW[1:] + "日", FULL_ROW[1:] + "\n日"),
    "overwrite a left half": ("日x\ra", "a x"),
    "overwrite a right half": ("日x\x1b[2Ga", " ax"),
    "emoji sequences": ("👩\u200d💻 ⚠\ufe0f e\u0301 end", "👩\u200d💻 ⚠\ufe0f e\u0301 end"),
    "colours": ("\x1b[38:2::1:2:3ma\x1b[1;31mb\x1b[m", "ab"),
    "keyboard protocols": ("a\x1b[>1u\x1b[?u\x1b[<u\x1b[>4;2m\x1b[2 q\x1b[8$p\x1b=\x1b(Bb", "ab"),
    "strings": ("\x1b]8;;http://a\x1b\\a\x1b]9;x\x07\x1bP+q\x1b\\\x1b_G\x1b\\b", "ab"),
    "a long string": ("a\x1b]52;c;" + "A" * 3000 + "\x1b\\b", "ab"),
    "spare and huge numbers": ("a\x1b[1;2;3Cb\x1b[9K\x1b[" + "9" * 5000 + "Cc", "a bc"),
}


@pytest.mark.parametrize(("output", "text"), DRAWINGS.values(), ids=DRAWINGS)
def test_drawing_whole_and_byte_by_byte(output, text):
    assert shown(output).picture().text == text
    assert shown(*(bytes([byte]) for byte in output.encode())).picture().text == text


def test_the_cursor_counts_cells_and_stays_on_the_screen():
    picture = shown("\r\n日本").picture()
    assert (picture.cursor_row, picture.cursor_column) == (1, 4)
    picture = shown("\x1b[999;999Hx").picture()
    assert (picture.cursor_row, picture.cursor_column) == (ROWS - 1, COLUMNS - 1)


def test_the_title_is_the_last_whole_one():
    screen = shown("\x1b]0;one\x07\x1b]2;✳ two\x1b\\\x1b]0;thr")
    assert screen.title == "✳ two"
    screen.feed(b"ee\x07")
    assert screen.title == "three"


def test_a_query_is_answered_once_it_is_whole():
    screen = Screen()
    assert screen.feed(b"\x1b[6") == b""
    assert screen.feed(b"n\x1b[c") == b"\x1b[1;1R\x1b[?62;22c"
    assert screen.feed(b"\x1b]11;?\x1b") == b""
    assert screen.feed(b"\\").startswith(b"\x1b]11;rgb:")


def test_what_was_painted_once_outlasts_a_flood():
    frames = "\x1b[2H\x1b[38;2;100;100;100mworking\x1b[0m" * 1000
    assert shown("input box", *[frames] * 20).picture().text == "input box\nworking"


numbers = st.lists(st.sampled_from(["", "0", "1", "2", "3", "7", "39", "120", "1049"]), max_size=3)
sequences = st.builds(
    "\x1b[{}{}{}".format,
    st.sampled_from(["", "", "", "?", ">"]),
    numbers.map(";".join),
    st.sampled_from("@ABCDEFGHJKLMPSTX`abcdefhlmnrsu"),
)
scraps = st.sampled_from([*"\x1b\x07\r\n\b\t[]\\78DEMPc日\u200d", "\x1b]0;", FULL_ROW])
pieces = (sequences | scraps | st.text(max_size=3)).map(str.encode) | st.binary(max_size=3)


@settings(max_examples=300)
@given(st.lists(pieces, max_size=40).map(b"".join), st.integers(1, 9))
def test_any_bytes_draw_the_same_however_they_are_cut(output, size):
    whole, cut = Screen(), Screen()
    answers = b""
    for start in range(0, len(output), size):
        answers += cut.feed(output[start : start + size])
        cut.draw(3)
    assert answers == whole.feed(output)
    picture = whole.picture()
    assert (cut.picture(), cut.title) == (picture, whole.title)
    assert len(picture.lines) == ROWS
    assert picture.cursor_row in range(ROWS)
    assert picture.cursor_column in range(COLUMNS)
