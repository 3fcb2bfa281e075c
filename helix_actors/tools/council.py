"""A seat's part in a council. Only these calls count there: nothing is read into its prose."""

from abc import abstractmethod
from functools import partial

from pydantic import Field

from helix_actors.council import calls
from helix_actors.tools.tool import Context, Tool
from protocols.council import events as e
from protocols.council.events import Move


class _CouncilTool(Tool):
    seen: int = Field(ge=0, description="The last event that you have been told of")

    @abstractmethod
    def move(self, seat: str) -> Move | None: ...

    async def run(self, context: Context) -> str:
        conversation, redact = context.turn.conversation, context.services.credentials.redact
        assert conversation.council_id
        clean = self.model_copy(update={k: redact(v) for k, v in self if isinstance(v, str)})
        speak = partial(calls.Speak, conversation.seat, self.seen, clean.move(conversation.seat))
        return await calls.ask(context.root, conversation.council_id, speak)


class Read(_CouncilTool):
    """Get the council's news, and where it stands."""

    name = "council_read"

    def move(self, seat: str) -> None:
        return None


class Finding(_CouncilTool):
    """Tell the council something that you have found."""

    name = "council_finding"
    text: str

    def move(self, seat: str) -> Move:
        return e.Found(seat, self.text)


class Propose(_CouncilTool):
    """Give the whole text of a new version of the outcome. It voids every agreement."""

    name = "council_propose"
    text: str
    base_version: int = Field(ge=0, description="The version that it builds on; 0 if there is none")

    def move(self, seat: str) -> Move:
        return e.Proposed(seat, self.text, self.base_version)


class Challenge(_CouncilTool):
    """Object. The council cannot close until you withdraw this, or agree."""

    name = "council_challenge"
    text: str

    def move(self, seat: str) -> Move:
        return e.Challenged(seat, self.text, self.seen)


class Withdraw(_CouncilTool):
    """Withdraw a challenge of yours."""

    name = "council_withdraw"
    challenge: int = Field(description="Its number")

    def move(self, seat: str) -> Move:
        return e.Withdrew(seat, self.challenge, self.seen)


class Agree(_CouncilTool):
    """Agree with the exact text of the current version. It settles your own challenges."""

    name = "council_agree"
    version: int
    hash: str

    def move(self, seat: str) -> Move:
        return e.Agreed(seat, self.version, self.hash.strip("` ").lower(), self.seen)


TOOLS = (Finding, Propose, Challenge, Withdraw, Agree, Read)
