"""`helix why` and `helix order undo`, through a daemon and git."""

import json
import secrets
import subprocess

import pytest

from helix_actors.errors import HelixError
from tests.support.council import revive
from tests.support.crew import (
    PYTHON,
    Crew,
    at_rest,
    cleared,
    main_of,
    open_project,
    start,
    store_of,
)
from tests.support.helix import PROJECT
from tests.support.model.script import Hold, Say
from tests.support.programs import MADE_UP_KEY
from tests.support.repositories import commit, git
from tests.support.sshd import HOST, open_sshd
from tests.support.talk import open_team

SEATS = {name: {"account": "local", "tools": "auto"} for name in ("ada", "bo")}
CART = "def limit_of_a_cart():\n    return LIMIT_FOR_EVERYBODY\n"
ODD = 'docs/caf\u00e9 "menu".txt'
FILES = {
    **PYTHON,
    "src/cart.py": f"LIMIT = 10\n\n\n{CART}",
    "src/util.py": "A = 1\n",
    "docs/util.py": "B = 2\n",
    "logo.png": "\0PNG",
    "key.txt": f"key = {MADE_UP_KEY}\n",
    ODD: "\ufefftea\r\ncoffee\r\n",
}
REQUEST = "Raise the limit; Add tax"
TAX = "def tax_on_a_price(price):\n    return price * STANDARD_RATE\n"


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with open_team(tmp_path_factory.mktemp("ledger"), SEATS) as team:
        team.name_operators("alice")
        team.source, team.shop = open_project(team, "shop", FILES)
        git(team.source, "clone", ".", clone := team.source.with_name("clone"))
        team.clone, team.crew = clone, Crew(team)
        team.crew.commands |= {
            "Raise the limit": "sed -i s/10/25/ src/cart.py",
            "Add tax": f"printf '{TAX}' > src/tax.py",
        }
        team.first = done(team, REQUEST)
        yield team


@pytest.fixture
def merged(team):
    """The first order's number."""
    if not team.helix.call("order.show", order=team.first["id"])["merged"]:
        team.helix.call("order.merge", order=team.first["id"])
    return team.first["id"]


def done(team, request, **options):
    order = at_rest(team, start(team, "shop", request, **{"room": team.shop.id, **options}))
    assert order["state"] == "ready", order
    return order


def land(team, request, **options):
    return team.helix.call("order.merge", order=done(team, request, **options)["id"])["id"]


def pull(team):
    team.helix.call("workspace.push", name="shop")
    git(team.clone, "pull", "--ff-only")


def push(team):
    git(team.clone, "push")
    team.helix.call("workspace.fetch", name="shop")


def by_a_person(team, files):
    pull(team)
    commit(team.clone, files)
    push(team)


def why(team, place, **options):
    return team.helix.call("why", place=place, project="shop", **options)


def story(team, place, **options):
    edits = why(team, place, **options)["edits"]
    return [(edit["how"], edit["by"], edit.get("step")) for edit in edits]


def typed_in(team, directory, *words):
    env = team.helix.env | {"PYTHONPATH": str(PROJECT)}
    done = subprocess.run(
        team.helix.argv("why", *words), env=env, cwd=directory, capture_output=True, text=True
    )
    return done.stdout + done.stderr


def in_chat(team, words, room=None, by=None):
    return team.notice(team.say(f"@ada {words}", channel=room or team.shop, by=by), "chore")


def undo(team, number, step=None):
    return team.helix.call("order.undo", order=number, step=step)


def changed(team, old, new):
    return git(store_of(team, "shop"), "diff", "--name-status", old, new).split()


