"""How a seat works in one workspace: its own settings, overlaid with its profile there."""

from collections.abc import Mapping, Sequence

from attrs import frozen

from protocols.mcp import McpServer
from protocols.vendor import Tools


@frozen(kw_only=True)
class Persona:
    model: str | None
    tools: Tools
    instructions: str = ""
    """To follow Helix's own."""
    thinking: bool | None = None
    """None leaves it to the provider."""
    mcp_servers: Sequence[McpServer] = ()


def instructions(system_prompt: str, skills: Mapping[str, str]) -> str:
    sections = (f"# Skill: {name}\n\n{text}" for name, text in skills.items())
    return "\n\n".join(filter(None, [system_prompt, *sections]))
