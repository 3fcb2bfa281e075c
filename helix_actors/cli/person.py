"""`helix person`: its commands."""

from typing import Annotated

from typer import Argument

from helix_actors.cli import render
from helix_actors.cli.common import (
    Json,
    ask,
    group,
)

app = group("Let people in to the web page, and out.")

Person = Annotated[str, Argument(help="The person's username.")]


@app.command("invite")
def person_invite(name: Person, as_json: Json = False) -> None:
    """Print a link that logs this person in, once, within a week."""
    ask("person.invite", render.link, as_json, name=name)


@app.command("list")
def person_list(as_json: Json = False) -> None:
    """List the people who have been invited."""
    ask("person.list", render.people, as_json)


@app.command("remove")
def person_remove(name: Person, as_json: Json = False) -> None:
    """End the person's logins and invitations. What they wrote stays."""
    ask("person.remove", render.removed, as_json, name=name)
