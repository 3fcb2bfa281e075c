"""What one of Helix's tools is made of."""

from abc import abstractmethod
from collections.abc import Awaitable, Callable
from functools import cache
from typing import ClassVar

from attrs import frozen
from pydantic import BaseModel, ConfigDict

from helix_actors.machines.machine import Machine
from helix_actors.services import Services
from helix_actors.store.conversations import Turn
from protocols.requests import Decision, Permission, Question
from protocols.tools import ToolSpec
from supervisors import Ref


@frozen
class Context:
    """The turn for which a tool is called. The call is cancelled if that turn ends."""

    services: Services
    root: Ref
    turn: Turn
    ask: Callable[[Permission | Question], Awaitable[Decision]]

    @property
    def machine(self) -> Machine:
        return self.services.machine(self.turn.conversation.workspace)


class Tool(BaseModel):
    """The model reads a subclass's docstring, and fills in its fields."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    name: ClassVar[str]

    @abstractmethod
    async def run(self, context: Context) -> str:
        """The model reads the result, or a `HelixError`."""


@cache
def spec_of(tool: type[Tool]) -> ToolSpec:
    """As plain as it can be: it is in every request, and some APIs take only part of the syntax."""
    schema = tool.model_json_schema()
    properties = {
        name: {
            key: value
            for key, value in (field.get("anyOf", [{}])[0] | field).items()
            if key in ("type", "description", "enum", "items")
        }
        for name, field in schema["properties"].items()
    }
    plain = {"type": "object", "properties": properties, "required": schema.get("required", [])}
    return ToolSpec(tool.name, " ".join(schema["description"].split()), plain)
