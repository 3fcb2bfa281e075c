"""The program that serves a model by OpenAI's API: `NAME WEIGHTS LISTENER`.

mistralrs's wheel has no server of its own. LISTENER is an inherited Unix socket.
"""

import sys
import time
import uuid
from pathlib import Path
from typing import Literal

import hypercorn
import hypercorn.trio
import trio
from pydantic import AliasChoices, BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from helix_actors.cpu.children import READY
from helix_actors.cpu.engine import Answer, Engine, TooLong


class Message(BaseModel):
    role: Literal["system", "user", "assistant"]
    content: str


class Completion(BaseModel):
    """Other fields are ignored."""

    messages: list[Message] = Field(min_length=1)
    max_tokens: int | None = Field(
        default=None, gt=0, validation_alias=AliasChoices("max_completion_tokens", "max_tokens")
    )
    temperature: float = Field(default=0.7, ge=0, le=2)
    stream: Literal[False] | None = None


class Api:
    def __init__(self, name: str, engine: Engine) -> None:
        self._name = name
        self._engine = engine

    async def models(self, _: Request) -> Response:
        model = {"id": self._name, "object": "model", "max_model_len": self._engine.context}
        return JSONResponse({"object": "list", "data": [model]})

    async def complete(self, request: Request) -> Response:
        try:
            asked = Completion.model_validate_json(await request.body())
        except ValidationError as error:
            first = error.errors()[0]
            return _refusal(
                "invalid_request", f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
            )
        response = Response()  # for a client that has gone
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_cancel_on_hang_up, request, nursery.cancel_scope)
            response = await self._respond(asked)
            nursery.cancel_scope.cancel()
        return response

    async def _respond(self, asked: Completion) -> Response:
        messages = [message.model_dump() for message in asked.messages]
        try:
            answer = await self._engine.answer(messages, asked.max_tokens, asked.temperature)
        except TooLong as error:
            return _refusal("context_length_exceeded", str(error))
        except ValueError as error:  # how mistralrs reports any failure
            return JSONResponse({"error": {"type": "server_error", "message": str(error)}}, 500)
        return self._completion(answer)

    def _completion(self, answer: Answer) -> Response:
        message = {"role": "assistant", "content": answer.text}
        return JSONResponse(
            {
                "id": f"chatcmpl-{uuid.uuid4().hex}",
                "object": "chat.completion",
                "created": int(time.time()),
                "model": self._name,
                "choices": [
                    {"index": 0, "message": message, "finish_reason": answer.finish_reason}
                ],
                "usage": {
                    "prompt_tokens": answer.prompt_tokens,
                    "completion_tokens": answer.completion_tokens,
                    "total_tokens": answer.prompt_tokens + answer.completion_tokens,
                },
            }
        )


async def _cancel_on_hang_up(request: Request, scope: trio.CancelScope) -> None:
    await request.receive()  # after the body, nothing else can come
    scope.cancel()


def _refusal(code: str, message: str) -> Response:
    error = {"type": "invalid_request_error", "code": code, "message": message}
    return JSONResponse({"error": error}, 400)


def main(name: str, weights: str, listener: str) -> None:
    api = Api(name, Engine(Path(weights)))
    app = Starlette(
        routes=[
            Route("/v1/models", api.models),
            Route("/v1/chat/completions", api.complete, methods=["POST"]),
        ]
    )
    settings = hypercorn.Config()
    settings.bind = [f"fd://{listener}"]
    settings.loglevel = "ERROR"
    print(READY, file=sys.stderr, flush=True)
    trio.run(hypercorn.trio.serve, app, settings)  # type: ignore[arg-type]


if __name__ == "__main__":
    main(*sys.argv[1:])
