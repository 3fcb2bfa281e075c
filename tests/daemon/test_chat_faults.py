"""A chat server that drops, stalls, refuses and restarts."""

import json
import time

import pytest

from helix_actors.actors.rooms import _CATCHING_UP
from tests.support.helix import eventually
from tests.support.mattermost import Site, StandIn
from tests.support.model.script import Say
from tests.support.talk import new_tag, open_team

DAY_MS = 24 * 3600 * 1000


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    seats = {"ada": {"account": "codex"}, "bo": {"account": "codex"}}
    with (
        StandIn() as server,
        Site(server.url, server.admin_token) as site,
        open_team(tmp_path_factory.mktemp("chat"), seats, site=site, up=False) as team,
    ):
        server.pending_lifetime = 0  # so that only Helix's own look-up can prevent a repeat
        team.server = server
        team.helix.up(HELIX_TEST_IMPATIENT="1")
        yield team


@pytest.fixture(autouse=True)
def _calm(team):
    team.helix.until(lambda now: now["healthy"])
    yield
    team.server.clear_faults()


def inserted(team, text, channel=None, **options):
    """A question that is stored without an event."""
    tag, channel = new_tag(), channel or team.channel
    (post,) = team.server.insert_posts(channel, team.alice, [f"{text} {tag}"], **options)
    return {**post, "tag": tag, "channel": channel, "by": team.alice}


def test_a_cut_socket_resumes_without_reading_history(team):
    team.answer(team.ask("@ada"))
    team.helix.settled()
    refusal = team.server.fail_next("GET", "/websocket", 500, times=10**6)
    team.server.cut_sockets()
    team.helix.until(lambda now: not now["seats"]["ada"]["connected"])
    questions = [team.ask("@ada") for _ in range(3)]
    mark = len(team.server.requests)
    refusal.release()
    team.answered_once_in_order(questions)
    reads = [r for r in team.server.requests[mark:] if r.method == "GET" and "/posts" in r.path]
    assert {request.username for request in reads} <= {"alice"}


def test_a_socket_that_cannot_resume_catches_up_first(team):
    missed = inserted(team, "@ada")
    team.server.cut_sockets(resumable=False)
    team.answered_once_in_order([missed, *(team.ask("@ada") for _ in range(3))])


def test_a_post_with_no_event_is_found_and_a_flooded_room_looks_once_it_has_calmed(team):
    flooded = team.room("ada")
    for burst in range(10):
        posts = team.server.insert_posts(flooded, team.alice, [f"{burst}"] * 100, events=True)
        team.helix.trace(posts[-1])
    missed, put_off = inserted(team, "@ada"), inserted(team, "@ada", flooded)
    mark = len(team.server.requests)
    team.helix.call("test.recheck")
    team.answer(missed)
    team.helix.trace(team.say("Taken after any catching up", channel=flooded))
    assert not [r for r in team.server.requests[mark:] if f"{flooded.id}/posts" in r.path]

    team.helix.call("test.recheck")
    team.answer(put_off)


def test_rooms_catch_up_a_few_at_a_time_and_one_that_is_asked_goes_first(team):
    rooms = [team.room("ada") for _ in range(_CATCHING_UP + 2)]
    for room in rooms:
        team.helix.trace(team.say("Hello", channel=room))
    missed = [inserted(team, "A remark", room) for room in rooms]
    histories = f"/channels/({'|'.join(room.id for room in rooms)})/posts"
    slow = team.server.hold_next("GET", histories, times=10**6, bots_only=True)
    team.server.cut_sockets("ada", resumable=False)
    eventually(lambda: slow.hits >= _CATCHING_UP)
    team.answer(team.ask("@ada", channel=team.room("ada")))
    assert slow.hits == _CATCHING_UP
    slow.release()
    assert [team.asked(post) for post in missed] == [[]] * len(rooms)


