"""Helix's own tools, as a model is told of them."""

from collections.abc import Mapping
from typing import Any

from attrs import frozen

SERVER = "helix"
"""The MCP server's name, which each program puts before a tool's own."""
ROLL_CALL = "roll_call"
"""An unlisted tool that does nothing, for a program to call when it must wait for the server."""


@frozen
class ToolSpec:
    name: str
    description: str
    schema: Mapping[str, Any]
    """The JSON Schema of its arguments."""
