"""A model's tool calls, put into words for people."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import PurePath

from protocols.requests import Permission, Question
from protocols.text import plain
from protocols.tools import SERVER
from protocols.transcript import Record

_LINE = 100
_OBJECTS = ("command", "cmd", "file_path", "notebook_path", "pattern", "url", "query", "path")
_HELIX_PREFIX = re.compile(f"^mcp_+{SERVER}_+")


def in_brief(name: object, arguments: object) -> str:
    """The tool and what it is used on, in one short line."""
    given = arguments if isinstance(arguments, dict) else {}
    target = next((given[key] for key in _OBJECTS if isinstance(given.get(key), str)), "")
    tool = _HELIX_PREFIX.sub("", str(name))
    line = " ".join(plain(f"{tool}: {target[: 10 * _LINE]}" if target else tool).split())
    return line if len(line) <= _LINE else line[: _LINE - 1] + "…"


def command(text: str, directory: object, rest: Mapping[object, object]) -> Permission:
    detail = f"# in {_named(directory)}\n{_listed(rest)}{text}"
    return Permission("command", detail, detail)


def write(path: PurePath, content: str, rest: Mapping[object, object]) -> Permission:
    detail = f"# write {_named(path)}\n{_listed(rest)}{content}"
    return Permission("edit", str(path), detail)


def replace(path: PurePath, old: str, new: str, rest: Mapping[object, object]) -> Permission:
    # Every line of both, since a shorter diff would not say which text is looked for.
    lines = [*(f"-{line}" for line in old.split("\n")), *(f"+{line}" for line in new.split("\n"))]
    detail = f"# edit {_named(path)}\n{_listed(rest)}" + "\n".join(lines)
    return Permission("edit", str(path), detail)


def patch(paths: Iterable[PurePath], text: str, directory: object) -> Permission:
    subject = "\n".join(sorted(set(map(str, paths))))
    return Permission("edit", subject, f"# in {_named(directory)}\n{text}")


def web(action: str, subject: str, rest: Mapping[object, object]) -> Permission:
    return Permission("web", subject, f"# {action}\n{_listed(rest)}{subject}")


def other(hook: Record) -> Permission:
    """A call of no known shape, shown as it is."""
    arguments = json.dumps(hook.get("tool_input"), indent=2, ensure_ascii=False)
    detail = f"# {_named(hook.get('tool_name'))} in {_named(hook.get('cwd'))}\n{arguments}"
    return Permission("other", detail, detail)


def question(questions: list[object]) -> Question:
    return Question("\n\n".join(map(_with_options, questions)))


def without(arguments: Mapping[object, object], *remarks: str) -> dict[object, object]:
    """Leave out the model's own account of a call, which changes nothing and could mislead."""
    return {name: value for name, value in arguments.items() if name not in remarks}


def _named(path: object) -> str:
    """A name that cannot pass for further lines."""
    return str(path) if str(path).isprintable() else json.dumps(str(path))


def _listed(arguments: Mapping[object, object]) -> str:
    return "".join(
        f"# {_named(name)}: {json.dumps(value, ensure_ascii=False)}\n"
        for name, value in sorted(arguments.items(), key=str)
        if value is not False
    )


def _with_options(asked: object) -> str:
    match asked:
        case {"question": str(text), **rest} | {"title": str(text), **rest}:
            options = rest.get("options")
            lines = [text, *map(_option, options if isinstance(options, list) else [])]
            return "\n".join([*lines, "(Choose any number.)"] if rest.get("multiSelect") else lines)
    return str(asked)


def _option(option: object) -> str:
    match option:
        case {"label": label, "description": meaning} if meaning and meaning != label:
            return f"- {label}: {meaning}"
        case {"label": label}:
            return f"- {label}"
    return f"- {option}"