@pytest.mark.exhaustive
def test_a_line_leads_to_its_request_step_seat_and_turn(team):
    order = team.first
    edit, original = why(team, "src/cart.py:1", order=order["id"])["edits"]
    events = team.helix.call("order.events", order=order["id"])
    committed = next(event for event in events if event["event"] == "committed")
    assert (edit["request"], edit["step"], edit["step_text"]) == (REQUEST, 1, "Raise the limit")
    assert [edit[key] for key in ("seat", "turn", "commit")] == [
        committed[key] for key in ("seat", "turn", "commit")
    ]
    assert (edit["before"]["lines"], edit["after"]["lines"]) == (["LIMIT = 10"], ["LIMIT = 25"])
    assert (original["by"], original["author"]) == ("person", "alice")

    text = team.helix.cli("why", "src/cart.py:1", "--order", order["id"])
    assert all(words in text for words in (REQUEST, "1 - LIMIT = 10", "1 + LIMIT = 25"))
    assert "came from no work order" not in text
    assert "came from no work order" in team.helix.cli("why", "cart.py:4", "--project", "shop")


def test_it_answers_after_the_merge_edits_a_rename_and_a_move(team, merged):
    assert story(team, "src/tax.py:2") == [("added", "order", 2)]
    by_a_person(team, {"src/tax.py": "import math\n\n" + TAX})
    git(team.clone, "mv", "src/tax.py", "src/vat.py")
    commit(team.clone, {})
    push(team)
    (edit,) = why(team, "src/vat.py:4")["edits"]
    assert (edit["order"], edit["path"], edit["line"]) == (merged, "src/tax.py", 2)
    assert story(team, "src/vat.py:1") == [("added", "person", None)]

    by_a_person(team, {"src/vat.py": "import math\n\n" + (tax := TAX.replace("*", "* 2 *"))})
    by_a_person(team, {"src/vat.py": "import math\n", "src/util.py": f"A = 1\n{tax}"})
    assert story(team, "src/util.py:3") == [
        ("moved", "person", None),
        ("changed", "person", None),
        ("added", "order", 2),
    ]
    by_a_person(team, {"copy.py": tax})
    assert story(team, "copy.py:2") == [("added", "person", None)]


def test_a_trailer_that_a_person_writes_proves_nothing(team, merged):
    pull(team)
    commit(team.clone, {"mine.txt": "All my own work\n"})
    git(team.clone, "commit", "--amend", "-m", f"Mine\n\nHelix-Order: {merged}\nHelix-Step: 1")
    push(team)
    assert story(team, "mine.txt:1") == [("added", "claim", None)]


@pytest.mark.exhaustive
def test_a_squashed_pull_request_leads_to_its_order(team):
    order = done(team, "write squashed.txt")
    team.helix.call("order.push", order=order["id"])
    pull(team)
    git(team.clone, "merge", "--squash", f"origin/{order['branch']}")
    git(team.clone, "commit", "--no-edit")
    push(team)
    assert story(team, "squashed.txt:1") == [("added", "copy", None), ("added", "order", 1)]


def test_paths_work_as_people_type_them(team, merged):
    ways = "./src/cart.py:1", "cart.py:1", "src\\cart.py:1:5", "src//cart.py:1:", "src/cart.py#L1"
    for place in ways:
        assert why(team, place)["edits"][0]["order"] == merged
    for place in (ODD, ODD.replace("\u00e9", "e\u0301")):
        assert why(team, f"{place}:1")["edits"][0]["after"]["lines"] == ["tea", "coffee"]
    assert MADE_UP_KEY not in json.dumps(why(team, "key.txt:1"))


@pytest.mark.parametrize(
    ("place", "words"),
    [
        ("src/cart.py", "write FILE:LINE"),
        ("src/cart.py:0", "the first is 1"),
        ("src/cart.py:99", "ends at line 5"),
        ("src:1", "is a directory"),
        ("logo.png:1", "is binary"),
        ("util.py:1", "`docs/util.py`, `src/util.py`"),
        ("/app/src/Util.py:1", "but there is `src/util.py`\\)"),
        ("../src/cart.py:1", "there is no file"),
        ("--all:1", "there is no file"),
        ("*.py:1", "there is no file"),
    ],
)
def test_what_is_no_line_is_refused(team, place, words):
    with pytest.raises(HelixError, match=words):
        why(team, place)


