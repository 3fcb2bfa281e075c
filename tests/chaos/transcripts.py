"""Reads the ends of turns from the vendors' transcripts, with no help from Helix's decoders."""

import json
import time
from contextlib import suppress

from tests.chaos.checker import ANSWER


def claude(record):
    match record:
        case {"type": "assistant", "message": {"stop_reason": "end_turn", "content": [*blocks]}}:
            return "".join(block.get("text", "") for block in blocks)
    return ""


def codex(record):
    match record:
        case {"payload": {"type": "task_complete", "last_agent_message": str(text)}}:
            return text
    return ""


def gemini(record):
    """There is no end marker. The scripted model calls no tool after an answer's text."""
    match record:
        case {"type": "gemini", "content": str(text)}:
            return text
    return ""


READERS = {
    ".claude/projects/*/*.jsonl": claude,
    "sessions/*/*/*/rollout-*.jsonl": codex,
    ".gemini/tmp/*/chats/session-*.jsonl": gemini,
}


class Transcripts:
    """Read at each fault, not afterwards: by then a profile may have been replaced."""

    def __init__(self, conversations):
        self.ends = {}
        self._conversations = conversations
        self._read = {}

    def record(self):
        found = []
        for pattern, reader in READERS.items():
            for path in self._files(pattern):
                for line in self._new_lines(path):
                    if b"answer to tag" in line:
                        with suppress(ValueError):  # a kill can tear a line
                            found += ANSWER.findall(reader(json.loads(line)))
        self.ends = dict.fromkeys(found, time.time()) | self.ends

    def _files(self, pattern):
        while True:
            with suppress(FileNotFoundError):  # a directory went away during the search
                return list(self._conversations.glob(f"*/profile-*/{pattern}"))

    def _new_lines(self, path):
        try:
            with path.open("rb") as file:
                status = path.stat()
                inode, offset = self._read.get(path, (None, 0))
                if inode != status.st_ino or offset > status.st_size:
                    offset = 0
                file.seek(offset)
                whole = file.read().rpartition(b"\n")[0]
        except FileNotFoundError:
            return []
        self._read[path] = status.st_ino, offset + len(whole)
        return whole.split(b"\n")
