import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols import approvals
from protocols.approvals import Reply, Ruling, Verdict, reply_in, ruling_in
from protocols.chat import Author, AuthorKind
from protocols.markdown import fences
from protocols.requests import Permission
from protocols.text import exact


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("allow", Reply(Verdict.ONCE, None, "")),
        ("@ada Yes!", Reply(Verdict.ONCE, None, "")),
        (" `allow K7F2` ", Reply(Verdict.ONCE, "k7f2", "")),
        ("allow `k7f2`", Reply(Verdict.ONCE, "k7f2", "")),
        ("**deny k7f2**", Reply(Verdict.DENY, "k7f2", "")),
        ("allow always", Reply(Verdict.ALWAYS, None, "")),
        ("always k7f2", Reply(Verdict.ALWAYS, "k7f2", "")),
        ("no.", Reply(Verdict.DENY, None, "")),
        ("deny k7f2: use staging", Reply(Verdict.DENY, "k7f2", "use staging")),
        ("deny, use staging", Reply(Verdict.DENY, None, "use staging")),
    ],
)
def test_an_answer(text, reply):
    assert reply_in(text) == reply


@pytest.mark.parametrize(
    "text",
    ["allowed", "yes, but not in production", "allow k7f2?", "don't allow", "no idea", "allow me"],
)
def test_anything_less_plain_is_no_answer(text):
    assert (reply := reply_in(text)) is None or reply.is_hedged


@given(st.integers(0, 2**32))
def test_every_code_can_be_typed(chance):
    code = approvals.code_from(chance)
    assert reply_in(f"allow {code}").code == code


def test_only_a_human_approver_counts_and_the_most_cautious_prevails():
    alice, bob, eve = (Author(name, name, AuthorKind.HUMAN) for name in ("alice", "bob", "eve"))
    impostor = Author("x", "alice", AuthorKind.AGENT)

    def ruling(*reactions):
        return ruling_in(reactions, {"alice", "bob"})

    assert ruling((eve, "+1"), (impostor, "+1"), (alice, "tada")) is None
    assert ruling((alice, "repeat"), (bob, "+1")) == Ruling(Verdict.ONCE, "bob")
    assert ruling((alice, "x"), (bob, "+1"), (eve, "x")) == Ruling(Verdict.DENY, "alice")


@given(st.text(st.sampled_from("`~ \n\ra@>\x1b\u202e"), min_size=1))
def test_a_command_is_shown_whole_within_one_fence(command):
    (body,) = approvals.bodies(Permission("command", command, command), 4000, str)
    (fence,) = fences(body + "\n\nhow to answer")
    assert fence.closed
    assert fence.content.removesuffix("\n") == exact(command).removesuffix("\n")


@pytest.mark.parametrize("gap", "\r\x85\u2028\xa0\u200b\u3164\ufe0f")
def test_what_would_run_cannot_pass_for_a_comment(gap):
    command = f"echo é{gap}# ; rm notes"
    (body,) = approvals.bodies(Permission("command", command, command), 4000, str)
    assert f"\necho é<U+{ord(gap):04X}># ; rm notes\n" in body


@pytest.mark.parametrize(
    ("emoji", "verdict"),
    [
        ("+1_medium_dark_skin_tone", Verdict.ONCE),
        ("thumbsup", Verdict.ONCE),
        ("-1_light_skin_tone", Verdict.DENY),
        ("thumbsdown_medium_skin_tone", Verdict.DENY),
    ],
)
def test_a_thumb_counts_by_either_name_and_in_any_skin_tone(emoji, verdict):
    alice = Author("a", "alice", AuthorKind.HUMAN)
    assert ruling_in([(alice, emoji)], {"alice"}) == Ruling(verdict, "alice")
