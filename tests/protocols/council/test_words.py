import pytest

from protocols.chat import Attachment, Author, AuthorKind, Post
from protocols.council import events as e
from protocols.council.events import Goal
from protocols.council.words import PLAN_QUESTION, Summons, Unclear, directive_in, meaning

SEATS = {"helix", "ada", "bo"}


def read(words):
    return directive_in(f"@helix council {words}", "alice", SEATS)


def heard(text, **fields):
    author = Author("1", "alice", AuthorKind.HUMAN)
    post = Post(id="2", channel_id="3", author=author, text=text, created_at=0, **fields)
    return meaning(post, SEATS)


@pytest.mark.parametrize(
    "text",
    [
        "@helix council @ada @bo Shard?",
        " @Helix, Council: @Ada, @BO: Shard?\n",
        "@ada council @ada and @bo. Shard?",
        "@helix council\n@ada & @bo\n\nShard?",
        "@helix council @ada, and @bo; Shard?",
    ],
)
def test_a_summons(text):
    assert directive_in(text, "alice", SEATS) == Summons("Shard?", {"ada": "", "bo": ""})


@pytest.mark.parametrize("role", ["the sceptic", "cost (in euros) first", "be brief " * 50])
def test_a_role_does_not_hide_the_seats_after_it(role):
    assert read(f"@ada ({role}), @bo(scribe) Why?") == Summons(
        "Why?", {"ada": role, "bo": "scribe"}
    )


@pytest.mark.parametrize(
    "question",
    ["@ada says no. Is she right?", "@cy's idea: good?", "(a) or (b)?", "and then?", "a\n\n  b"],
)
def test_the_question_is_kept_whole(question):
    assert read(f"@ada (judge) @bo\n{question}") == Summons(question, {"ada": "judge", "bo": ""})


@pytest.mark.parametrize(
    ("words", "directive"),
    [
        ("pause", e.Paused("alice")),
        ("Resume.", e.Resumed("alice")),
        ("CANCEL!", e.Cancelled("alice")),
        ("close  comments", e.CommentsClosed("alice")),
        ("close-comments", e.CommentsClosed("alice")),
        ("add @Cy", e.Added("alice", "cy")),
        ("add @c.y (the sceptic).", e.Added("alice", "c.y", "the sceptic")),
        ("remove @bo.", e.Removed("alice", "bo")),
        ("reopen: And\nthe index?", e.Reopened("alice", "And\nthe index?", Goal.OUTCOME)),
        ("reopen", e.Reopened("alice", "", Goal.OUTCOME)),
        ("plan", e.Reopened("alice", PLAN_QUESTION, Goal.PLAN)),
    ],
)
def test_steering(words, directive):
    assert read(words) == directive


@pytest.mark.parametrize(
    "words",
    [
        *(
            "",
            "?",
            "help",
            "stop",
            "cancel please",
            "close",
            "add cy",
            "add @a @b",
            "plan it by May",
        ),
        *("list", "List --limit 5", "show 3", "status", "open general Why? --seat ada", "--help"),
    ],
)
def test_what_is_nearly_a_directive_is_not_taken_for_a_message(words):
    assert read(words) == Unclear()


@pytest.mark.parametrize(
    "text",
    [
        "@helix council tax is due when?",
        "@helix council planning rules?",
        "@helix council listings are where?",
        "@helix councillors are who?",
        "@helix council-1.md says what?",
        "@bob council pause",
        "council pause",
        "> @helix council cancel",
        "I wrote @helix council cancel",
        "@" + "a." * 8000,
    ],
    ids=lambda text: text[:30],
)
def test_anything_else_is_a_comment(text):
    assert heard(text) == e.Commented("alice", text)


def test_an_edit_can_comment_but_gives_no_directive():
    assert heard("@helix council cancel") == e.Cancelled("alice")
    assert heard("@helix council cancel", edited_at=1) is None
    assert heard("Costs?", edited_at=1) == e.Commented("alice", "Costs?")


def test_a_control_word_is_no_comment_but_a_plain_no_is():
    assert heard("@ada status") is None
    assert heard("no") == e.Commented("alice", "no")


def test_the_council_is_told_of_an_attachment():
    assert "costs.csv" in heard("", files=(Attachment("4", "costs.csv"),)).text
