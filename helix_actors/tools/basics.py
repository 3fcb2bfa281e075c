"""Tools for a provider that has none of its own for the purpose."""

import signal
from pathlib import Path

import trio
from pydantic import Field

from helix_actors import processes
from helix_actors.errors import HelixError
from helix_actors.terminal.program import Program
from helix_actors.tools.tool import Context, Tool
from protocols.requests import Permission, Question
from protocols.vendor import Launch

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
        with context.folder.open(self.path) as file:
            file.seek(self.offset)
            data = file.read(_PAGE + 1)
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
        folder, shell = context.folder, Program(Path("/bin/sh").resolve(), None)
        script = ["-c", 'cd "$0" && exec sh -c "$1" >&2', str(folder.workdir), self.command]
        command = context.services.jail.tool(shell, folder, Launch(args=script))
        child = processes.start(command.argv, command.env, if_orphaned=signal.SIGKILL)
        async with processes.reaped(child):
            with trio.move_on_after(_COMMAND_SECONDS):
                status, output = await processes.follow(child)
                cut = "(The start of the output is left out.)\n" * (len(output) > _PAGE)
                return f"{cut}{output[-_PAGE:].decode(errors='replace')}\n(exit status {status})"
        raise HelixError(f"the command was ended after {_COMMAND_SECONDS} seconds")
