"""Every open workbench, for those who must find one: by its token, its turn or its requests."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from helix_actors.config import LONGEST_WAIT_MINUTES
from helix_actors.credentials import Credentials
from protocols.vendor import Link

if TYPE_CHECKING:
    from helix_actors.tools.asking import Asking
    from helix_actors.tools.bench import Bench


class Benches:
    def __init__(self, credentials: Credentials) -> None:
        self.listener = socket.create_server(("127.0.0.1", 0))
        """Bound for the daemon's life, since running programs know its port."""
        self._credentials = credentials
        self._by_token: dict[str, Bench] = {}

    @contextmanager
    def holding(self, bench: "Bench") -> Iterator[Link]:
        self._by_token[bench.token] = bench
        url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        try:
            with self._credentials.knowing(bench.token):
                yield Link(url, bench.token, (LONGEST_WAIT_MINUTES + 1) * 60)
        finally:
            del self._by_token[bench.token]

    def find(self, token: str) -> "Bench | None":
        return self._by_token.get(token)

    def of_turn(self, turn_id: int) -> "Bench | None":
        return next((b for b in self._by_token.values() if b.turn and b.turn.id == turn_id), None)

    def spending(self, council_id: int) -> int:
        """The tokens of a council's turns that are still under way."""
        spent = (
            bench.progress().usage
            for bench in self._by_token.values()
            if bench.turn and bench.turn.conversation.council_id == council_id
        )
        return sum(usage.input + usage.output for usage in spent)

    def askings(self) -> "list[Asking]":
        return [asking for bench in self._by_token.values() for asking in bench.askings]
