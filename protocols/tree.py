"""The tree of systems, projects and work orders: what may stand where, and who sees what."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum

from attrs import evolve, frozen

from protocols.refusal import Refused

_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")
DEEPEST = 16


class Kind(StrEnum):
    SYSTEM = "system"
    PROJECT = "project"
    ORDER = "order"


@frozen
class Attached:
    id: str
    name: str


@frozen(kw_only=True)
class Node:
    id: int
    name: str
    kind: Kind
    parent: int | None = None
    archived: bool = False
    channels: Sequence[Attached] = ()
    order: int | None = None
    """The number of the work order that it was made for."""


class Tree:
    def __init__(self, nodes: Iterable[Node]) -> None:
        self._by_id = {node.id: node for node in nodes}
        self._children = defaultdict[int | None, list[Node]](list)
        for node in sorted(self._by_id.values(), key=lambda node: node.name):
            self._children[node.parent].append(node)

    def __iter__(self) -> Iterator[Node]:
        """Each node, and then what is in it. Siblings go by name."""
        return (node for top in self._children[None] for node in self.subtree(top))

    def subtree(self, node: Node) -> Iterator[Node]:
        yield node
        for child in self._children[node.id]:
            yield from self.subtree(child)

    def ancestors(self, node: Node) -> Iterator[Node]:
        """The nearest first."""
        while node.parent is not None:
            yield (node := self._by_id[node.parent])

    def named(self, typed: str) -> Node:
        names = {node.name: node for node in self._by_id.values()}
        if node := names.get(typed.lower()):
            return node
        raise Refused(f"there is nothing called `{typed}` in the tree; {hint(typed, names)}")

    def live(self, typed: str) -> Node:
        node = self.named(typed)
        if archived := [each for each in (node, *self.ancestors(node)) if each.archived]:
            cure = f"`helix workspace restore {archived[-1].name}` brings it back"
            raise Refused(f"`{node.name}` is archived; {cure}")
        return node

    def project_of(self, node: Node) -> Node | None:
        line = (node, *self.ancestors(node))
        return next((each for each in line if each.kind is Kind.PROJECT), None)

    def free_name(self, typed: str) -> str:
        if not _NAME.fullmatch(name := typed.lower()):
            raise Refused(
                "a name is up to 64 letters, digits and ._-, with a letter or digit first"
            )
        for node in self._by_id.values():
            if node.name == name:
                archived = "archived " * node.archived
                raise Refused(f"the {archived}{node.kind} `{name}` has that name; choose another")
        return name

    def with_place(self, node: Node, parent: str | None) -> Node:
        """A node, new or old, as it would be in that parent, or at the top."""
        above = self.live(parent) if parent else None
        if node.kind is Kind.ORDER:
            if above is None or above.kind is not Kind.PROJECT:
                raise Refused("a work order belongs in a project; name one as its parent")
            if node.parent not in (None, above.id):
                raise Refused("a work order stays in its project, where its files are")
        elif above and above.kind is not Kind.SYSTEM:
            raise Refused(
                f"`{above.name}` is no system, and a {node.kind} goes in a system or at the top"
            )
        line = [above, *self.ancestors(above)] if above else []
        if any(each.id == node.id for each in line):
            raise Refused(f"`{node.name}` cannot go inside itself")
        if len(line) + self._height(node) > DEEPEST:
            raise Refused(f"the tree may be {DEEPEST} levels deep at most")
        return evolve(node, parent=above.id if above else None)

    def _height(self, node: Node) -> int:
        return 1 + max(map(self._height, self._children[node.id]), default=0)


def visible(
    nodes: Iterable[Node],
    channel_ids: Iterable[str],
    node_ids: Iterable[int] = (),
    *,
    archived: bool = False,
) -> list[Node]:
    """The live nodes with one of these channels or ids, and those above. No other channel shows."""
    readable, also = frozenset(channel_ids), frozenset(node_ids)
    tree = Tree(
        evolve(node, channels=[each for each in node.channels if each.id in readable])
        for node in nodes
        if archived or not node.archived
    )
    owners = (node for node in tree if node.channels or node.id in also)
    shown = {each.id for node in owners for each in (node, *tree.ancestors(node))}
    return [node for node in tree if node.id in shown]


def hint(typed: str, names: Iterable[str]) -> str:
    """Never lists them all, since it may be read in a room."""
    close = difflib.get_close_matches(typed.lower(), list(names), n=1, cutoff=0.75)
    return f"did you mean `{close[0]}`?" if close else "see `helix workspace list`"
