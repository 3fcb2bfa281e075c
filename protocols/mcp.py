"""A workspace's MCP servers, and their tools in a form that every provider takes."""

import hashlib
import json
import re
from collections.abc import Container, Mapping, Sequence
from typing import Any

from attrs import field, frozen

from protocols.notices import Notice
from protocols.requests import Permission
from protocols.schemas import plain_arguments
from protocols.text import plain, storable
from protocols.tools import ToolSpec

MOST_TOOLS = 100
"""In one conversation. OpenAI's API takes 128, with the program's own and Helix's."""
WORKDIR = "{workdir}"
"""In a server's arguments and variables, this stands for the conversation's directory."""

_LONGEST_NAME = 50  # of an API's 64, a program uses up to 12 on saying that the tool is Helix's
_LONGEST_DESCRIPTION = 2000
_LONGEST_RESULT = 48_000


@frozen(kw_only=True)
class McpServer:
    """As `[mcp_servers.NAME]` has it, with its secrets read."""

    name: str
    command: str | None = None
    args: Sequence[str] = ()
    env: Mapping[str, str] = field(factory=dict, repr=False)
    readable: Sequence[str] = ()
    writes: bool = False
    url: str | None = None
    token: str | None = field(default=None, repr=False)
    tools: Sequence[str] | None = None
    unasked: Sequence[str] = ()
    start_seconds: float = 60
    call_seconds: float = 300


@frozen
class Offer:
    """One of a server's tools, as a model is shown it."""

    server: McpServer
    own_name: str
    spec: ToolSpec
    own_keys: Mapping[str, str]
    """The server's names for the arguments."""

    def arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return {self.own_keys.get(key, key): value for key, value in given.items()}

    def permission(self, arguments: Mapping[str, Any]) -> Permission | None:
        """What people must allow first, if anything."""
        if self.own_name in self.server.unasked:
            return None
        shown = json.dumps(arguments, indent=2, ensure_ascii=False, sort_keys=True)
        detail = f"# {json.dumps(self.own_name)} of the MCP server {self.server.name}\n{shown}"
        return Permission("other", detail, detail)


def offer(server: McpServer, tool: ToolSpec, taken: Container[str]) -> Offer:
    schema, own_keys = plain_arguments(tool.schema)
    name = _fitting(f"{server.name}_{tool.name}", taken)
    description = storable(tool.description.strip() or tool.name)[:_LONGEST_DESCRIPTION]
    return Offer(server, tool.name, ToolSpec(name, description, schema), own_keys)


def abridged(result: str) -> str:
    if (excess := len(result) - _LONGEST_RESULT) <= 0:
        return result
    return f"{result[:_LONGEST_RESULT]}\n({excess:,} more characters are left out. Ask for less.)"


def left_out(server: str, why: str) -> Notice:
    """The reason may be the server's own words, so it is shown as code."""
    shown = " ".join(plain(why[:_LONGEST_DESCRIPTION]).split())
    return Notice(f"mcp-{server}", f"I go on without the MCP server `{server}`:\n\n    {shown}")


def _fitting(wanted: str, taken: Container[str]) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "_", wanted).strip("_")
    while len(name) > _LONGEST_NAME or name in taken:
        mark = hashlib.sha256(f"{wanted} {name}".encode(errors="replace")).hexdigest()[:6]
        name = f"{name[: _LONGEST_NAME - len(mark) - 1].rstrip('_')}_{mark}"
    return name