def test_in_a_clone_the_path_and_the_number_are_the_clones(team, merged):
    pull(team)
    cart = team.clone / "src/cart.py"
    cart.write_text("import os\n" + cart.read_text(), newline="\r\n")
    try:
        assert f"for order {merged}" in typed_in(team, team.clone / "docs", "../src/cart.py:2")
        assert f"for order {merged}" in typed_in(team, team.clone.parent, f"{cart}:2")
        assert "has no such line; if it is new" in typed_in(team, cart.parent, "cart.py:1")
    finally:
        git(team.clone, "checkout", ".")


def test_a_room_learns_only_of_the_orders_that_it_may_know(team, merged):
    sam = team.site.person("sam")
    team.site.add(team.shop, "sam")
    team.helix.trace(team.say("Hello", channel=(secret := team.room(*SEATS, private=True))))
    team.helix.call("workspace.attach", name="shop", room=secret.id)
    team.crew.commands["Prepare the takeover"] = "echo 42 > plain.txt"
    number = land(team, "Prepare the takeover", room=secret.id)

    assert REQUEST in in_chat(team, "why `src/cart.py:1`?", by=sam)
    assert "takeover" in in_chat(team, "why plain.txt:1", secret)
    assert "may not see" in in_chat(team, "why plain.txt:1")
    pull(team)
    commit(team.clone, {"picked.txt": "42\n"})
    git(team.clone, "commit", "--amend", "--reuse-message", main_of(team, "shop"))
    push(team)
    for name in ("plain.txt", "picked.txt"):
        told = in_chat(team, f"why {name}:1 --json")
        assert '"withheld"' in told
        assert not any(words in told for words in ("takeover", '"order"', '"turn"', '"claims"'))
    for words in (f"why plain.txt:1 --order {number}", f"order undo {number}"):
        assert "there is no order" in in_chat(team, words)
    assert "only its own project" in in_chat(team, "why till.py:1 --project shop", team.channel)

    asked = team.say(f"@ada order undo {merged}", channel=team.shop, by=sam)
    assert "operator" in team.answers(asked, topic="")[0]["message"]
    assert f"Undid order {number}" in in_chat(team, f"order undo {number}", secret)


@pytest.mark.exhaustive
def test_before_the_merge_an_undo_is_a_commit_that_needs_a_new_review(team):
    order, main = done(team, "write a.txt; write b.txt"), main_of(team, "shop")
    number = order["id"]
    assert "Undid step 1" in team.helix.cli("order", "undo", number, "--step", 1)
    undone = team.helix.call("order.show", order=number)
    assert git(store_of(team, "shop"), "rev-parse", f"{undone['commit']}^") == order["commit"]
    assert changed(team, order["commit"], undone["commit"]) == ["D", "a.txt"]
    assert (undone["doubts"], main_of(team, "shop")) == (["it has not been reviewed"], main)
    assert not undo(team, number, 1)["changed"]
    with pytest.raises(HelixError, match="has not done a step 3"):
        undo(team, number, 3)

    team.crew.instead["reviewer"] = lambda _: hold
    hold = Hold(Say("Let me see."))
    team.helix.call("order.resume", order=number)
    assert hold.reached.wait(60)
    with pytest.raises(HelixError, match="is running"):
        undo(team, number)
    hold.then = team.crew.reviewer(team.crew.duties[-1])
    team.crew.instead.clear()
    hold.released.set()
    at_rest(team, number)
    team.helix.call("order.merge", order=number)
    assert changed(team, main, main_of(team, "shop")) == ["A", "b.txt"]
    assert changed(team, main, undo(team, number)["commit"]) == []


