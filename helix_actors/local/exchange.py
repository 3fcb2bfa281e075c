"""One turn with a local model: its requests, and the tools that it calls between them.

Files and tools' results are sent during the turn alone. They never join the conversation.
"""

import json
import secrets
from collections.abc import Callable, Sequence
from itertools import count

from attrs import define, evolve, field

from helix_actors.errors import HelixError
from helix_actors.local.endpoint import Endpoint
from helix_actors.tools.server import Holder
from protocols.local import layout, provider
from protocols.local.window import Message, Window, shortened, tokens
from protocols.local.wire import Call, Completion
from protocols.transcript import Cause, Record, Trouble

_MOST_STEPS = 40
_LEAST_RESULT = 300
_DROPPED = "(Dropped, for lack of room.)"
_IMAGE_TOKENS = 800


@define
class Exchange:
    _endpoint: Endpoint
    _model: str
    _window: Window
    """Its last line is the turn's prompt."""
    _bench: Holder | None
    _record: Callable[[Record], None]
    _enclosure: str
    _images: Sequence[str]
    _trail: list[Message] = field(factory=list)

    async def run(self) -> Completion | Trouble:
        steps = count(1)
        while True:
            may_call = next(steps) < _MOST_STEPS
            if isinstance(result := await self._complete(may_call=may_call), Trouble):
                is_too_long = result.cause is Cause.TOO_LONG  # though all else has been left out
                return evolve(result, cause=Cause.OVERSIZED) if is_too_long else result
            self._record(provider.usage_record(secrets.token_hex(4), result.usage))
            if not (result.calls and may_call):
                return result
            self._trail.append(result.message)
            for call in result.calls:
                self._record(provider.tool_record(call))
                self._add_result(call, await self._call(call))

    async def _complete(self, *, may_call: bool) -> Completion | Trouble:
        """A server that will not take a switch, images or tools is asked again without them."""
        endpoint = self._endpoint
        result = await self._fit(may_call=may_call)
        if isinstance(result, Completion) or result.cause not in (Cause.API, Cause.TOO_LONG):
            return result
        if endpoint.drop_switch(result.detail):
            pass
        elif self._images:
            self._images, self._enclosure = (), f"{self._enclosure}\n\n{layout.NO_IMAGES}"
        elif self._bench and endpoint.takes_tools and "tool" in result.detail and not self._trail:
            endpoint.takes_tools = False
        else:
            return result
        return await self._complete(may_call=may_call)

    async def _fit(self, *, may_call: bool) -> Completion | Trouble:
        tools = self._bench.tools if self._bench and may_call else ()
        result: Completion | Trouble = Trouble(Cause.TOO_LONG, "it exceeds the context window")
        bare = layout.without_background(self._window.lines[-1].text)
        for messages in self._window.requests(bare, reserved=self._size):
            messages[-1] = layout.enclosing(messages[-1], self._enclosure, self._images)
            result = await self._endpoint.complete(self._model, [*messages, *self._trail], tools)
            if not (isinstance(result, Trouble) and result.cause is Cause.TOO_LONG):
                break
        return result

    async def _call(self, call: Call) -> str:
        try:
            if self._bench is None or call.arguments is None:
                raise HelixError("give a tool that was offered, and a JSON object of arguments")
            return await self._bench.call(call.name, call.arguments)
        except HelixError as error:
            return f"Error: {error}"

    def _add_result(self, call: Call, text: str) -> None:
        """The newest result matters most, so older ones make room for it."""
        wanted = min(tokens(text[:100_000]), self._window.spare // 2)
        for message in self._trail:
            if message["role"] == "tool" and self._window.spare - self._size < wanted:
                message["content"] = _DROPPED
        text = shortened(text, max(self._window.spare - self._size, _LEAST_RESULT))
        content = provider.Local().spell(text)
        self._trail.append({"role": "tool", "tool_call_id": call.id, "content": content})

    @property
    def _size(self) -> int:
        """Of what this turn adds to its prompt."""
        trail = sum(tokens(json.dumps(message, ensure_ascii=False)) for message in self._trail)
        return trail + tokens(self._enclosure) + _IMAGE_TOKENS * len(self._images)
