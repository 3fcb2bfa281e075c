"""What a repository is made of, and so how to install, build, test and run it."""

from collections.abc import Collection, Iterable

from protocols.text import storable
from protocols.work.reports import Stack
from protocols.work.stacks import node, others, overrides, python
from protocols.work.stacks.tree import Tree

_READ = (overrides.FILE, "package.json", "app.py", "server.py", "main.py", *others.MAKEFILES)
_LANGUAGES = (python.detect, node.detect, others.go, others.rust)
_MOST_OF_A_KIND = 20


def to_read(paths: Collection[str]) -> list[str]:
    """The files whose contents `stack_of` needs."""
    tree = Tree(paths, {})
    samples = (tree.matching(kind)[:_MOST_OF_A_KIND] for kind in (python.READS, python.TEST_FILES))
    return [*(path for path in _READ if path in tree), *(path for some in samples for path in some)]


def stack_of(tree: Tree) -> Stack:
    """Every language is installed, built and tested. A Makefile fills in what they leave open."""
    languages = [stack for detect in _LANGUAGES if (stack := detect(tree))]
    make = others.make(tree) or Stack()
    found = [*languages, make]
    if not any(stack.run or stack.build for stack in found):
        found.append(others.site(tree) or Stack())
    whole = Stack(
        names=[name for stack in found for name in stack.names],
        install=_all(stack.install for stack in languages),
        locks=[storable(path) for stack in languages for path in stack.locks],
        setup=_all(stack.setup for stack in languages),
        build=_all(stack.build for stack in languages) or make.build,
        test=_all(stack.test for stack in languages) or make.test,
        run=next((stack.run for stack in found if stack.run), None),
        bench=next((stack.bench for stack in found if stack.bench), None),
        scripts={line: storable(text) for stack in found for line, text in stack.scripts.items()},
    )
    return overrides.applied(tree, whole)


def _all(lines: Iterable[str | None]) -> str | None:
    return storable(" && ".join(filter(None, lines))) or None
