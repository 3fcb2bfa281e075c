"""Listing and checking agent profiles."""

from typing import Any

from helix_actors.control.actions.group import ActionGroup, Word
from helix_actors.errors import HelixError
from helix_actors.profiles import personas
from helix_actors.profiles.listing import listing, summary
from helix_actors.profiles.shelf import Shelf
from helix_actors.store import workspaces


class Profiles(ActionGroup):
    prefix = "profile."

    async def list(self) -> dict[str, Any]:
        home, config = self._services.home, self._services.config
        return {
            "profiles": listing(home, config),
            "mcp_servers": sorted(config.mcp_servers),
            "skills": Shelf(home).skill_names(),
        }

    async def show(self, name: Word) -> dict[str, Any]:
        loaded = Shelf(self._services.home).load(name, self._services.config.mcp_servers)
        return {**summary(loaded), "instructions": loaded.instructions}

    async def check(self) -> dict[str, int]:
        """Every profile, and every project's choice of profiles and servers."""
        profiles = listing(self._services.home, self._services.config)
        problems = [each["problem"] for each in profiles if each["problem"]]
        projects = await self._db.run(workspaces.every)
        for workspace in projects:
            for fault in dict.fromkeys(personas.faults(self._services, workspace).values()):
                if fault not in problems:
                    problems.append(f"in the project `{workspace.name}`: {fault}")
        if problems:
            raise HelixError("\n".join(problems))
        return {"profiles": len(profiles), "projects": len(projects)}
