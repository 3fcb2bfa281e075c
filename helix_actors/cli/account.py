"""`helix account`: its commands."""

from typing import Annotated

from typer import Argument, Option

from helix_actors.cli.common import (
    group,
)
from helix_actors.home import Home

app = group("Look after a vendor account.")


@app.command("login")
def account_login(
    name: Annotated[str, Argument(help="The account.")],
    host: Annotated[str | None, Option(help="On a remote workspace's host, instead.")] = None,
) -> None:
    """Run the vendor's own login, and keep the result in the account's directory."""
    from helix_actors.cli.login import log_in

    log_in(Home.find(), name, host)
