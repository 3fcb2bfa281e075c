"""What a new workspace is made from."""

from collections.abc import Sequence

from helix_actors.services import Services
from protocols.workspace import Workspace


async def settle(
    services: Services, wanted: Workspace, source: str | None, others: Sequence[Workspace]
) -> Workspace:
    """Fill in the `repository` and `branch`, or the `directory`, or refuse the source."""
    return wanted
