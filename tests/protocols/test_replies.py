import re
import time
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from protocols.mentions import EVERYONE, Mentions
from protocols.replies import into_posts
from tests.contract.mention_cases import BROADCASTS

GAP = "\N{ZERO WIDTH SPACE}"
COMMONMARK = MarkdownIt("commonmark").disable("inline")


def fences(posts):
    return [token for post in posts for token in COMMONMARK.parse(post) if token.type == "fence"]


def balanced(post):
    return not any("sequel" in fence.content for fence in fences([post + "\nsequel"]))


def texts(*pieces):
    return st.lists(st.sampled_from(pieces), min_size=10, max_size=80).map("".join)


ANYTHING = texts(
    *("@all", "@here", "&#64;", "channel", "one", "two", "x" * 50, " ", "    ", "\t", "`", "."),
    *("\n", "\n\n", "\r\n", "\n```\n", "```", "~~~", "\n> ", "\n- ", "\n  ```\n"),
)


@pytest.mark.parametrize(
    ("answer", "posts"),
    [
        ("hi", ["hi"]),
        (" \n\t", []),
        ("a\r\nb\rc\x00", ["a\nb\nc\ufffd"]),
        ("x" * 40, ["x" * 40]),
        ("a" * 25 + "\n\nb c\n" + "d" * 25, ["a" * 25, "b c\n" + "d" * 25]),
        ("Hi\n\n" + "x" * 60, ["Hi\n\n" + "x" * 34, "x" * 26]),
        ("@ALL, me@here.com @allen $@&", [f"@{GAP}ALL, me@here.com @allen $@&"]),
        ("```\n@all\n```\n@all", [f"```\n@all\n```\n@{GAP}all"]),
        ("```\n``` ```\n@all", [f"```\n``` ```\n@{GAP}all"]),
        ("```\n```\x1c\n```\n@all", [f"```\n```\x1c\n```\n@{GAP}all"]),
        ("~~~ `\n@all", [f"~~~ `\n@{GAP}all"]),
    ],
)
def test_posts(answer, posts):
    assert into_posts(answer, 40) == posts


@pytest.mark.parametrize("text", [text for text, pings in BROADCASTS if pings])
def test_no_spelling_of_a_broadcast_survives(text):
    (post,) = into_posts(text, 100)
    assert not Mentions(post).among(EVERYONE)


@given(ANYTHING, st.integers(1, 120))
def test_any_answer_fits_pings_nobody_and_keeps_its_words_in_order(answer, limit):
    posts = into_posts(answer, limit)
    assert all(post.strip() and len(post) <= limit for post in posts)
    assert not any(Mentions(post).among(EVERYONE) for post in posts)
    # The rest of a fence's first line is repeated with it.
    letters = iter("".join(posts))
    assert all(letter in letters for letter in re.findall(r"\w", answer))


@given(texts("one", "two ", "x" * 70, " ", "\n", "\n\n"), st.integers(20, 120))
def test_prose_is_only_cut_and_never_into_needless_posts(answer, limit):
    posts = into_posts(answer, limit)
    assert "".join("".join(posts).split()) == "".join(answer.split())
    assert len(posts) <= 2 * len(answer) // (limit - 2) + 1


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("first", "margin"),
    [("", ""), ("> ", "> "), ("- ", "  "), ("1. a\n   - b\n     ", "     "), ("> - ", ">   ")],
)
@pytest.mark.parametrize("count", [3, 40])
def test_code_keeps_its_fence_and_language_in_every_part(first, margin, newline, closed, count):
    code = [f"\tline {n}" for n in range(count)]
    body = "".join(f"\n{margin}{line}" for line in code + ["```"] * closed)
    posts = into_posts(f"{'word ' * 16}\n\n{first}```py{body}".replace("\n", newline), 100)
    assert all(map(balanced, posts))
    assert {fence.info for fence in fences(posts)} == {"py"}
    assert "".join(fence.content for fence in fences(posts)).split() == " ".join(code).split()


@given(texts("@all", "a", "\t", "  ", "\n", "x```", "y" * 90), st.integers(40, 120))
def test_code_at_the_top_level_is_unchanged_but_for_breaks_in_long_lines(code, limit):
    posts = into_posts(f"Look:\n```sh\n{code}\n```\nDone.", limit)
    shown = "".join(fence.content for fence in fences(posts))
    assert all(map(balanced, posts))
    assert shown.replace("\n", "") == code.replace("\n", "")
    assert shown == code + "\n" or max(map(len, code.split("\n"))) > limit - 16


def test_a_fence_that_fits_in_one_post_is_not_divided():
    fence = "```\n" + "code\n" * 16 + "```"
    assert into_posts("word " * 8 + "\n" + fence, 100)[1:] == [fence]


def test_a_long_fence_starts_in_the_post_that_introduces_it():
    posts = into_posts("Look:\n```\n" + "code\n" * 100 + "```\nDone.", 100)
    assert posts[0].startswith("Look:\n```\ncode")
    assert all(len(one) + len(two) > 100 for one, two in pairwise(posts))


@pytest.mark.parametrize("length", range(25, 45))
def test_a_cut_opens_no_fence(length):
    assert all(map(balanced, into_posts("x" * length + " ``` opens a fence", 40)))


@pytest.mark.parametrize(
    ("start", "unit"),
    [("", "x"), ("", "@all " + "word " * 40), ("```\n", "x"), ("```py\n", "code " * 16 + "\n")],
)
def test_five_megabytes_are_split_quickly_into_full_posts(start, unit):
    started = time.process_time()
    posts = into_posts(start + unit * (5_000_000 // len(unit)), 16383)
    assert time.process_time() - started < 5
    assert 305 < len(posts) < 312
