"""The tree, as an operator arranges it and as its channels then behave."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from helix_actors.errors import HelixError
from tests.support.helix import eventually
from tests.support.mattermost.client import unique
from tests.support.talk import new_tag, open_team

SEATS = {name: {"account": "local"} for name in ("helix", "ada")}


@pytest.fixture(scope="module")
def team(tmp_path_factory, chat):
    with open_team(tmp_path_factory.mktemp("tree"), SEATS, chat=chat) as team:
        team.name_operators(team.alice.name)
        yield team


def do(team, verb, **arguments):
    return team.helix.call(f"workspace.{verb}", **arguments)


def node(team, kind="project", **arguments):
    return do(team, "create", name=unique(kind), kind=kind, **arguments)["name"]


def room_in(team, name, seats=SEATS, **options):
    channel = team.room(*seats, **options)

    def is_listed():
        rooms = team.helix.call("room.list")
        return any(r["id"] == channel.id and r["seats"] == sorted(seats) for r in rooms)

    eventually(is_listed)
    if name:
        do(team, "attach", name=name, room=channel.name)
    return channel


def command(team, text, channel=None, by=None):
    return team.notice(team.say(f"@helix {text}", channel=channel, by=by), "chore")


def colleague(team, *channels):
    person = team.site.person()
    for channel in channels:
        team.site.add(channel, person)
    return person


built_in = pytest.mark.parametrize("chat", ["built-in"], indirect=True)


@built_in
def test_the_command_line_arranges_and_draws_the_tree(team):
    cli, channel = team.helix.cli, room_in(team, None)
    cli("workspace", "create", "Retail", "--kind", "system")
    cli("workspace", "create", "store", "--parent", "RETAIL")
    do(team, "rename", name="store", to="Shop")
    do(team, "create", name="fix", kind="order", parent="shop")
    do(team, "move", name=do(team, "create", name="till")["name"], parent="retail")
    assert f"#{channel.name} is in fix." in cli("workspace", "attach", "fix", f"#{channel.name}")

    drawn = [line.split() for line in cli("workspace", "list").splitlines()]
    assert drawn[drawn.index(["retail", "system"]) :][1:4] == [
        ["├─", "shop", "project"],
        ["│", "└─", "fix", "order", f"#{channel.name}"],
        ["└─", "till", "project"],
    ]
    shown = cli("workspace", "set", "shop", "--default-seat", "@Ada", "--json")
    assert (shown["ancestors"], shown["settings"]["default_seat"]) == (["retail"], "ada")
    assert "did you mean `shop`" in team.helix.refusal("workspace", "show", "shopp")


@built_in
def test_moves_at_once_make_no_cycle(team):
    def move(pair):
        try:
            return bool(do(team, "move", name=pair[0], parent=pair[1]))
        except HelixError as error:
            return str(error)

    with ThreadPoolExecutor(2) as pool:
        for _ in range(10):
            a, b = node(team, "system"), node(team, "system")
            outcomes = list(pool.map(move, [(a, b), (b, a)]))
            outcomes.remove(True)
            assert "inside itself" in outcomes[0]


def test_unaddressed_messages_go_to_the_default_seat_while_attached(team):
    project, channel = node(team), room_in(team, None)
    assert team.asked(team.ask("before", channel=channel)) == []
    do(team, "attach", name=node(team, "order", parent=project), room=channel.name)
    assert team.answer(team.ask("anyone", channel=channel))["seat"] == "helix"

    without_ada = room_in(team, project, ["helix"])
    (warning,) = do(team, "set", name=project, default_seat="ada")["warnings"]
    assert f"`ada` is not in `{without_ada.name}`" in warning
    assert team.answer(team.ask("anyone", channel=channel))["seat"] == "ada"

    team.configure(rooms={channel.name: {"unaddressed": "nobody"}})
    assert team.asked(team.ask("overruled", channel=channel)) == []
    team.configure(rooms={})
    do(team, "detach", room=channel.name)
    assert team.asked(team.ask("after", channel=channel)) == []


def test_a_change_of_workspace_waits_for_the_turn_and_leaves_the_conversation_behind(team):
    project = node(team)
    channel = room_in(team, project)
    team.answer(team.ask("@ada", channel=channel))
    assert not do(team, "attach", name=node(team, "order", parent=project), room=channel.id)[
        "afresh"
    ]
    running, hold = team.under_way("ada", channel=channel)
    assert len(team.requests(running)[-1].prompts) == 2

    with ThreadPoolExecutor(1) as pool:
        attaching = pool.submit(do, team, "attach", name=node(team), room=channel.name)
        with pytest.raises(TimeoutError):
            attaching.result(0.3)
        hold.released.set()
        assert attaching.result()["afresh"]
    team.answer(running)
    team.answer(later := team.ask("@ada", channel=channel))
    assert len(team.requests(later)[-1].prompts) == 1


def test_an_archived_subtree_takes_no_turns_until_it_is_restored(team):
    system = node(team, "system")
    project, shelved = node(team, parent=system), node(team, parent=system)
    channel = room_in(team, project)
    do(team, "archive", name=shelved)
    running, hold = team.under_way("ada", channel=channel)
    team.helix.trace(waiting := team.ask("@ada", channel=channel))

    do(team, "archive", name=system)
    hold.released.set()
    team.answer(running)
    assert "archived" in team.notice(waiting, "stopped")
    for text in ("@ada hello", "@ada retry"):
        refused = team.say(text, channel=channel)
        assert f"`workspace restore {system}`" in team.notice(refused, "archived")
        assert team.asked(refused) == []
    with pytest.raises(HelixError, match=f"restore {system}"):
        do(team, "restore", name=project)
    seats = dict.fromkeys(SEATS, "")
    with pytest.raises(HelixError, match="archived"):
        team.helix.call("council.open", room=channel.name, question="Why?", seats=seats)

    assert "Restored" in command(team, f"workspace restore {system}", channel)
    team.answer(team.ask("@ada", channel=channel))
    assert {project, shelved} & {each["name"] for each in do(team, "list")} == {project}


def test_nothing_is_found_across_a_projects_boundary(team):
    project, word = node(team), new_tag().replace("tag", "word")
    own, sibling = room_in(team, project), room_in(team, node(team, "order", parent=project))
    other, outside = room_in(team, node(team)), room_in(team, node(team, "system"))
    private, loose = room_in(team, project, private=True), room_in(team, None)
    rooms, posts = [own, sibling, other, outside, private, loose], {}
    for room in rooms:
        file = team.alice.upload(room, f"{room.name}.md", word.encode())
        team.answers(
            {**team.alice.post(room, "@ada keep", files=[file]), "channel": room, "by": team.alice},
            topic="",
        )
        posts[room] = team.say(f"@alice {word} in {room.name}", channel=room)
        team.helix.trace(posts[room])

    for here, reach in ((own, [own, sibling]), (loose, [outside, loose])):
        for found in (
            team.use("search", channel=here, query=word),
            team.use("list_library", channel=here),
        ):
            assert [room for room in rooms if room.name in found] == reach
        assert "not found" in team.use("read_thread", channel=here, post=posts[other]["id"])
        assert "not found" in team.use("read_library", channel=here, document=f"{other.name}.md")


def test_only_channels_are_attached_and_one_without_a_seat_gets_one_or_a_cure(team, chat):
    project, direct = node(team), team.alice.direct("helix")
    asked = team.say(f"Workspace attach {project}", channel=direct)
    assert "stays outside the tree" in team.notice(asked, "chore")
    seatless = team.room()
    if chat == "mattermost":
        with pytest.raises(HelixError, match="invite one first"):
            do(team, "attach", name=project, room=seatless.name)
    else:
        do(team, "attach", name=project, room=seatless.name)
        assert team.answer(team.ask("anyone", channel=seatless))["seat"] == "helix"


def test_commands_in_the_chat_are_done_in_order_and_know_their_room(team):
    channel, name = room_in(team, None), unique("shop")
    lines = f"create {name}", f"attach {name}", "set \u2014default-seat \u201cada\u201d", "show"
    asked = [team.say(f"@helix workspace {line}", channel=channel) for line in lines]
    rows = [line.split() for line in team.notice(asked[-1], "chore").splitlines()]
    assert rows == [
        ["```"],
        ["project", name],
        ["channels", f"#{channel.name}"],
        ["default", "seat", "ada"],
        ["```"],
    ]
    assert [team.asked(post) for post in asked] == [[]] * 4
    assert "No such option: --sorce" in command(team, "workspace create x --sorce y")
    assert "--default-seat" in command(team, "workspace set --help")
    team.answer(team.ask("@helix workspace settings look odd", channel=channel))

    team.alice.edit(asked[0], f"@helix workspace create {name}-2")
    assert "new message" in team.notice(asked[0], "edited")
    assert f"{name}-2" not in str(do(team, "list"))


def test_a_room_learns_nothing_of_private_ones_and_only_operators_change_the_tree(team):
    shared, secret = node(team), node(team)
    channel = room_in(team, shared)
    hidden = [room_in(team, name, private=True).name for name in (shared, secret)]
    bob = colleague(team, channel)
    assert "Only an operator" in command(team, f"workspace archive {shared}", channel, bob)
    for person in (bob, team.alice):
        lines = "list", "list --json", "show", "show nothing", f"attach {shared} nowhere"
        said = "".join(command(team, f"workspace {line}", channel, person) for line in lines)
        assert f"#{channel.name}" in said
        assert [name for name in (secret, *hidden) if name in said] == []


@pytest.mark.parametrize("chat", ["mattermost"], indirect=True)
def test_a_password_in_a_source_is_refused_and_not_stored(team):
    said = command(team, "workspace create leaky --source https://al:s3cr3t@127.0.0.1:9/a.git")
    assert "credential helper" in said
    assert "s3cr3t" not in said + team.helix.dump() + team.helix.log


@built_in
def test_the_page_is_shown_only_what_its_person_may_see_and_told_of_changes(team):
    system, bare = node(team, "system"), node(team)
    mine, theirs = node(team, parent=system), node(team, parent=system)
    own, *_ = [room_in(team, name, private=True) for name in (mine, mine, theirs)]
    bob = colleague(team, own)

    def seen_by(person):
        nodes = [n for n in person.api("GET", "/tree") if n["name"] in (system, bare, mine, theirs)]
        assert not any("settings" in each for each in nodes)
        return {each["name"]: [c["id"] for c in each["channels"]] for each in nodes}

    assert seen_by(bob) == {system: [], mine: [own.id]}
    team.site.remove(own, team.alice)
    assert seen_by(team.alice).keys() == {system, bare, mine, theirs}
    assert own.id not in seen_by(team.alice)[mine]
    assert team.site.request(None, "GET", "/tree").status_code == 401
    with bob.events() as events:
        do(team, "archive", name=mine)
        assert events.expect("tree") == {"type": "tree"}
    assert seen_by(bob) == {}


@built_in
def test_a_command_that_a_crash_cuts_short_is_not_done_twice(team):
    project, channel = node(team), room_in(team, None)
    running, hold = team.under_way("ada", channel=channel)
    lines = f"attach {project}", "create never", f"show {project}"
    cut, deleted, behind = [team.say(f"@helix workspace {x}", channel=channel) for x in lines]
    team.alice.delete(deleted)
    eventually(lambda: team.helix.trace(deleted)["deleted"] and team.helix.trace(behind))
    eventually(lambda: team.helix.sql("select from chores where starts = 1"))

    team.helix.kill()
    hold.released.set()
    team.helix.up()
    assert "may or may not have been done" in team.notice(cut, "chore")
    assert f"project       {project}\nchannels      none" in team.notice(behind, "chore")
    assert "never" not in [each["name"] for each in do(team, "list")]
    team.answer(running)


@built_in
def test_another_kind_of_node_is_not_taken_for_a_missing_project(team):
    system, order = node(team, "system"), node(team, "order", parent=node(team))
    for name, words in ((system, "is a system; name one"), (order, "is a work order; name the")):
        for action, arguments in (
            ("workspace.branches", {"name": name}),
            ("order.list", {"project": name}),
            ("order.start", {"project": name, "request": "anything"}),
            ("why", {"project": name, "place": "a.py:1"}),
        ):
            with pytest.raises(HelixError, match=words):
                team.helix.call(action, **arguments)
    bob = colleague(team, team.channel)
    assert "there is no project" in command(team, f"order list --project {order}", by=bob)


@built_in
def test_anybody_is_shown_a_seats_changes_and_long_ones_are_attached(team, tmp_path):
    for words in ("init -q", "-c user.name=a -c user.email=a@b commit -q --allow-empty -m a"):
        subprocess.run(["git", *words.split()], cwd=tmp_path, check=True)
    project = node(team, source=str(tmp_path))
    channel = room_in(team, project)
    bob = colleague(team, channel)
    team.answer(team.ask("@helix", channel=channel))
    ((key,),) = team.helix.sql(
        "select key from workspaces join nodes using (id) where name = $1", project
    )
    (work,) = (team.helix.home.workspaces / str(key)).glob("conversations/*/work")

    (work / "new.txt").write_text("```\n")
    short = command(team, "diff", channel, bob)
    assert "````diff\n" in short
    assert short.endswith("+```\n````")
    (work / "new.txt").write_text("a line\n" * 5000)
    (post,) = team.answers(team.say("@helix diff", channel=channel), topic="chore")
    assert team.alice.download(post["file_ids"][0]).count(b"+a line\n") == 5000
    assert "in no project" in command(team, "diff")