def test_a_quiet_room_is_read_once_after_a_start_and_by_a_seat_that_is_in_it(team):
    room = team.room("bo")
    remark = team.say("a remark", channel=room)
    team.helix.trace(remark)
    team.helix.stop()
    team.alice.edit(remark, "corrected")
    team.server.requests.clear()
    team.helix.up(HELIX_TEST_IMPATIENT="1")
    eventually(lambda: team.helix.trace(remark)["text"] == "corrected")
    about = [each for each in team.server.requests if room.id in each.path]
    assert {each.username for each in about} == {"bo"}
    assert sum("since" in each.query for each in about) == 1


def test_a_silent_socket_is_noticed(team):
    team.answer(team.ask("@ada"))  # or a catch-up might find the next one
    team.server.silence_sockets()
    team.answered_once_in_order([team.ask("@ada") for _ in range(2)])
    assert "fell silent" in team.helix.log


def test_a_server_restart_loses_nothing_and_status_tells_the_truth(team):
    helix = team.helix
    running, hold = team.under_way("ada")
    team.server.stop()
    hold.released.set()
    now = helix.until(lambda now: now["chat"]["unsent"] and not now["seats"]["ada"]["connected"])
    assert not now["healthy"]
    assert f"cannot reach Mattermost at {team.server.url}" in helix.cli("status")
    helix.kill()
    helix.launch(HELIX_TEST_IMPATIENT="1")
    helix.until(lambda now: now["seats"]["ada"]["account"])
    team.server.start()
    team.answered_once_in_order([running, *(team.ask("@ada") for _ in range(5))])


def test_a_revoked_token_is_noticed_explained_and_replaced(team):
    admin, bot = team.site.admin, json.loads(team.helix.home.tokens_file.read_text())["ada"]
    for token in admin.api("GET", f"/users/{bot['user_id']}/tokens"):
        admin.api("POST", "/users/tokens/revoke", {"token_id": token["id"]})
    team.helix.until(lambda now: "helix init" in str(now["seats"]["ada"]["connection_problem"]))
    question = team.ask("@ada @bo")
    assert team.answer(question)["seat"] == "bo"
    assert "its token is refused" in team.notice(question, "cannot-post")
    team.helix.init(team.channel)
    assert [post["seat"] for post in team.answers(question, 2)] == ["bo", "ada"]


def test_a_rate_limit_is_waited_out(team):
    team.answer(team.ask("@ada"))
    limit = team.server.fail_next("POST", "/posts", 429, bots_only=True, retry_after=2)
    question = team.ask("@ada")
    assert team.answer(question)["create_at"] - question["create_at"] >= 2000
    assert limit.hits == 1


def test_each_part_is_posted_once_through_errors_and_lost_responses(team):
    team.server.fail_next("POST", "/posts", 500, times=2, bots_only=True)
    lost = team.server.lose_next_response(times=3, bots_only=True)
    parts = [letter * 16_000 for letter in "abc"]
    question = team.ask("@ada", Say("\n\n".join(parts)))
    team.answers(question, 3)
    team.helix.settled()
    assert [post["message"] for post in team.answers(question)] == parts
    assert lost.hits == 3
    assert "outbox.duplicate" not in team.helix.log


def test_a_send_that_lands_after_its_repeat_is_deleted(team):
    stalled = team.server.hold_next(bots_only=True)
    question = team.ask("@ada")
    stalled.wait()
    team.helix.crash("chat/outbox")
    kept = team.answer(question)
    team.helix.settled()
    stalled.release()
    eventually(lambda: "outbox.duplicate" in team.helix.log)
    eventually(lambda: [post["id"] for post in team.responses(question)] == [kept["id"]])


def test_a_stalled_channel_holds_up_no_other(team):
    stalled = team.server.hold_next(bots_only=True)
    slow = team.ask("@ada")
    stalled.wait()
    team.answer(team.ask("@ada", channel=team.room("ada")))
    stalled.release()
    team.answer(slow)


