"""A model's answer, made into posts: short enough, fences intact, and pinging nobody at large."""

import re
from collections.abc import Iterator

from protocols.mentions import EVERYONE, blocks
from protocols.text import storable

_AT = r"(?:@|&#0*64;|&#x0*40;|&commat;)"
# An entity can spell any letter, so a name that holds one is taken for a ping.
_PING = re.compile(
    rf"(?<![a-z0-9]){_AT}(?=(?:{'|'.join(sorted(EVERYONE))})(?![a-z0-9])|[a-z]{{0,6}}&)",
    re.IGNORECASE | re.ASCII,
)
_ROOM_TO_DEFUSE = 2


def into_posts(answer: str, limit: int) -> list[str]:
    """Posts of at most `limit` code points that together hold all of the answer."""
    text = _defuse(re.sub("\r\n?", "\n", storable(answer)).strip("\n"))
    if len(text) <= limit:
        return [text] if text.strip() else []
    # A cut can leave a ping where there was none, so each part goes through again.
    return [
        post for part in _pack(text, limit - _ROOM_TO_DEFUSE) for post in into_posts(part, limit)
    ]


def _defuse(text: str) -> str:
    if not _PING.search(text):
        return text
    lines = text.split("\n")
    # Only a fence outside every list and quote is sure to be code to the server too.
    fences = (t.map for t in blocks(text) if t.type == "fence" and t.level == 0 and t.map)
    code = {number for start, end in fences for number in range(start + 1, end)}
    return "\n".join(
        line if number in code else _PING.sub("\\g<0>\N{ZERO WIDTH SPACE}", line)
        for number, line in enumerate(lines)
    )


def _pack(text: str, limit: int) -> Iterator[str]:
    part = ""
    for piece in _pieces(text, limit):
        if part and len(part) + len(piece) > limit:
            yield part
            part = ""
        part += piece
    yield part


def _pieces(text: str, limit: int) -> Iterator[str]:
    """Runs of text that fit, and that no cut may divide."""
    lines = [line + "\n" for line in text.split("\n")]
    done = 0
    for fence in blocks(text):
        if fence.type != "fence" or not fence.map:
            continue
        start, end = fence.map
        yield from _cut("".join(lines[done:start]), limit)
        whole = "".join(lines[start:end])
        opener, closer = f"{fence.markup}{fence.info}\n", f"{fence.markup}\n"
        room = limit - len(opener) - len(closer) - 1
        if len(whole) <= limit or room < limit // 2:
            yield from _cut(whole, limit)
        else:
            for code in _cut(fence.content, room, ("\n",)):
                yield opener + code.removesuffix("\n") + "\n" + closer
        done = end
    yield from _cut("".join(lines[done:]), limit)


def _cut(text: str, limit: int, seams: tuple[str, ...] = ("\n\n", "\n", " ")) -> Iterator[str]:
    """Cut at the best kind of seam that is in reach, or anywhere if there is none."""
    start = 0
    while len(text) - start > limit:
        ends = ((text.rfind(seam, start, start + limit), len(seam)) for seam in seams)
        end = next((at + size for at, size in ends if at >= 0), start + limit)
        yield text[start:end]
        start = end
    yield text[start:]
