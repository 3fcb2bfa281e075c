"""Reading everything that happened in a channel since some time.

`since` alone returns an arbitrary thousand rows and does not say so, and `before` skips every
post that shares its anchor's millisecond. So new posts are paged, each page overlapping the last,
and `since` is trusted for edits and deletions only while it is short of its cap.
"""

from collections.abc import Awaitable, Callable

from helix_actors.chat.mattermost.wire import Page, Post

MARGIN_MS = 5 * 60 * 1000
"""The server stamps a post before it commits it, with link previews fetched in between."""

_PAGE, _GLANCE = 200, 10
_SINCE_CAP = 1000

Fetch = Callable[..., Awaitable[Page]]


async def read_history(
    fetch: Fetch, after_ms: int, *, with_every_edit: bool = True
) -> tuple[list[Post], bool]:
    """The posts, oldest first, and whether they are all that the channel holds."""
    floor = max(after_ms - MARGIN_MS, 0)
    changed = (await fetch(since=floor)).listed if floor else []
    if with_every_edit and len(changed) >= _SINCE_CAP:
        floor = 0
    found = {post.id: post for post in changed if not post.original_id}
    found |= {p.id: p for p in (await _walk_back(fetch, floor)).values() if p.create_at >= floor}
    return sorted(found.values(), key=lambda post: post.create_at), floor == 0


async def _walk_back(fetch: Fetch, floor: int) -> dict[str, Post]:
    if floor:  # most channels have had few posts since, and all are looked at now and then
        page = (await fetch(page=0, per_page=_GLANCE)).listed
        if len(page) < _GLANCE or page[-1].create_at < floor:
            return {post.id: post for post in reversed(page)}
    found: dict[str, Post] = {}
    anchor: dict[str, str] = {}
    number = 0
    while True:
        page = (await fetch(page=number, per_page=_PAGE, **anchor)).listed
        found |= {post.id: post for post in page}
        oldest = min((post.create_at for post in page), default=0)
        if len(page) < _PAGE or oldest < floor:
            return dict(reversed(found.items()))
        if newer := [post for post in page if post.create_at > oldest]:
            anchor, number = {"before": min(newer, key=lambda post: post.create_at).id}, 0
        else:  # a whole page in one millisecond: only an offset gets past it
            number += 1
