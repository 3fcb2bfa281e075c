"""Control words: a message that is nothing but mentions and one such word."""

import re
from enum import StrEnum


class Command(StrEnum):
    STOP = "stop"
    RETRY = "retry"
    NEW = "new"
    STATUS = "status"
    KEEP = "keep"
    LIBRARY = "library"
    DIFF = "diff"
    HELP = "help"


MEANINGS = {
    Command.STOP: "Stops what I am doing for you here, or else your last message that waits",
    Command.RETRY: "Tries again your last message that failed or was stopped",
    Command.NEW: "Starts my conversation in this room afresh (operators only)",
    Command.STATUS: "Shows what the seats in this room are doing",
    Command.KEEP: "Adds that message's files to the library, or as a reply, the last ones above it",
    Command.LIBRARY: "Lists this room's library",
    Command.DIFF: "Shows what I have changed here, if this room's project is a git repository",
    Command.HELP: "Shows this",
}

LEADING_MENTIONS = r"(?:@[\w.-]++[,:]?\s++)*+"
_COMMAND = re.compile(rf"{LEADING_MENTIONS}({'|'.join(Command)})[.!]?", re.IGNORECASE)


def command_in(text: str) -> Command | None:
    found = _COMMAND.fullmatch(text.strip())
    return Command(found[1].lower()) if found else None
