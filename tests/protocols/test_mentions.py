import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols.markdown import blocks
from protocols.mentions import EVERYONE, Mentions
from tests.contract.mention_cases import BROADCASTS, CASES

# Also observed on Mattermost 5.37.
ODDITIES = [
    ("```\n``` ```\n@bob", True),
    ("```\n```\xa0\n@bob", True),
    ("```\n```\x1c\n@bob", False),
    ("~~~ `\n@bob", True),
    (">\t@bob", False),
    ("see (www.x.test/@bob", True),
    (">" * 120 + "@bob", True),
    ("- " * 120 + "@bob", True),
]


@pytest.mark.parametrize(("text", "expected"), CASES + ODDITIES)
def test_a_person_is_mentioned_when_the_server_says_so(text, expected):
    assert bool(Mentions(text).among({"bob"})) == expected


@pytest.mark.parametrize(("text", "expected"), BROADCASTS)
def test_everyone_is_mentioned_when_the_server_says_so(text, expected):
    assert bool(Mentions(text).among(EVERYONE)) == expected


def test_names_come_in_order_and_once_each():
    assert Mentions("@b @nobody @a @B.").among({"a", "b"}) == ["b", "a"]


def test_trailing_punctuation_belongs_to_the_name_if_someone_has_that_name():
    mentions = Mentions("@bob_.")
    assert mentions.candidates == {"bob_.", "bob_", "bob"}
    assert mentions.among({"bob", "bob_"}) == ["bob_"]


def test_a_fence_is_found_with_its_lines_language_depth_and_code():
    _, fence = blocks("1. run\r\n   ```make\r\n   a:\r\n   \tb\r\n\r\n   ```")
    assert (fence.start, fence.end, fence.info, fence.depth) == (1, 6, "make", 1)
    assert fence.content == "a:\n\tb\n\n"


@given(st.lists(st.sampled_from([*"@`[]()<>\\&#;:.- \t\n", "@bob", "```", "1. ", "www."])))
def test_a_mention_in_the_first_paragraph_counts_whatever_follows(pieces):
    assert Mentions("@al\n\n" + "".join(pieces)).among({"al", "bob"})[0] == "al"


UNITS = ["[", "` ``", "](", "[](a", '[](a "', "[](<", "[][", ".", "@a.", ">", "- ", "> 1. ", "&a"]
UNITS += ["># a\nb\n", ">```\nb\n", "[a]: b\n", '[a]: b "\n', "[ www.", "_www.", "[http://a."]
HOSTILE = {unit: (unit * 16383)[:16376] for unit in UNITS} | {
    "ever longer backticks": "".join("`" * n + " " for n in range(1, 178)),
    "lazy lines in deep quotes": ">" * 8000 + "a\n" * 4000,
    "blank lines in deep lists": "> " + "- " * 4000 + "a\n" + ">\n" * 4000,
}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_message_is_read_quickly(name):
    started = time.process_time()
    assert Mentions("@bob\n\n" + HOSTILE[name]).among({"bob"}) == ["bob"]
    assert time.process_time() - started < 0.5
