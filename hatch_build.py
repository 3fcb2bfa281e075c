"""Builds the web page into every wheel and sdist."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PAGE = "helix_actors/web/static"


class WebPage(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # that serves the checkout's own page, which make builds
            return
        root = Path(self.root)
        if (root / "PKG-INFO").exists():  # an sdist, whose page is built
            page = root / PAGE
        else:
            self._scratch = tempfile.TemporaryDirectory()  # a daemon may be serving the checkout's
            page = Path(self._scratch.name)
            _build(root / "webapp", page)
        build_data["force_include"][str(page)] = PAGE


def _build(webapp: Path, page: Path) -> None:
    if not shutil.which("npm"):
        raise SystemExit("Helix's web page needs npm: install Node 24 or later.")
    installed, locked = webapp / "node_modules/.package-lock.json", webapp / "package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < locked.stat().st_mtime:
        subprocess.check_call(["npm", "ci", "--ignore-scripts", "--no-audit"], cwd=webapp)
    subprocess.check_call(["npm", "run", "build", "--", "--outDir", page], cwd=webapp)