@pytest.mark.exhaustive
def test_after_the_merge_later_work_is_kept_or_the_conflict_is_named(team):
    lines = "".join(f"line {n}\n" for n in range(9))
    by_a_person(team, {"list.txt": lines})
    team.crew.commands["Rename one"] = "sed -i 's/line 1/line one/' list.txt"
    number = land(team, "Rename one; write c.txt; write d.txt")
    pull(team)
    git(team.clone, "mv", "list.txt", "moved.txt")
    later = lines.replace("line 7", "line seven")
    by_a_person(team, {"moved.txt": later.replace("line 1", "line one"), "d.txt": "Mine now\n"})

    main = main_of(team, "shop")
    assert "conflict in d.txt, so nothing was changed" in team.helix.refusal(
        "order", "undo", number
    )
    assert main_of(team, "shop") == main
    assert team.helix.call("order.show", order=number)["undone"] == []

    assert changed(team, main, undo(team, number, 2)["commit"]) == ["D", "c.txt"]
    by_a_person(team, {"c.txt": "Wanted after all\n", "d.txt": "d.txt\n"})
    main = main_of(team, "shop")
    assert not undo(team, number, 2)["changed"]
    assert undo(team, number)["commit"] == main_of(team, "shop")
    assert changed(team, main, main_of(team, "shop")) == ["D", "d.txt", "M", "moved.txt"]
    assert git(team.source, "rev-parse", "trunk") == main
    pull(team)
    assert (team.clone / "moved.txt").read_text() == later
    assert story(team, "moved.txt:2")[0] == ("changed", "undo", None)
    assert "undone already" in team.helix.cli("order", "undo", number, "--step", 1)


@pytest.mark.exhaustive
def test_what_an_order_merged_in_from_the_main_branch_stays(team):
    number = done(team, "write e.txt")["id"]
    by_a_person(team, {"theirs.txt": "Theirs\n"})
    main = main_of(team, "shop")
    team.crew.commands["Catch up"] = "git merge --no-edit trunk"
    team.helix.call("order.revise", order=number, request="Catch up")
    at_rest(team, number)
    team.helix.call("order.merge", order=number)
    assert story(team, "theirs.txt:1") == [("added", "person", None)]
    assert undo(team, number, 2)["commit"] is None
    assert changed(team, main, undo(team, number)["commit"]) == []


@pytest.mark.exhaustive
def test_it_is_the_same_on_another_host(team, tmp_path_factory):
    helix = team.helix
    with open_sshd(tmp_path_factory.mktemp("far"), helix):
        open_project(team, "afar", FILES, host=HOST)
        number = at_rest(team, start(team, "afar", "Raise the limit"))["id"]
        helix.call("order.merge", order=number)
        cleared(team, "afar", number)
        assert f"for order {number}" in helix.cli("why", "cart.py:1", "--project", "afar")
        undo(team, number)
        assert helix.call("why", place="cart.py:1", project="afar")["text"] == "LIMIT = 10"
        helix.call("workspace.close", name="afar")


ENTRY = "helix_actors.work.record", "enter"
MERGE = "helix_actors.workspaces.store", "Store.merge"


@pytest.mark.parametrize(
    ("point", "when", "is_merged"),
    [
        (MERGE, "after", True),
        pytest.param(MERGE, "before", True, marks=pytest.mark.exhaustive),
        pytest.param(ENTRY, "after", True, marks=pytest.mark.exhaustive),
        pytest.param(ENTRY, "before", False, marks=pytest.mark.exhaustive),
        pytest.param(ENTRY, "after", False, marks=pytest.mark.exhaustive),
    ],
)
def test_an_undo_that_a_crash_cut_short_is_done_once(team, point, when, is_merged):
    name = f"{secrets.token_hex(4)}.txt"
    order = done(team, f"write {name}")
    number, (module, function) = order["id"], point
    if is_merged:
        team.helix.call("order.merge", order=number)
    team.helix.call("test.die_at", module=module, name=function, when=when, skip=0, holding="Undo")
    with pytest.raises(HelixError, match="did not answer"):
        undo(team, number)
    team.helix.process.wait()
    revive(team.helix)
    at_rest(team, number)

    made = undo(team, number)["commit"]
    assert git(store_of(team, "shop"), "rev-parse", f"{made}^") == order["commit"]
    assert changed(team, order["commit"], made) == ["D", name]
    assert main_of(team, "shop") == (made if is_merged else order["base"])
    assert len(team.helix.call("order.show", order=number)["undone"]) == 1
    assert "Undid it all" in team.helix.cli("order", "show", number)
