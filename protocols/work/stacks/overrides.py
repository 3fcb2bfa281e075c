"""`.helix.toml`, in which a project names its own commands."""

import difflib
from typing import Any

from attrs import evolve

from protocols.work.reports import Stack
from protocols.work.stacks.tree import Tree, Unreadable, texts_in

FILE = ".helix.toml"

_COMMANDS = ("install", "build", "test", "run", "bench")
_KEYS = (*_COMMANDS, "locks")
_LONGEST_COMMAND = 4000


def applied(tree: Tree, stack: Stack) -> Stack:
    if FILE not in tree:
        return stack
    settings = tree.table(FILE)
    for key, value in settings.items():
        _check(key, value)
    lines: dict[str, Any] = {
        key: settings[key].strip() or None for key in _COMMANDS if key in settings
    }
    stack = evolve(stack, names=[*stack.names, FILE], **lines)
    if "install" in settings:  # there is no telling what it reads
        stack = evolve(stack, locks=(), setup=None)
    if "locks" in settings:
        if missing := [path for path in settings["locks"] if not tree.present([path])]:
            raise Unreadable(f"{FILE}: `locks` names {missing[0]!r}, which is not committed")
        stack = evolve(stack, locks=[*stack.locks, *tree.present(settings["locks"])])
    return stack


def _check(key: str, value: object) -> None:
    if key not in _KEYS:
        near = difflib.get_close_matches(key.lower(), _KEYS, n=1)
        cure = (
            f"did you mean `{near[0]}`?" if near else f"use {', '.join(_KEYS)}, with no [heading]"
        )
        raise Unreadable(f"{FILE}: there is no key {key[:40]!r}; {cure}")
    if key == "locks":
        if value != texts_in(value):
            raise Unreadable(f'{FILE}: `locks` must be a list of paths, such as ["deps.lock"]')
    elif not isinstance(value, str) or "\0" in value:
        raise Unreadable(f'{FILE}: `{key}` must be a command in quotes, or "" for none')
    elif len(value) > _LONGEST_COMMAND:
        raise Unreadable(f"{FILE}: `{key}` is over {_LONGEST_COMMAND} characters; call a script")
