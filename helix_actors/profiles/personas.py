"""Finding out how a seat is to work in a conversation."""

from collections.abc import Sequence

from helix_actors.config import Config
from helix_actors.errors import HelixError
from helix_actors.profiles.profile import Profile
from helix_actors.profiles.shelf import Shelf, no_such_server
from helix_actors.services import Services
from protocols.persona import Persona
from protocols.vendor import Tools
from protocols.workspace import Workspace

_NO_PROFILE = Profile(name="")


def persona_of(services: Services, seat: str, workspace: Workspace | None, account: str) -> Persona:
    """Asked before every turn. A different answer restarts the engine; an error tells the room."""
    config = services.config
    profile, instructions = _NO_PROFILE, ""
    if workspace and (name := workspace.profiles.get(seat)):
        loaded = Shelf(services.home).load(name, config.mcp_servers)
        profile, instructions = loaded.profile, loaded.instructions
    tools = profile.tools or config.seats[seat].tools
    can_call = tools is not Tools.NONE and not config.accounts[account].is_cpu
    servers = _servers(config, workspace, profile) if workspace and can_call else ()
    return Persona(
        model=_model(config, seat, account, profile) or config.model_of(seat, account),
        tools=tools,
        instructions=instructions,
        thinking=profile.thinking_enabled,
        mcp_servers=[services.credentials.mcp_server(n, config.mcp_servers[n]) for n in servers],
    )


def faults(services: Services, workspace: Workspace) -> dict[tuple[str, ...], str]:
    """What is wrong with each of its choices: an MCP server, or a seat and its profile."""
    config = services.config
    found: dict[tuple[str, ...], str] = {
        (name,): no_such_server(name, config.mcp_servers)
        for name in workspace.mcp_servers
        if name not in config.mcp_servers
    }
    for seat, name in workspace.profiles.items():
        try:
            profile = Shelf(services.home).load(name, config.mcp_servers).profile
            if profile.mcp_servers:
                _servers(config, workspace, profile)
        except HelixError as error:
            found[seat, name] = str(error)
    return found


def _servers(config: Config, workspace: Workspace, profile: Profile) -> Sequence[str]:
    names = workspace.mcp_servers if profile.mcp_servers is None else profile.mcp_servers
    for name in names:
        if name not in config.mcp_servers:
            raise HelixError(no_such_server(name, config.mcp_servers))
        if name not in workspace.mcp_servers:
            raise HelixError(
                f"the profile `{profile.name}` needs the MCP server `{name}`, which the project "
                f"`{workspace.name}` lacks; grant it to the project, or take it out of the profile"
            )
    return names


def _model(config: Config, seat: str, account: str, profile: Profile) -> str | None:
    """A name means nothing to another provider, to another local server, or on the CPU."""
    serving, is_usual = config.accounts[account], config.is_like_usual(seat, account)
    if serving.is_cpu:
        return None
    if not isinstance(profile.model, dict):
        return profile.model if is_usual else None
    usual = config.accounts[config.seats[seat].account[0]]
    is_other_server = serving.provider == usual.provider and not is_usual
    return None if is_other_server else profile.model.get(serving.provider)
