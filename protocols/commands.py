"""Control words: a message that is nothing but mentions and one such word."""

import re
from enum import StrEnum


class Command(StrEnum):
    RETRY = "retry"


_COMMAND = re.compile(rf"(?:@[\w.-]++[,:]?\s++)*+({'|'.join(Command)})[.!]?", re.IGNORECASE)


def command_in(text: str) -> Command | None:
    found = _COMMAND.fullmatch(text.strip())
    return Command(found[1].lower()) if found else None
