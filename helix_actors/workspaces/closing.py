"""Letting go of all that a workspace has running."""

from helix_actors.actors.messages import SEATS, Vacate
from helix_actors.services import Services
from protocols.workspace import Workspace
from supervisors import Ref


async def close(services: Services, root: Ref, workspace: Workspace) -> None:
    """A turn that is under way ends first. The next message opens it again."""
    services.lines.forgive(workspace)
    for seat in services.config.seats:
        (root / SEATS / seat).tell(Vacate(workspace.id))
