"""Actors and supervision trees in one process: thespian's actors, pumped by trio.

    class Counter(Actor):
        def receive(self, message): ...

    root = Child("root", lambda: Supervisor(Policy(), [Child("counter", Counter)]))
    async with open_tree(root) as tree:
        tree.ref("counter").tell(Increment())

Start with `actor` for what an actor may do and `policy` for when it is restarted.
"""

from supervisors.actor import Actor
from supervisors.cell import Ref
from supervisors.lifecycle import ChildExited, Exit, Node, Observer, Reason, State
from supervisors.policy import Backoff, Intensity, Policy, Restart, Strategy
from supervisors.request import ActorGone, Request
from supervisors.supervisor import Child, Supervisor, TooManyRestarts
from supervisors.tree import Tree, open_tree

__all__ = [
    "Actor",
    "ActorGone",
    "Backoff",
    "Child",
    "ChildExited",
    "Exit",
    "Intensity",
    "Node",
    "Observer",
    "Policy",
    "Reason",
    "Ref",
    "Request",
    "Restart",
    "State",
    "Strategy",
    "Supervisor",
    "TooManyRestarts",
    "Tree",
    "open_tree",
]
