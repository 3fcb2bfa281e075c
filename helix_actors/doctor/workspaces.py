"""The checks of the machines that projects are on."""

import uuid
from collections.abc import Iterator, Sequence
from functools import partial

import trio

from helix_actors.doctor.findings import Check
from helix_actors.errors import HelixError
from helix_actors.machines.line import Line
from helix_actors.machines.site import Site
from helix_actors.workspaces import git
from protocols.workspace import Workspace


def checks_of(workspaces: Sequence[Workspace]) -> Iterator[tuple[str, Check]]:
    with_git = {each.host for each in workspaces if each.repository}
    if None in with_git:
        yield "git", git.version
    for host in sorted({each.host for each in workspaces if each.host}):
        yield "host", partial(_host, host, host in with_git)


async def inspect(site: Site, host: str, needs_git: bool) -> str:
    if problem := site.jail.problem:
        raise HelixError(f"on `{host}`, seats are unconfined and talk-only, because {problem}")
    try:
        found = ["this Helix", "bubblewrap", *([await git.version()] if needs_git else [])]
    except HelixError as error:
        raise HelixError(f"on `{host}`, {error}") from None
    return f"`{host}` has {', '.join(found)}"


async def _host(host: str, needs_git: bool) -> str:
    # With a workspace's own key, the connection would end the daemon's.
    line = Line(host, str(uuid.UUID(int=0)), tools_port=0)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(line.serve)
        found = await line.run(inspect, host, needs_git)
        nursery.cancel_scope.cancel()
    return found
