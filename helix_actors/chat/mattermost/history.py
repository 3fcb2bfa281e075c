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
Take = Callable[[list[Post]], Awaitable[None]]


async def read_history(
    fetch: Fetch, after_ms: int, take: Take, *, with_every_edit: bool = True
) -> bool:
    """Hand over each post once, the newest page first. Say whether the channel holds no others."""
    floor = max(after_ms - MARGIN_MS, 0)
    since = (await fetch(since=floor)).listed if floor else []
    if with_every_edit and len(since) >= _SINCE_CAP:
        floor = 0
    changed = {post.id: post for post in since if not post.original_id}
    taken: set[str] = set()
    anchor: dict[str, str] = {}
    number, size = 0, _GLANCE if floor else _PAGE  # most channels have had few posts since
    while True:
        page = (await fetch(page=number, per_page=size, **anchor)).listed
        oldest = min((post.create_at for post in page), default=0)
        is_last = len(page) < size or oldest < floor
        found = {p.id: p for p in changed.values() if is_last or p.create_at > oldest}
        found |= {post.id: post for post in reversed(page) if post.create_at >= floor}
        fresh = [post for post in found.values() if post.id not in taken]
        taken.update(found)
        await take(sorted(fresh, key=lambda post: post.create_at))
        if is_last:
            return floor == 0
        if newer := [post for post in page if post.create_at > oldest]:
            anchor, number = {"before": min(newer, key=lambda post: post.create_at).id}, 0
        elif size == _PAGE:  # a whole page in one millisecond: only an offset gets past it
            number += 1
        size = _PAGE
