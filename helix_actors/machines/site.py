"""What an errand finds on the machine where it runs: Helix's directories, and a jail."""

from pathlib import Path

from attrs import frozen

from helix_actors.home import Home
from helix_actors.terminal.folder import Folder
from helix_actors.terminal.jail import Jail
from protocols.workspace import Berth, Workspace


@frozen
class Site:
    home: Home
    jail: Jail

    def directory_of(self, workspace: Workspace) -> Path:
        return self.home.workspaces / workspace.key

    def store_of(self, workspace: Workspace) -> Path:
        """Helix's own bare clone of the repository. No seat can write there."""
        return self.directory_of(workspace) / "repository.git"

    def folder(self, berth: Berth) -> Folder:
        if (workspace := berth.workspace) is None:
            return Folder(self.home.conversations / berth.folder)
        path = self.directory_of(workspace) / "conversations" / berth.folder
        if workspace.repository:
            return Folder(path, borrowed=[self.store_of(workspace) / "objects"])
        return Folder(path, Path(workspace.directory or self.directory_of(workspace) / "files"))
