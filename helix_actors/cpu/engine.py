"""A model loaded by mistralrs, answering one conversation at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import trio
from attrs import frozen
from mistralrs import ChatCompletionChunkResponse, ChatCompletionRequest, Runner, Which

Messages = list[dict[str, str]]

_CONTEXT_TOKENS = 2048  # models take more, but two cores read only some 120 tokens a second
_ANSWER_TOKENS = 512
# mistralrs cannot count a prompt in its chat template, so these allow for what templates add.
_TOKENS_AROUND_A_MESSAGE = 6
_TOKENS_AROUND_A_PROMPT = 32
_WORTH_QUANTISING_BYTES = 10**9  # that speeds a large model up, and slows a tiny one's reading
_ZERO_WIDTH_SPACE = "\u200b"


class TooLong(Exception):
    pass


@frozen
class Answer:
    text: str
    finish_reason: str
    prompt_tokens: int
    completion_tokens: int


class Engine:
    def __init__(self, weights: Path) -> None:
        self._runner = _load(weights)
        self._turn = trio.Lock()  # one answer already uses every core
        self.context = min(self._runner.max_sequence_length() or _CONTEXT_TOKENS, _CONTEXT_TOKENS)

    async def answer(
        self, messages: Messages, max_tokens: int | None, temperature: float
    ) -> Answer:
        """Cancelling ends the generation at its next token."""
        async with self._turn:
            return await trio.to_thread.run_sync(self._generate, messages, max_tokens, temperature)

    def _generate(self, messages: Messages, max_tokens: int | None, temperature: float) -> Answer:
        messages = [{**message, "content": self._inert(message["content"])} for message in messages]
        request = ChatCompletionRequest(
            model="default",
            messages=messages,
            max_tokens=min(max_tokens or _ANSWER_TOKENS, _ANSWER_TOKENS, self._room(messages)),
            stream=True,  # dropping the stream is the one way to stop the engine
            enable_thinking=False,
            temperature=temperature,
            top_p=0.8,
            top_k=20,
            repetition_penalty=1.1,  # small models loop without it
        )
        stream = self._runner.send_chat_completion_request(request)
        text = ""
        try:
            for chunk in cast(Iterator[ChatCompletionChunkResponse], stream):
                trio.from_thread.check_cancelled()
                text += chunk.choices[0].delta.content or ""
        finally:
            del stream  # a traceback would keep it alive
        assert chunk.usage
        ending = "length" if chunk.choices[0].finish_reason == "length" else "stop"
        return Answer(
            text.strip(), ending, chunk.usage.prompt_tokens, chunk.usage.completion_tokens
        )

    def _room(self, messages: Messages) -> int:
        """How many tokens are left for the answer."""
        used = _TOKENS_AROUND_A_PROMPT + sum(
            len(self._tokens(message["content"])) + _TOKENS_AROUND_A_MESSAGE for message in messages
        )
        if used >= self.context:
            raise TooLong(
                f"the prompt has {used} tokens, and the model's context length is {self.context}"
            )
        return self.context - used

    def _inert(self, text: str) -> str:
        """Break up what spells a control token, so that text cannot end its own message."""
        for token in set(self._tokens(text)):
            if not self._runner.detokenize_text([token], True):
                spelling = self._runner.detokenize_text([token], False)
                text = text.replace(spelling, spelling[:1] + _ZERO_WIDTH_SPACE + spelling[1:])
        return text

    def _tokens(self, text: str) -> list[int]:
        return self._runner.tokenize_text(text, False, None)


def _load(weights: Path) -> Runner:
    which: Any  # mistralrs's stubs do not make its variants a `Which`
    if weights.is_dir():
        which = Which.Plain(str(weights))
    else:
        which = Which.GGUF(quantized_model_id=str(weights.parent), quantized_filename=weights.name)
    size = sum(file.stat().st_size for file in weights.glob("*.safetensors"))
    quantisation = "Q8_0" if size > _WORTH_QUANTISING_BYTES else None
    return Runner(which, in_situ_quant=quantisation, prefix_cache_n=2, token_source="none")
