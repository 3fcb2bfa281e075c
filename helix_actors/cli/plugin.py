"""`helix plugin`: its commands."""

from pathlib import Path
from typing import Annotated

from typer import Option

from helix_actors.cli.common import (
    AdminTokenFile,
    group,
)
from helix_actors.home import Home
from helix_actors.plugin import BUNDLE_FILE

app = group("Put the plugin into Mattermost.")


@app.command("install")
def install_plugin(admin_token_file: AdminTokenFile = None) -> None:
    """Upload and enable it, in place of any earlier version."""
    from helix_actors.cli.plugin_install import install

    install(Home.find(), admin_token_file)


@app.command("save")
def save_plugin(
    output: Annotated[Path, Option("--output", "-o", help="The file.")] = Path(BUNDLE_FILE),
) -> None:
    """Write its bundle, to upload by hand."""
    from helix_actors.cli.plugin_install import save

    save(Home.find(), output)