@pytest.mark.parametrize("together", [150, 450])
@pytest.mark.sweep(2)
def test_five_thousand_posts_that_share_milliseconds_are_all_captured(team, together):
    room = team.room("ada")
    team.helix.trace(team.ask("before", channel=room))
    team.helix.stop()
    now = int(time.time() * 1000)
    for start in range(0, 5000, together):
        texts = [f"burst {together}"] * min(together, 5000 - start)
        team.server.insert_posts(room, team.alice, texts, create_at=now + start // together, step=0)
    team.helix.up(HELIX_TEST_IMPATIENT="1")
    team.answer(team.ask("@ada", channel=room))
    count = "select count(*) from posts where text = $1"
    assert team.helix.sql(count, f"burst {together}") == [(5000,)]


@pytest.mark.exhaustive
def test_a_mention_over_a_day_old_gets_one_notice_and_runs_on_retry(team):
    helix, carol = team.helix, team.site.person()
    helix.stop()
    direct = team.alice.direct("ada")
    old = [
        inserted(team, "hello", direct, create_at=int(time.time() * 1000) - 2 * DAY_MS + n)
        for n in (1, 2)
    ]
    recent = inserted(team, "hello", direct, create_at=int(time.time() * 1000) - DAY_MS // 2)
    for _ in range(2):
        helix.up(HELIX_TEST_IMPATIENT="1")
        team.answer(recent)
        helix.quiet()
        assert all("`@ada retry`" in team.notice(question, "overdue") for question in old)
        helix.stop()
    helix.up(HELIX_TEST_IMPATIENT="1")
    assert team.requests(old[0]) == []

    nothing = carol.post(carol.direct("ada"), "retry")
    team.notice({**nothing, "channel": carol.direct("ada"), "by": carol}, "nothing")
    team.alice.post(direct, "@ada retry")
    team.answered_once_in_order([recent, *old])


def test_an_attachment_that_cannot_be_fetched_holds_nothing_up(team):
    team.server.fail_next("GET", "/files/.*", 500, times=10**6)
    file = team.alice.upload(team.channel, "report.pdf", b"%PDF")
    assert 'could not be fetched: "report.pdf"' in team.prompt(team.ask("@ada", files=[file]))
    assert 'attached again ("report.pdf")' in team.prompt(team.ask("@bo"))


def test_a_post_that_is_always_rejected_is_explained_and_passed(team):
    team.server.fail_next("POST", "/posts", 502, times=10**6, bots_only=True, holding=b"DROP TABLE")
    question, after = team.ask("@ada", Say("DROP TABLE")), team.ask("@ada")
    team.answer(after)
    (warning,) = team.responses(question)
    assert "keeps rejecting my answer" in warning["message"]
    assert "DROP TABLE" in team.helix.cli("trace", question["id"])
    assert "1 set aside" in team.helix.cli("status")

    # Its next try lands, and is seen to, but the response is lost.
    team.server.clear_faults()
    team.server.hold_next(when="after", bots_only=True)
    team.helix.call("reload")
    eventually(lambda: team.helix.trace(question)["turns"][0]["state"] == "posted")
    team.server.restart()
    team.helix.until(lambda now: now["healthy"])
    team.helix.call("reload")
    team.answer(team.ask("@ada"))
    assert [post["message"] for post in team.responses(question)[1:]] == ["DROP TABLE"]
    assert " 0 set aside" in team.helix.cli("status")


def test_a_long_outage_sets_nothing_aside(team):
    reads = team.server.fail_next("GET", "/channels/.*/posts", 503, times=8, bots_only=True)
    team.server.fail_next("POST", "/posts", 503, bots_only=True)
    question = team.ask("@ada")
    assert team.answer(question)["message"] == f"answer to {question['tag']}"
    assert (reads.hits, len(team.responses(question))) == (8, 1)


def test_a_seat_that_is_invited_while_its_room_catches_up_is_asked(team):
    room = team.room()
    reading = team.server.hold_next("GET", f"/channels/{room.id}/posts", bots_only=True)
    team.site.add(room, "ada")
    reading.wait()
    team.site.add(room, "bo")
    question = team.ask("@bo", channel=room)
    reading.release()
    assert team.answer(question)["seat"] == "bo"
