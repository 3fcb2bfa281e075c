"""Helix's own tools, as a model is told of them."""

from collections.abc import Mapping
from typing import Any

from attrs import frozen

SERVER = "helix"
"""The MCP server's name, which each program puts before a tool's own."""


@frozen
class ToolSpec:
    name: str
    description: str
    schema: Mapping[str, Any]
    """The JSON Schema of its arguments."""
