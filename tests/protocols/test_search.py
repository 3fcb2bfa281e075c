import re

from hypothesis import given
from hypothesis import strategies as st

from protocols.library import document_name
from protocols.search import excerpt, parse, words_in


@given(st.text())
def test_any_text_becomes_a_query_of_bare_words(typed):
    assert re.fullmatch(r'((or|-?"[^\W_]+( [^\W_]+)*")( |$))*', parse(typed).text)


def test_words_are_the_same_in_any_case_and_with_any_accent():
    assert words_in("Straße, E\u0301TÉ—ﬁn <b>x_y</b>") == "strasse ete fin b x y b"


def test_an_excerpt_shows_the_match_however_it_is_spelled():
    text = "ﬁller " * 500 + "we DÉPLOYED it" + " filler" * 500
    assert "DÉPLOYED" in excerpt(text, parse("deploying"), 1000)


@given(st.text() | st.text("./\\ `\ne\u0301", max_size=300))
def test_a_documents_name_is_one_safe_file_name_that_finds_itself(typed):
    name = document_name(typed)
    assert name.strip(".")
    assert name.isprintable()
    assert not set(name) & set('/\\`"')
    assert len(name.encode()) <= 200
    assert document_name(name) == name
