"""The intent ledger: why a line is there."""

from typing import Annotated

from pydantic import BaseModel, Field

from helix_actors.control.actions.group import ActionGroup, Id, Word, in_chat, project_named
from helix_actors.control.actions.work import order_or_here, visible_rooms
from helix_actors.errors import HelixError
from helix_actors.store import work, workspaces
from helix_actors.work.inquiry import Described, Inquiry
from protocols.work.ledger import place_in
from protocols.work.likeness import Excerpt
from protocols.work.patches import Lines
from protocols.work.places import identity
from protocols.work.state import Order
from protocols.workspace import Workspace


class Clone(BaseModel):
    """The asker's own copy, whose lines may be numbered differently."""

    sources: list[str]
    place: Word
    first: int
    lines: list[str]

    def is_of(self, workspace: Workspace) -> bool:
        return identity(workspace.repository or "") in self.sources


class Ledger(ActionGroup):
    async def why(
        self,
        place: Annotated[Word, Field(max_length=5000)],
        project: Word | None = None,
        order: Id | None = None,
        clone: Clone | None = None,
    ) -> Described:
        workspace, chosen = await self._scope(project, order, clone)
        clone = clone if clone and clone.is_of(workspace) else None
        path, number = place_in(clone.place if clone else place)
        line: int | Excerpt = number
        if clone and clone.lines and not chosen:
            if number not in (own := Lines(clone.first, clone.lines)):
                raise HelixError(f"your `{path}` ends at line {own.first + len(own.texts) - 1}")
            line = Excerpt(own, number)
        self._services.all_credentials()
        inquiry = Inquiry(self._services, workspace, await visible_rooms(self._services))
        branch, tip = (chosen.branch, chosen.tip) if chosen else (workspace.branch, None)
        if isinstance(found := await inquiry.trace(tip, path, line), str):
            raise HelixError(f"on `{branch}` of {workspace.name}, {found}{_cure(workspace, line)}")
        return {"project": workspace.name, "branch": branch} | await inquiry.explain(found)

    async def _scope(
        self, project: str | None, number: int | None, clone: Clone | None
    ) -> tuple[Workspace, Order | None]:
        """The project, and the order whose branch is meant. A merged one's channel means main."""
        here, is_named = None, number is not None
        if asker := in_chat.get():
            here = await self._db.run(workspaces.of_channel, asker.channel_id)
            if here is None or (project or here.name).lower() != here.name:
                raise HelixError("a room is shown only its own project's code; ask in one of that")
            number = number if is_named else await self._db.run(work.of_channel, asker.channel_id)
        if number is None:
            return _with_git(here or await self._project(project, clone)), None
        workspace = (await order_or_here(self._services, number)).workspace
        if (wanted := here.name if here else project) and wanted.lower() != workspace.name:
            raise HelixError(f"order {number} is not one of `{wanted}`'s")
        order = await self._db.run(work.load, number)
        if is_named and not order.tip:
            raise HelixError(f"order {number} has not begun, so it has no branch yet")
        return workspace, order if is_named or (order.tip and not order.merged) else None

    async def _project(self, name: str | None, clone: Clone | None) -> Workspace:
        if name:
            return await project_named(self._services, name)
        every = [each for each in await self._db.run(workspaces.every) if each.repository]
        if not every:
            raise HelixError("no project is made from a git repository; see `helix workspace`")
        found = [each for each in every if not clone or clone.is_of(each)]
        if len(found) == 1:
            return found[0]
        names = ", ".join(each.name for each in found or every)
        reason = "" if found else "this clone is of no project's repository; "
        raise HelixError(f"{reason}give `--project` and one of: {names}")


def _with_git(workspace: Workspace) -> Workspace:
    if not workspace.repository:
        raise HelixError(f"`{workspace.name}` is not made from a git repository, so has no ledger")
    return workspace


def _cure(workspace: Workspace, line: int | Excerpt) -> str:
    if isinstance(line, int):
        return "; `--order` reads unmerged work"
    return (
        f"; if it is new, push it and run `helix workspace fetch {workspace.name}`, "
        "or give `--order` for unmerged work"
    )
