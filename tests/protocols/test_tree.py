import pytest

from helix_actors.cli.common import Call
from helix_actors.cli.in_chat import interpret
from helix_actors.errors import HelixError
from protocols import addresses, chores
from protocols.markdown import fences
from protocols.refusal import Refused
from protocols.tree import DEEPEST, Attached, Kind, Node, Tree, visible

NODES = [
    Node(id=4, name="fix", kind=Kind.ORDER, parent=3, channels=[Attached("f", "f")]),
    Node(id=1, name="retail", kind=Kind.SYSTEM),
    Node(id=2, name="web", kind=Kind.SYSTEM, parent=1),
    Node(id=3, name="shop", kind=Kind.PROJECT, parent=2, channels=[Attached("s", "s")]),
    Node(id=5, name="blog", kind=Kind.PROJECT),
    Node(id=6, name="old", kind=Kind.SYSTEM, archived=True, channels=[Attached("o", "o")]),
]
TREE = Tree(NODES)


def test_parents_come_before_their_children():
    assert [node.name for node in TREE] == ["blog", "old", "retail", "web", "shop", "fix"]


@pytest.mark.parametrize(
    ("name", "parent", "why"),
    [
        ("retail", "web", "inside itself"),
        ("retail", "retail", "inside itself"),
        ("blog", "shop", "no system"),
        ("web", "blog", "no system"),
        ("fix", None, "belongs in a project"),
        ("fix", "web", "belongs in a project"),
        ("fix", "blog", "stays in its project"),
        ("blog", "old", "restore old"),
        ("blog", "retial", "did you mean `retail`"),
    ],
)
def test_a_wrong_place_is_refused(name, parent, why):
    with pytest.raises(Refused, match=why):
        TREE.with_place(TREE.named(name), parent)


def test_the_depth_counts_what_moves_along():
    chain = [
        Node(id=10 + n, name=f"s{n}", kind=Kind.SYSTEM, parent=9 + n if n else None)
        for n in range(DEEPEST - 1)
    ]
    tree, last = Tree(NODES + chain), chain[-1]
    assert tree.with_place(tree.named("blog"), last.name).parent == last.id
    with pytest.raises(Refused, match="deep"):
        tree.with_place(tree.named("shop"), last.name)


@pytest.mark.parametrize(
    "name", ["", "a b", "a/b", "..", "-x", "é", "a\n", "x" * 65, "SHOP", "old"]
)
def test_a_name_that_is_odd_or_taken_is_refused(name):
    with pytest.raises(Refused):
        TREE.free_name(name)


def test_people_see_their_channels_and_the_way_to_them():
    seen = {node.name: [c.id for c in node.channels] for node in visible(NODES, ["f", "o"])}
    assert seen == {"retail": [], "web": [], "shop": [], "fix": ["f"]}
    assert visible(NODES, []) == []
    assert [node.name for node in visible(NODES, [], [5, 6])] == ["blog"]


@pytest.mark.parametrize("host", ["-oProxyCommand=x", "a b", "a\tb", "a\x1b", "ssh://al:pw@h"])
def test_a_host_is_one_destination(host):
    with pytest.raises(Refused):
        addresses.check_host(host)


@pytest.mark.parametrize("login", ["al:pw", ":pw", "al:p@w", "t" * 40])
def test_a_password_is_hidden_and_still_refused(login):
    hidden = addresses.without_passwords(f"https://{login}@example.com/a.git")
    assert hidden == "https://hidden:hidden@example.com/a.git"
    with pytest.raises(Refused):
        addresses.check_source(hidden)


@pytest.mark.parametrize("address", ["git@h:a/b.git", "ssh://git@h:22/a@b", "https://al@h:8443/a"])
def test_an_address_without_one_is_left_alone(address):
    assert addresses.without_passwords(address) == address


@pytest.mark.parametrize(
    "text",
    [
        '@helix workspace create shop --source "/a b"',
        " @Helix: Workspace CREATE shop \u2014source\u00a0\u201c/a b\u201d\r\n",
        "@helix workspace create shop \u2013source=\u2018/a b\u2019",
    ],
)
def test_a_command_reads_the_same_from_a_phone(text):
    call = interpret(chores.chore_in(text))
    assert call.action == "workspace.create"
    assert (call.arguments["name"], call.arguments["source"]) == ("shop", "/a b")


@pytest.mark.parametrize(
    "text",
    [
        "workspace list",
        "@a workspaces",
        "@a workspace is slow",
        "@a workspace help me",
        "@a " * 5000,
    ],
    ids=lambda text: text[:20],
)
def test_anything_else_is_a_message(text):
    assert chores.chore_in(text) is None


@pytest.mark.parametrize("rest", ["", "--help", "a", "a b", "a b c d", "--nope", "'", "-- --help"])
def test_no_command_prints_or_exits(rest, capsys):
    for group, words in chores.GROUPS.items():
        for word in words:
            try:
                outcome = interpret(f"{group} {word} {rest}")
            except HelixError as error:
                outcome = str(error)
            assert isinstance(outcome, Call) or "Usage:" in outcome or "not closed" in outcome
        assert all(f"{group} {word} " in interpret(group) for word in words)
    assert capsys.readouterr() == ("", "")


def test_a_result_stays_in_its_fence_or_is_attached():
    text = "a\n```\n@all\n````"
    (fence,) = fences(post := chores.shown(text, 100).text)
    assert (fence.start, fence.end) == (0, len(post.splitlines()))
    long = chores.changes("b", "1 file", text * 10, 100, is_cut=False)
    assert long.file == ("changes.diff", text.encode() * 10)
    assert "@all" not in long.text
