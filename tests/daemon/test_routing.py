"""Who answers, and where, with each provider in every seat, and on each chat server."""

import pytest

from tests.support.model.script import Hold, Say
from tests.support.talk import message_in, open_team

SEATS = ["helix", "claude", "ada", "bo", "cy", "di", "ed", "flo"]


@pytest.fixture(scope="module")
def team(tmp_path_factory, pairing):
    provider, chat = pairing
    seats = {name: {"account": provider} for name in SEATS}
    with open_team(tmp_path_factory.mktemp("routing"), seats, chat=chat) as team:
        team.bob = team.site.person("bob")
        team.site.add(team.channel, team.bob)
        yield team


@pytest.mark.exhaustive
def test_eight_seats_in_one_message_answer_once_each(team):
    question = team.ask(" ".join(f"@{seat}" for seat in SEATS))
    team.answers(question, 8)
    team.helix.quiet()
    assert sorted(post["seat"] for post in team.answers(question)) == sorted(SEATS)
    assert len(team.requests(question)) == 8


@pytest.mark.parametrize(
    ("text", "seat"),
    [
        ("anyone there?", "helix"),
        ("@Claude, hello", "claude"),
        ("@claude-2 is nobody", "helix"),
        ("write to me@claude.test", "helix"),
        ("what is `@claude` here?", "helix"),
        ("@bob, ask @claude.", "claude"),
    ],
)
@pytest.mark.sweep(2)
def test_a_top_level_message_gets_a_top_level_answer_from_one_seat(team, text, seat):
    question = team.ask(text)
    answer = team.answer(question)
    assert (answer["seat"], answer["root_id"]) == (seat, "")
    assert team.asked(question) == [seat]


@pytest.mark.parametrize("text", ["@bob lunch?", "@here lunch?"])
def test_a_message_for_people_is_captured_and_not_answered(team, text):
    question = team.ask(text)
    assert team.asked(question) == []
    assert question["tag"] in team.prompt(team.ask("@claude what did I miss?"))


def test_a_mention_in_a_thread_is_answered_there(team):
    root = team.ask("@bob a topic")
    reply = team.bob.post(team.channel, "@alice go on", root=root)
    assert team.answer(team.ask("@claude", root=reply))["root_id"] == root["id"]


@pytest.mark.sweep(4)
def test_a_direct_message_needs_no_mention_and_stays_direct(team):
    question = team.ask("what do you make of @ada?", channel=team.alice.direct("claude"))
    assert team.answer(question)["seat"] == "claude"
    assert team.asked(question) == ["claude"]
    assert "`@ada`" in team.notice(question, "absent")


def test_no_seat_sets_a_seat_off(team):
    answer = team.answer(team.ask("@claude", Say("@ada @helix over to you")))
    team.helix.settled()
    of_post = "select from turns join posts on posts.id = post_id where chat_id = $1"
    assert team.helix.sql(of_post, answer["id"]) == []


@pytest.mark.parametrize("pairing", [("local", "mattermost")], indirect=True, ids="-".join)
def test_no_bot_or_webhook_sets_a_seat_off(team):
    bot = team.site.bot()
    team.site.add(team.channel, bot)
    team.site.webhook(team.channel)("@claude from a webhook")
    posts = [
        team.alice.posts(team.channel)[-1],
        bot.post(team.channel, "@claude from a bot", props={"from_bot": "false"}),
        bot.post(team.channel, "unaddressed, from a bot"),
        team.alice.post(team.channel, "@claude forged", props={"from_webhook": "true"}),
        team.answer(team.ask("@claude", Say("@ada @helix over to you"))),
        *(p for p in team.alice.posts(team.channel, system=True) if p["type"].startswith("system")),
    ]
    team.helix.trace(team.ask("@bob all said"))
    captured = team.helix.sql(
        """select chat_id, author_kind, (select count(*) from turns where post_id = posts.id)
           from posts where chat_id = any($1)""",
        [post["id"] for post in posts],
    )
    fates = {chat_id: fate for chat_id, *fate in captured}
    kinds = ["system", "agent", "agent", "system", "helix", *["system"] * (len(posts) - 5)]
    assert [fates[post["id"]] for post in posts] == [[kind, 0] for kind in kinds]


def test_edits_and_deletions_reach_queued_turns_and_the_history(team):
    hold = Hold(Say("first"))
    first = team.ask("@claude", hold)
    assert hold.reached.wait(60)
    edited, deleted, withdrawn = (team.ask(f"@claude {word}") for word in ("a", "b", "c"))
    late, erased = team.ask("@bob look"), team.ask("@bob never mind")
    team.alice.edit(edited, f"@claude corrected {edited['tag']}")
    team.alice.delete(deleted)
    team.alice.delete(erased)
    team.alice.edit(withdrawn, "@bob this is for you")
    for text in ("@bob and @claude, look", "@claude, look again"):
        team.alice.edit(late, f"{text} {late['tag']}")
    team.helix.trace(team.ask("@bob all said"))
    hold.released.set()

    assert message_in(team.prompt(edited)).endswith(f"claude corrected {edited['tag']}")
    assert "look again" in message_in(team.prompt(late))
    team.answer(first)
    team.helix.quiet()
    assert [len(team.requests(q)) for q in (edited, deleted, withdrawn, late)] == [1, 0, 0, 1]
    assert erased["tag"] not in str(team.model.requests[-1].prompts)


@pytest.mark.sweep(4)
def test_an_invited_seat_answers_mentions_only_and_speaks_for_those_absent(team):
    room = team.room("helix", "claude")
    assert team.asked(team.ask("anyone?", channel=room)) == []
    question = team.ask("@claude @ada", channel=room)
    assert team.answer(question)["seat"] == "claude"
    assert "`@ada`" in team.notice(question, "absent")
    assert team.asked(question) == ["claude"]

    team.site.remove(room, "claude")
    question = team.ask("@claude", channel=room)
    assert team.answers(question, topic="absent")[0]["seat"] == "helix"
    assert team.asked(question) == []


@pytest.mark.sweep(4)
def test_a_group_message_needs_a_mention(team):
    group = team.alice.group("bob", "helix")
    assert team.asked(team.ask("anyone?", channel=group)) == []
    assert team.answer(team.ask("@helix", channel=group))["seat"] == "helix"


@pytest.mark.sweep(4)
def test_a_room_can_choose_who_gets_unaddressed_messages(team):
    def choose(rule):
        team.helix.config["rooms"] = {team.channel.name: {"unaddressed": rule}}
        team.helix.save()
        assert team.helix.call("reload") == {"changed": []}

    choose("thread")
    answer = team.answer(team.ask("@claude"))
    assert team.answer(team.ask("and then?", root=answer))["seat"] == "claude"
    team.answer(team.ask("@ada", root=answer))
    assert team.answer(team.ask("and then?", root=answer))["seat"] == "ada"
    assert team.asked(team.ask("at the top level")) == []
    choose("nobody")
    assert team.asked(team.ask("and then?", root=answer)) == []
    choose("helix")
