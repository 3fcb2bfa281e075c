"""Every profile, with what is wrong with it."""

from typing import Any

from helix_actors.config import Config
from helix_actors.errors import HelixError
from helix_actors.home import Home
from helix_actors.profiles.profile import Profile
from helix_actors.profiles.shelf import SHIPPED, Loaded, Shelf


def listing(home: Home, config: Config) -> list[dict[str, Any]]:
    shelf, found = Shelf(home), []
    for name in shelf.profile_names():
        try:
            found.append(summary(shelf.load(name, config.mcp_servers)))
        except HelixError as error:
            unknown = {**_settings(Profile(name=name)), "file": None, "shipped": False}
            found.append({**unknown, "problem": str(error)})
    return found


def summary(loaded: Loaded) -> dict[str, Any]:
    where = {"file": str(loaded.path), "shipped": loaded.path.is_relative_to(SHIPPED)}
    return {**_settings(loaded.profile), **where, "problem": None}


def _settings(profile: Profile) -> dict[str, Any]:
    return profile.model_dump(mode="json", exclude={"system_prompt"})
