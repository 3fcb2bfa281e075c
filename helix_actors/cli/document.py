"""`helix document`: its commands."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from helix_actors.cli import render
from helix_actors.cli.common import (
    Json,
    ask,
    group,
)
from helix_actors.home import Home

app = group("List, fetch, compare and remove the rooms' documents.")

Document = Annotated[str, Argument(help="The document's name.")]
InRoom = Annotated[str | None, Option(help="Only in this room, by its name or id.")]


@app.command("list")
def document_list(room: InRoom = None, as_json: Json = False) -> None:
    """List each document's newest version."""
    ask("document.list", render.documents, as_json, room=room)


@app.command("versions")
def document_versions(name: Document, room: InRoom = None, as_json: Json = False) -> None:
    """List a document's versions."""
    ask("document.versions", render.documents, as_json, name=name, room=room)


@app.command("get")
def document_get(
    name: Document,
    version: Annotated[int | None, Argument(min=1, help="By default, the newest.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A new file, or -. By default, its own name.")
    ] = None,
    room: InRoom = None,
    as_json: Json = False,
) -> None:
    """Save a version, byte for byte."""
    from helix_actors.cli.fetch import fetch

    if "path" in (saved := fetch(Home.find(), name, version, room, output)):
        print(json.dumps(saved, indent=2) if as_json else render.safe(render.fetched(saved)))


@app.command("diff")
def document_diff(
    name: Document,
    old: Annotated[int | None, Argument(min=1, help="By default, the one before NEW.")] = None,
    new: Annotated[int | None, Argument(min=1, help="By default, the newest.")] = None,
    room: InRoom = None,
    as_json: Json = False,
) -> None:
    """Show what changed between two versions of a text."""
    ask("document.diff", render.difference, as_json, name=name, old=old, new=new, room=room)


@app.command("remove")
def document_remove(
    name: Document,
    version: Annotated[int | None, Argument(min=1, help="By default, all of them.")] = None,
    room: InRoom = None,
    as_json: Json = False,
) -> None:
    """Erase a document from the library. The posts that carry it stay in the chat."""
    ask("document.remove", render.withdrawn, as_json, name=name, version=version, room=room)
