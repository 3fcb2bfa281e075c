"""A conversation with a very long transcript, and how much the daemon reads."""

import json
from pathlib import Path

from protocols.local.provider import COMPACTED, encode
from protocols.vendors import LOCAL, PROVIDERS

_RECORD = json.dumps({"type": "padding", "text": "x" * 10_000}).encode() + b"\n"


def pad(team, question, provider, size):
    """Lengthen the transcript that holds the question, with records that every reader ignores."""
    provider_id = team.helix.trace(question)["turns"][0]["provider_id"]
    pattern = f"conversations/*/profile-*/{PROVIDERS[provider].transcripts(provider_id)}"
    (path,) = team.helix.home.state.glob(pattern)
    with path.open("ab") as transcript:
        transcript.writelines([_RECORD] * (size // len(_RECORD)))
        if provider == LOCAL:  # none grows long without one
            transcript.write(encode(COMPACTED))
    return path


def bytes_read(helix):
    """By its one thread of work. The figure for the process would take in its children's."""
    pid = helix.process.pid
    return int(Path(f"/proc/{pid}/task/{pid}/io").read_text().split()[1])
