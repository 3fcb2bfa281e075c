"""Reading a command from the chat with the command line's own parser. Nothing is printed."""

from functools import cache
from typing import Any

from typer import TyperException
from typer.main import get_group

from helix_actors.cli.commands import app
from helix_actors.cli.common import IN_CHAT, Call
from helix_actors.cli.render import table
from helix_actors.errors import HelixError
from protocols.chores import GROUPS, words_of


def interpret(line: str) -> Call | str:
    """What to do, or else the help that was asked for."""
    try:
        name, *words = words_of(line)
    except ValueError:
        raise HelixError("a quotation mark is not closed, or a backslash ends the line") from None
    path, command = name, _commands()[name]
    if name in GROUPS:
        commands = command.commands
        if not words:
            return table((f"{name} {w}", commands[w].help) for w in GROUPS[name] if w in commands)
        word, *words = words
        path, command = f"{name} {word}", commands[word]
    if "--help" in words:
        return _help(command, path)
    try:
        with command.make_context(path, words, obj=IN_CHAT, help_option_names=[]) as context:
            call: Call = command.invoke(context)
    except TyperException as error:
        raise HelixError(f"{error.format_message()}\n\n{_help(command, path)}") from None
    return call


@cache
def _commands() -> Any:
    return get_group(app).commands


def _help(command: Any, path: str) -> str:
    context = command.make_context(path, [], resilient_parsing=True, help_option_names=[])
    rows = filter(None, (each.get_help_record(context) for each in command.get_params(context)))
    return f"{command.get_usage(context)}\n{command.help}\n\n{table(rows)}"
