"""What a new workspace is made from."""

from collections.abc import Sequence

from helix_actors.errors import HelixError
from helix_actors.services import Services
from helix_actors.workspaces.survey import survey
from protocols.workspace import Workspace


async def settle(
    services: Services, wanted: Workspace, source: str | None, others: Sequence[Workspace]
) -> Workspace:
    """Fill in the `repository` and `branch`, or the `directory`, or refuse the source."""
    source = source and source.strip()
    if not f"{source}{wanted.branch}".isprintable():
        raise HelixError("the source or its branch has a control character; type it again")
    neighbours = [each for each in others if each.host == wanted.host]
    return await services.machine(wanted).run(survey, wanted, source, neighbours)
