"""What a conversation puts its prompts to: a vendor's program, or a model's server."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from datetime import datetime

from helix_actors.store.conversations import Turn, Unseen
from helix_actors.tools.bench import Bench
from protocols.notices import Notice
from protocols.prompt import Prompt
from protocols.provider import Provider
from protocols.transcript import Progress, Trouble

# A turn's progress arrives as it happens. This is only how often a slow one is looked in on.
TICK = 0.5

TellRoom = Callable[[Notice], Awaitable[None]]
OnDelivery = Callable[[Progress, datetime], Awaitable[None]]


class Engine(ABC):
    def __init__(self, provider: Provider, bench: Bench, *, resumed: bool, has_key: bool) -> None:
        self.provider = provider
        self.bench = bench
        self.resumed = resumed
        self.has_key = has_key
        self.progress = Progress("")
        self.delivered_at: datetime | None = None

    async def is_in_use(self) -> bool:
        """Whether closing it between turns would cut something short."""
        return False

    def remembers(self, turn: Turn) -> bool:
        """Whether the model still has what its tools told it in earlier turns."""
        return turn.conversation.provider_id is not None and not turn.last_was_dropped

    def has_room_for(self, prompt: str) -> bool:
        """A vendor's program makes room by itself."""
        return True

    def compact(self) -> None:
        """Make room, by forgetting what the room's latest posts will bring again."""
        raise NotImplementedError

    @abstractmethod
    async def open(self, stack: AsyncExitStack) -> None:
        """The stack is closed when the conversation ends."""

    @abstractmethod
    async def get_ready(self) -> Trouble | None:
        """Wait until a prompt can go, or it is clear why none can."""

    @abstractmethod
    async def write_prompt(self, turn: Turn, unseen: Unseen) -> Prompt: ...

    @abstractmethod
    async def expect(self, prompt: str) -> int:
        """Follow this prompt from now on. It will be found beyond this offset of the transcript."""

    @abstractmethod
    async def see_through(self, on_delivery: OnDelivery) -> Trouble | None:
        """Send the expected prompt, and wait for its outcome, or for trouble that no record shows.

        A turn that ends within a tick gets no `on_delivery`: its proof goes with its outcome.
        """
