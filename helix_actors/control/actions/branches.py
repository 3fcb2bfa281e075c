"""A repository's branches: seeing, merging and pushing them."""

from collections.abc import Sequence
from typing import Any

import trio

from helix_actors.control.actions.group import (
    ActionGroup,
    Word,
    acting,
    in_chat,
    is_called,
    project_named,
)
from helix_actors.errors import HelixError
from helix_actors.machines.machine import Machine
from helix_actors.store import nodes, workspaces
from helix_actors.store.worktrees import Listed, of_workspace
from helix_actors.workspaces import merging, worktrees
from protocols.git import Changes, conflict_in
from protocols.workspace import Workspace

Described = dict[str, Any]

_AT_ONCE = 4


class Branches(ActionGroup):
    prefix = "workspace."

    async def branches(self, name: Word | None = None) -> Sequence[Described]:
        """One that cannot be read has a `problem`, and no figures."""
        workspace = await self._project(name)
        listed = await self._visible(workspace)
        found = {each.worktree.branch: _describe(each) for each in listed}
        limiter = trio.CapacityLimiter(_AT_ONCE)

        async def measure(each: Listed) -> None:
            try:
                async with limiter:
                    changes = await self._at(workspace).run(worktrees.changes, each.worktree, False)
                found[each.worktree.branch] = _describe(each, changes)
            except HelixError as error:
                found[each.worktree.branch]["problem"] = self._services.fit_to_show(str(error))

        async with trio.open_nursery() as nursery:
            for each in listed:
                nursery.start_soon(measure, each)
        return [*found.values()]

    async def diff(
        self,
        name: Word | None = None,
        branch: Word | None = None,
        room: Word | None = None,
        seat: Word | None = None,
    ) -> Described:
        """In a room, it is by default that of the seat that was addressed, there."""
        if (asker := in_chat.get()) and not branch:
            room, seat = room or asker.channel_id, seat or asker.seat
        workspace = await self._project(name)
        chosen = await self._choose(workspace, branch, room, seat)
        changes = await self._at(workspace).run(worktrees.changes, chosen.worktree, True)
        patch = self._services.fit_to_show(changes.patch)
        return {**_describe(chosen, changes), "patch": patch, "cut": changes.is_cut}

    async def merge(
        self, name: Word | None = None, branch: Word | None = None, commit: Word | None = None
    ) -> Described:
        if not branch:
            raise HelixError("name the branch to merge; `helix workspace branches` lists them")
        workspace = await self._live_project(name)
        worktree = (await self._choose(workspace, branch)).worktree
        merged = await self._at(workspace).run(merging.merge, worktree, commit)
        await self._show_main(workspace)
        if merged.conflicts:
            raise HelixError(
                f"`{worktree.branch}` and `{workspace.branch}` {conflict_in(merged.conflicts)}; "
                f"ask {worktree.author} to commit, run `git merge {workspace.branch}` and resolve "
                "it, then merge again"
            )
        if merged.changed:
            self._note("merged", workspace, worktree.branch, merged.commit)
        done = {"branch": worktree.branch, "into": workspace.branch}
        return {**done, "commit": merged.commit, "changed": merged.changed}

    async def push(self, name: Word | None = None, branch: Word | None = None) -> Described:
        workspace = await self._live_project(name)
        if branch in (None, workspace.branch):
            pushed = workspace.branch
            commit = await self._at(workspace).run(merging.push_main, workspace)
        else:
            worktree = (await self._choose(workspace, branch)).worktree
            pushed = worktree.branch
            commit = await self._at(workspace).run(merging.push_branch, worktree)
        self._note("pushed", workspace, pushed, commit)
        return {"branch": pushed, "commit": commit}

    async def fetch(self, name: Word | None = None) -> Described:
        workspace = await self._live_project(name)
        merged, main = await self._at(workspace).run(merging.fetch, workspace), workspace.branch
        await self._show_main(workspace)
        if merged.conflicts:
            raise HelixError(
                f"the source's `{main}` and Helix's {conflict_in(merged.conflicts)}; ask a seat to "
                f"run `git merge {main}` and `git merge origin/{main}`, then merge its branch"
            )
        if merged.changed:
            self._note("fetched", workspace, main, merged.commit)
        return {"branch": main, "commit": merged.commit, "changed": merged.changed}

    async def _live_project(self, name: str | None) -> Workspace:
        workspace = await self._project(name)
        (await self._db.run(nodes.read)).live(workspace.name)  # which refuses an archived one
        return workspace

    async def _project(self, name: str | None) -> Workspace:
        if name:
            found: Workspace | None = await project_named(self._services, name)
        elif asker := in_chat.get():
            found = await self._db.run(workspaces.of_channel, asker.channel_id)
        else:
            raise HelixError("name the project; `helix workspace list` shows them")
        if found is None:
            raise HelixError("this room is in no project, so its seats have no branches")
        if not found.repository:
            raise HelixError(
                f"`{found.name}` is not made from a git repository, so has no branches"
            )
        return found

    async def _visible(self, workspace: Workspace) -> Sequence[Listed]:
        """A room sees its own. One of the project's sees those of its public rooms too."""
        every = await self._db.run(of_workspace, workspace)
        if (asker := in_chat.get()) is None:
            return every
        rooms = {here := asker.channel_id}
        if (own := await self._db.run(workspaces.of_channel, here)) and own.id == workspace.id:
            rooms.update(await self._services.chats.of(here).open_channels(asker.seat, here))
        return [each for each in every if each.channel_id in rooms]

    async def _choose(
        self,
        workspace: Workspace,
        branch: str | None,
        room: str | None = None,
        seat: str | None = None,
    ) -> Listed:
        found = [
            each
            for each in await self._visible(workspace)
            if (not branch or each.worktree.branch in (branch, f"helix/{branch}"))
            and (not room or is_called(room, each.channel_id, each.room))
            and (not seat or each.worktree.author == seat.lstrip("@").lower())
        ]
        match [each for each in found if not each.in_council] or found:
            case [one]:
                return one
            case []:
                raise HelixError(
                    "there is no such branch; a seat has one from its first turn in a room, and "
                    f"`helix workspace branches {workspace.name}` lists them"
                )
        raise HelixError(f"name a branch: {', '.join(each.worktree.branch for each in found)}")

    def _at(self, workspace: Workspace) -> Machine:
        return self._services.machine(workspace)

    def _note(self, what: str, workspace: Workspace, branch: str | None, commit: str) -> None:
        self._record(f"workspace.{what}", workspace.name, f"{branch} at {commit} by {acting.get()}")


def _describe(listed: Listed, changes: Changes | None = None) -> Described:
    figures = {key: getattr(changes, key, None) for key in ("commit", "ahead", "files", "summary")}
    who = {"branch": listed.worktree.branch, "seat": listed.worktree.author, "room": listed.room}
    return {**who, **figures, "problem": None}
