"""The plugin, as Mattermost takes it."""

import json
import tarfile
from importlib.metadata import version
from io import BytesIO
from pathlib import Path

from helix_actors.errors import HelixError

ID = "helix"
PATH = f"/plugins/{ID}"
"""Mattermost keeps it for the plugin's server, so a proxy can give it to the daemon."""
ONLY_FROM = "only Mattermost's own page"
"""In the refusal of any other caller, by which the doctor knows that it has reached Helix."""

_BUILT = Path(__file__).parents[1] / "web/static/plugin"
_MAIN = "main.js"


def pack(web_port: int) -> bytes:
    """It holds no secret: only the port at which a browser on Mattermost's host finds Helix."""
    if not (_BUILT / _MAIN).exists():
        raise HelixError("the plugin is not built; run `make run` in this checkout first")
    files = {
        f"webapp/{path.relative_to(_BUILT)}": path.read_bytes()
        for path in sorted(_BUILT.rglob("*"))
        if path.is_file()
    }
    main = f"webapp/{_MAIN}"
    files[main] = files[main].replace(b"__HELIX_PORT__", b"%d" % web_port)
    manifest = {
        "id": ID,
        "name": "Helix",
        "description": "The workspace tree, councils and work orders of your Helix seats.",
        "version": version("helix-actors"),
        "min_server_version": "5.37.0",
        "webapp": {"bundle_path": main},
    }
    files["plugin.json"] = json.dumps(manifest, indent=2).encode()
    with tarfile.open(fileobj=(packed := BytesIO()), mode="w:gz", compresslevel=6) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(f"{ID}/{name}")
            member.size = len(data)
            archive.addfile(member, BytesIO(data))
    return packed.getvalue()
