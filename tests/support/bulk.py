"""A conversation with a very long transcript, and how much the daemon reads."""

import json
from pathlib import Path

from protocols.vendors import PROVIDERS

_RECORD = json.dumps({"type": "padding", "text": "x" * 10_000}).encode() + b"\n"


def pad(team, question, provider, size):
    """Lengthen the transcript that holds the question, with records that every reader ignores."""
    provider_id = team.helix.trace(question)["turns"][0]["provider_id"]
    pattern = f"conversations/*/profile-*/{PROVIDERS[provider].transcripts(provider_id)}"
    (path,) = team.helix.home.state.glob(pattern)
    with path.open("ab") as transcript:
        transcript.writelines([_RECORD] * (size // len(_RECORD)))
    return path


def bytes_read(helix):
    """By the daemon's own threads. The figure for its process would take in its children's."""
    threads = Path(f"/proc/{helix.process.pid}/task").glob("*/io")
    return sum(map(_read_by, threads))


def _read_by(thread):
    try:
        return int(thread.read_text().split()[1])
    except (FileNotFoundError, ProcessLookupError):
        return 0
