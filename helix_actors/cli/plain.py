"""The commands that editors and scripts ask often. Loading typer takes longer than their answers.

Help and mistakes are left to typer.
"""

from getopt import GetoptError, gnu_getopt

from helix_actors.cli import render, why
from helix_actors.cli.call import Call


def status(*, as_json: bool) -> Call:
    return Call("status", {}, render.status, as_json)


def plainly_asked(words: list[str]) -> Call | None:
    match words:
        case ["status"] | ["status", "--json"]:
            return status(as_json="--json" in words)
        case ["why", *rest]:
            return _why(rest)
    return None


def _why(words: list[str]) -> Call | None:
    try:
        pairs, (place,) = gnu_getopt(words, "", ["project=", "order=", "json"])
        options = dict(pairs)
        order = int(options["--order"]) if "--order" in options else None
    except (GetoptError, ValueError):
        return None
    return why.question(place, options.get("--project"), order, as_json="--json" in options)
