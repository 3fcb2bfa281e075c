"""Control words: a message that is nothing but mentions and one such word."""

import re
from enum import StrEnum


class ControlWord(StrEnum):
    STOP = "stop"
    RETRY = "retry"
    NEW = "new"
    STATUS = "status"
    KEEP = "keep"
    LIBRARY = "library"
    DIFF = "diff"
    HELP = "help"


MEANINGS = {
    ControlWord.STOP: "Stops what I am doing for you here, or else your last message that waits",
    ControlWord.RETRY: "Tries again your last message that failed or was stopped",
    ControlWord.NEW: "Starts my conversation in this room afresh (operators only)",
    ControlWord.STATUS: "Shows what the seats in this room are doing",
    ControlWord.KEEP: (
        "Adds that message's files to the library, or as a reply, the last ones above it"
    ),
    ControlWord.LIBRARY: "Lists this room's library",
    ControlWord.DIFF: "Shows what I have changed here, if this room's project is a git repository",
    ControlWord.HELP: "Shows this",
}

LEADING_MENTIONS = r"(?:@[\w.-]++[,:]?\s++)*+"
_CONTROL_WORD = re.compile(rf"{LEADING_MENTIONS}({'|'.join(ControlWord)})[.!]?", re.IGNORECASE)


def control_word_in(text: str) -> ControlWord | None:
    found = _CONTROL_WORD.fullmatch(text.strip())
    return ControlWord(found[1].lower()) if found else None
