"""What a seat has been sent of its council, and what waits for it.

The vendors' programs cut a long tool result short, so one comes in pages. It counts as seen only
with its last.
"""

import json
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator

from attrs import define, field

_PAGE_BYTES = 24_000
_GOES_ON = "\n\nThis goes on: call council_read for the rest, before anything else."


@define
class Pigeonhole:
    offered: int
    """The last event that it has been sent. It cannot have seen a later one."""
    unread: deque[str] = field(factory=deque)
    _through: int = 0

    def put(self, text: str, through: int) -> None:
        self.unread, self._through = deque(_pages(text)), through

    def take(self) -> str:
        page = self.unread.popleft()
        if self.unread:
            return page + _GOES_ON
        self.offered = max(self.offered, self._through)
        return page


def _pages(text: str) -> Iterator[str]:
    while (fits := _longest_start(text)) < len(text):
        if (end := text.rfind("\n", fits // 2, fits)) >= 0:
            page, text = text[:end], text[end + 1 :]
        else:  # only a quotation has lines so long, and it must stay one
            page, text = text[:fits], f"> {text[fits:]}"
        yield page
    yield text


def _longest_start(text: str) -> int:
    """The programs measure it as JSON."""

    def size(length: int) -> int:
        return len(json.dumps(text[:length], ensure_ascii=False).encode())

    return bisect_right(range(1, min(len(text), _PAGE_BYTES) + 1), _PAGE_BYTES, key=size)
