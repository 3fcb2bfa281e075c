"""`helix why`, and its answer as text."""

from collections.abc import Iterator
from textwrap import indent

from helix_actors.cli import clone
from helix_actors.cli.call import Call
from helix_actors.cli.render import Report

_SHOWN = 4
"""Lines of a hunk on each side of the one that is asked about."""
_LONGEST_TEXT = 600


def question(
    place: str, project: str | None, order: int | None, *, as_json: bool, in_chat: bool = False
) -> Call:
    own = None if in_chat else clone.describe(place)
    arguments = {"place": place, "project": project, "order": order, "clone": own}
    return Call("why", arguments, _history, as_json)


def _history(found: Report) -> str:
    heading = f"{found['path']}:{found['line']} on {found['branch']} of {found['project']}"
    edits = ["\n".join(_edit(each, found["path"])) for each in found["edits"]]
    if found["cut"]:
        edits.append("Its earlier edits are left out.")
    elif all(each["by"] == "person" for each in found["edits"]):
        edits.insert(0, "This line came from no work order.")
    return "\n\n".join([f"{heading}\n    {found['text'].strip()}".rstrip(), *edits])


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
            step = f"step {edit['step']} of " * bool(edit["step"])
            return f"Put back when {edit['undone_by']} undid {step}order {edit['order']}"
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
