"""`helix why` and `helix order undo`, and their answers as text."""

from collections.abc import Iterator
from textwrap import indent
from typing import Annotated

from typer import Argument, Context, Option

from helix_actors.cli.common import IN_CHAT, Call, Json
from helix_actors.cli.order import Number, Project
from helix_actors.cli.render import Report

_SHOWN = 4
"""Lines of a hunk on each side of the one that is asked about."""
_LONGEST_TEXT = 600


def why(
    context: Context,
    place: Annotated[str, Argument(metavar="FILE:LINE", help="Such as src/cart.py:12.")],
    project: Project = None,
    order: Annotated[int | None, Option(help="Read this order's branch, not the main one.")] = None,
    as_json: Json = False,
) -> Call:
    """Say which request, step, seat and turn a line comes from."""
    arguments: Report = {"place": place, "project": project, "order": order}
    if context.obj != IN_CHAT:
        from helix_actors.cli import clone

        arguments["clone"] = clone.describe(place)
    return Call("ledger.why", arguments, _history, as_json)


def undo(
    number: Number = None,
    step: Annotated[int | None, Option(min=1, help="Only this step.")] = None,
    as_json: Json = False,
) -> Call:
    """Reverse it, or a step, with a new commit. A conflict changes nothing."""
    return Call("ledger.undo", {"order": number, "step": step}, _undone, as_json)


def _history(found: Report) -> str:
    heading = f"{found['path']}:{found['line']} on {found['branch']} of {found['project']}"
    edits = ["\n".join(_edit(each, found["path"])) for each in found["edits"]]
    cut = ["Its earlier edits are left out."] * found["cut"]
    return "\n\n".join([f"{heading}\n    {found['text'].strip()}".rstrip(), *edits, *cut])


def _edit(edit: Report, path: str) -> Iterator[str]:
    yield f"{_who(edit)}, in {edit['commit'][:12]} on {edit['at'][:10]}"
    for label, text in _facts(edit):
        if text:
            text = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
            yield f"  {label:<9}{indent(text, ' ' * 11).lstrip()}"
    if edit["path"] != path:
        yield f"  {'file':<9}{edit['path']}"
    if edit["by"] != "copy":
        before, after = edit["before"], edit["after"]
        yield from _side("-", before, before["first"] + len(before["lines"]) // 2, None)
        yield from _side("+", after, edit["line"], edit["line"])


def _who(edit: Report) -> str:
    how = edit["how"].capitalize()
    match edit["by"]:
        case "order":
            return f"{how} by {edit['seat']} for order {edit['order']}"
        case "undo":
            return f"Put back when {edit['undone_by']} undid {_what(edit)}"
        case "copy":
            return f"Brought in from an order's branch by {edit['author']}"
        case "withheld":
            return f"{how} by an order whose channel this room may not see"
        case "claim":
            return f"{how} by {edit['author']}"
    return f"{how} by {edit['author']}, outside any work order"


def _facts(edit: Report) -> Iterator[tuple[str, str | None]]:
    if "order" not in edit:
        yield "message", edit["subject"]
        if claims := ", ".join(map(str, edit.get("claims", ()))):
            yield "claims", f"order {claims}, which Helix cannot confirm for this line"
        return
    yield "request", edit["request"]
    yield "from", edit["asked_by"] + f", after council {edit['council']}" * bool(edit["council"])
    yield f"step {edit['step']}", edit["step_text"]
    yield "turn", str(edit.get("turn", ""))
    yield "channel", edit["link"]


def _side(sign: str, side: Report, middle: int, marked: int | None) -> Iterator[str]:
    for number, text in enumerate(side["lines"], side["first"]):
        if abs(number - middle) <= _SHOWN:
            yield f"  {'>' if number == marked else ' '} {number:>5} {sign} {text}".rstrip()


def _what(found: Report) -> str:
    return f"step {found['step']} of " * bool(found["step"]) + f"order {found['order']}"


def _undone(done: Report) -> str:
    what, branch, commit = _what(done), done["branch"], (done["commit"] or "")[:12]
    if not commit:
        return f"Nothing of {what} is left on {branch}, so nothing was changed."
    if not done["changed"]:
        return f"{what.capitalize()} is undone already: by {done['by']}, with {commit}."
    rest = "It is not yet pushed" if done["on_main"] else "Resume the order to have it reviewed"
    return f"Undid {what}, with {commit} on {branch}. {rest}."
