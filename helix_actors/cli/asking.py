"""Questions on a terminal, for what a command's options left out."""

import sys
from pathlib import Path

import typer

from helix_actors.errors import HelixError
from helix_actors.home import read_secret


def can_ask() -> bool:
    return sys.stdin.isatty()


def ask(option: str, question: str, default: str | None = None, hide_input: bool = False) -> str:
    if not can_ask():
        raise HelixError(f"{option} is missing; give it, or run this on a terminal")
    answer = typer.prompt(question, default, hide_input=hide_input, show_default=bool(default))
    return str(answer).strip()


def admin_token(file: Path | None, optional: bool = False) -> str:
    if file:
        return read_secret(file.expanduser(), "the admin token file")
    question = f"A system admin's access token{' (Enter to do this later)' if optional else ''}"
    token = ask("--admin-token-file", question, "" if optional else None, hide_input=True)
    if not (token.isascii() and token.isprintable()):
        raise HelixError("that is not a token; paste the token alone")
    return token
