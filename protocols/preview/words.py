"""What an order's channel is told of its preview."""

from protocols.notices import Notice
from protocols.replies import fenced
from protocols.text import quote

_REASON_SHOWN, _OUTPUT_SHOWN = 500, 2000
RESTARTED = "Helix was restarted"


def running(key: str, commit: str, link: str, minutes: float, installed: str) -> Notice:
    return Notice(
        f"preview-{key}",
        f"#### The preview of `{commit[:12]}` is running\n{link}\n\n"
        f"It asks this channel's members to log in, and ends in {minutes:g} minutes. "
        f"Dependencies: {installed}.",
    )


def ended(key: str, why: str, *, has_failed: bool = False) -> Notice:
    """Any lines after the first are the app's output."""
    reason, _, output = why.strip().partition("\n")
    heading = f"#### The preview has {'failed' if has_failed else 'ended'}"
    shown = f"\n\n{fenced(output[-_OUTPUT_SHOWN:])}" if output else ""
    return Notice(f"preview-{key}-end", f"{heading}\n{quote(reason[:_REASON_SHOWN])}{shown}")
