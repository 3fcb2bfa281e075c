"""Tools for a provider that has none of its own for the purpose."""

from pydantic import Field

from helix_actors.errors import HelixError
from helix_actors.machines import folders
from helix_actors.tools.tool import Context, Tool
from protocols.requests import Permission, Question

_PAGE = 32 * 1024
_COMMAND_SECONDS = 600


class AskPeople(Tool):
    """Ask the person whom you are answering a question, and wait for their reply."""

    name = "ask_people"
    question: str

    async def run(self, context: Context) -> str:
        return (await context.ask(Question(self.question))).words


class ReadFile(Tool):
    """Read an attachment, or a text file in your working directory."""

    name = "read_file"
    path: str
    offset: int = Field(default=0, ge=0, lt=2**62, description="The byte to start at")

    async def run(self, context: Context) -> str:
        berth = context.turn.conversation.berth
        async with context.machine.open(folders.open_named, berth, self.path, True) as file:
            data = await file.read(self.offset, _PAGE + 1)
        if b"\0" in data:
            raise HelixError("that is not a text file")
        more = f"\n(There is more, from offset {self.offset + _PAGE}.)" * (len(data) > _PAGE)
        return data[:_PAGE].decode(errors="replace") + more


class RunCommand(Tool):
    """Run a shell command in your working directory. It may have to wait for an approval."""

    name = "run_command"
    command: str = Field(pattern=r"^[^\x00]+$", max_length=30_000)

    async def run(self, context: Context) -> str:
        decision = await context.ask(Permission("command", self.command, self.command))
        if not decision.allowed:
            raise HelixError(decision.words)
        berth = context.turn.conversation.berth
        status, output = await context.machine.run(
            folders.run_command, berth, self.command, _COMMAND_SECONDS
        )
        cut = "(The start of the output is left out.)\n" * (len(output) > _PAGE)
        return f"{cut}{output[-_PAGE:].decode(errors='replace')}\n(exit status {status})"
