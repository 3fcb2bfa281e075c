import pytest
from attrs import evolve

from protocols.chat import Author, AuthorKind, Post, RoomKind
from protocols.routing import (
    NOWHERE,
    Audience,
    Route,
    Unaddressed,
    Why,
    added_by_edit,
    end_of_history,
    route,
)

POST = Post(
    id="p", channel_id="c", author=Author("u", "alice", AuthorKind.HUMAN), text="", created_at=1
)
ROOM = Audience(
    kind=RoomKind.CHANNEL,
    seats={"helix", "claude", "codex", "gemini"},
    members={"helix", "claude", "codex"},
    unaddressed=Unaddressed.HELIX,
)
DIRECT = evolve(ROOM, kind=RoomKind.DIRECT, members={"claude"})
GROUP = evolve(ROOM, kind=RoomKind.GROUP)
THREADS = evolve(ROOM, unaddressed=Unaddressed.THREAD)


@pytest.mark.parametrize(
    ("audience", "mentioned", "last", "expected"),
    [
        (ROOM, [], "codex", Route({"helix": Why.UNADDRESSED})),
        (ROOM, ["claude"], None, Route({"claude": Why.MENTIONED})),
        (ROOM, ["bob"], None, NOWHERE),
        (
            ROOM,
            ["codex", "bob", "helix"],
            None,
            Route({"codex": "mentioned", "helix": "mentioned"}),
        ),
        (ROOM, ["gemini"], None, Route({}, ["gemini"])),
        (evolve(ROOM, members={"claude"}), [], None, NOWHERE),
        (evolve(ROOM, unaddressed=Unaddressed.NOBODY), [], "codex", NOWHERE),
        (THREADS, [], "codex", Route({"codex": Why.FOLLOW_UP})),
        (THREADS, [], None, NOWHERE),
        (THREADS, [], "gemini", NOWHERE),
        (THREADS, ["bob"], "codex", NOWHERE),
        (GROUP, [], "codex", NOWHERE),
        (GROUP, ["codex"], None, Route({"codex": Why.MENTIONED})),
        (DIRECT, [], None, Route({"claude": Why.DIRECT})),
        (DIRECT, ["bob", "codex"], None, Route({"claude": Why.DIRECT}, ["codex"])),
    ],
)
def test_who_answers(audience, mentioned, last, expected):
    found = route(POST, mentioned, audience, last)
    assert (found.asks, list(found.absent)) == (expected.asks, list(expected.absent))


@pytest.mark.parametrize("audience", [ROOM, DIRECT, THREADS])
@pytest.mark.parametrize("mentioned", [[], ["claude", "gemini"]])
def test_only_a_persons_standing_post_asks_anyone(audience, mentioned):
    others = [kind for kind in AuthorKind if kind is not AuthorKind.HUMAN]
    posts = [evolve(POST, author=Author("b", "bot", kind)) for kind in others]
    for post in [*posts, evolve(POST, deleted=True)]:
        assert route(post, mentioned, audience, "codex") == NOWHERE


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (["claude"], ["claude", "codex"], "codex: mentioned"),
        (["claude"], [], "nobody: it addresses no seat"),
        ([], ["helix"], "nobody: it addresses no seat"),
        ([], ["gemini"], "gemini: not a member"),
        (["gemini"], ["gemini"], "nobody: it addresses no seat"),
    ],
)
def test_an_edit_asks_only_those_it_adds(before, after, expected):
    assert str(added_by_edit(route(POST, before, ROOM), route(POST, after, ROOM))) == expected


@pytest.mark.parametrize(
    ("kind", "members", "so_far", "mapped_at", "expected"),
    [
        (RoomKind.CHANNEL, {"claude"}, None, 5, 5),
        (RoomKind.CHANNEL, {"claude", "codex"}, None, None, 10),
        (RoomKind.CHANNEL, {"claude", "helix"}, None, None, 30),
        (RoomKind.CHANNEL, {"codex"}, 5, None, 20),
        (RoomKind.CHANNEL, {"codex", "helix"}, 5, None, 5),
        (RoomKind.DIRECT, {"helix"}, None, None, 0),
    ],
)
def test_where_history_ends(kind, members, so_far, mapped_at, expected):
    joins = [(10, "claude"), (20, "codex"), (30, None)]
    posts = [evolve(POST, created_at=at, joined=seat) for at, seat in joins]
    assert end_of_history(kind, posts, members, so_far, mapped_at) == expected
