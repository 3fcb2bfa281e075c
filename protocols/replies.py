"""A model's answer, made into posts: short enough, fences intact, and pinging nobody at large."""

import re

from protocols.markdown import Block, fences
from protocols.mentions import EVERYONE
from protocols.text import plain, storable

_AT = r"(?:@|&#0*64;|&#x0*40;|&commat;)"
# An entity can spell any letter, so a name that holds one is taken for a ping.
_PING = re.compile(
    rf"(?<![a-z0-9]){_AT}(?=(?:{'|'.join(sorted(EVERYONE))})(?![a-z0-9])|[a-z]{{0,6}}&#)",
    re.IGNORECASE | re.ASCII,
)
_ROOM_TO_DEFUSE = 2
_FENCE_AHEAD = re.compile(r"[-\s>*+\d.)]{0,40}(?:```|~~~)")


def into_posts(answer: str, limit: int) -> list[str]:
    """Posts of at most `limit` code points that together hold all of the answer."""
    text = _defuse(re.sub("\r\n?", "\n", storable(answer)).strip("\n"))
    if len(text) <= limit:
        return [text] if text.strip() else []
    # A cut can leave a ping where there was none, so each part goes through again.
    parts = _pack(text, max(limit - _ROOM_TO_DEFUSE, 1))
    return [post for part in parts for post in into_posts(part, limit)]


def fenced(text: str, language: str = "") -> str:
    """Any text, shown exactly as code."""
    fence = _ticks_beyond(text).ljust(3, "`")
    return f"{fence}{language}\n{plain(text).removesuffix(chr(10))}\n{fence}"


def inline_code(text: str) -> str:
    ticks = _ticks_beyond(text)
    return f"{ticks} {' '.join(plain(text).split())} {ticks}"


def _ticks_beyond(text: str) -> str:
    return max(re.findall("`+", text), key=len, default="") + "`"


def _defuse(text: str) -> str:
    if not _PING.search(text):
        return text
    lines = text.split("\n")
    # Only a fence outside every list and quote is sure to be code to the server too.
    outermost = (fence for fence in fences(text) if not fence.depth)
    code = {number for fence in outermost for number in range(fence.start + 1, fence.end)}
    return "\n".join(
        line if number in code else _PING.sub("\\g<0>\N{ZERO WIDTH SPACE}", line)
        for number, line in enumerate(lines)
    )


def _pack(text: str, limit: int) -> list[str]:
    lines = [line + "\n" for line in text.split("\n")]
    parts = [""]
    done = intact_from = 0  # the last part holds every line from `intact_from` as it was written
    for fence in fences(text):
        start, end = fence.start, fence.end
        count = len(parts)
        _add_prose(parts, "".join(lines[done:start]), limit)
        if len(parts) > count:
            intact_from = start - parts[-1].count("\n") + 1
        whole, done = "".join(lines[start:end]), end
        fits = len(parts[-1]) + len(whole) <= limit
        # Away from the list item that it is indented under, a fence would be none.
        in_place = fits and (not fence.depth or fence.nest_start >= intact_from)
        if fence.closed and (in_place or (len(whole) <= limit and whole[0] in "`~>")):
            parts += [] if fits else [""]
            parts[-1] += whole
        else:
            _add_code(parts, fence, lines[start], limit)
        intact_from = intact_from if in_place and fence.closed else end
    _add_prose(parts, "".join(lines[done:]), limit)
    return parts


def _add_prose(parts: list[str], text: str, limit: int) -> None:
    """Cut at the best kind of seam that leaves a part half full, or anywhere if there is none."""
    start = 0
    while len(text) - start > (room := limit - len(parts[-1])):
        earliest = start + max(room - limit // 2, 0)
        seams = ((text.rfind(s, earliest, start + room), len(s)) for s in ("\n\n", "\n", " "))
        anywhere = start if parts[-1] and room <= limit // 2 else start + room
        end = next((at + size for at, size in seams if at >= 0), anywhere)
        parts[-1] += text[start:end]
        # The middle of a line must not open a fence by coming first.
        guard = limit > 2 and end and text[end - 1] != "\n" and _FENCE_AHEAD.match(text, end)
        parts.append("\N{ZERO WIDTH SPACE}" if guard else "")
        start = end
    parts[-1] += text[start:]


def _add_code(parts: list[str], fence: Block, first_line: str, limit: int) -> None:
    """Fence the code anew, outside any list or quote, in as many parts as it needs."""
    code, markup = fence.content, fence.markup
    if markup in code:  # or a cut could leave a line that closes the fence
        markup = max(re.findall(f"{markup[0]}+", code), key=len) + markup[0]
    if (bullet := first_line.partition(fence.markup)[0]).strip("> \t"):
        _add_prose(parts, bullet.strip() + "\n", limit)
    opener, closer = f"{markup}{fence.info}\n", f"{markup}\n"
    most = limit - len(opener) - len(closer)
    if most < max(limit // 4, 2):
        _add_prose(parts, opener + code + closer, limit)
        return
    if most - len(parts[-1]) < len(code) <= most:
        parts.append("")
    start = 0
    while len(code) - start > (room := most - len(parts[-1])):
        end = code.rfind("\n", start, start + max(room, 0)) + 1
        if not end and code.find("\n", start, start + most) < 0:  # a line too long for any part
            end = start + room - 1
        if end > start:
            parts[-1] += opener + code[start:end].removesuffix("\n") + "\n" + closer
            start = end
        parts.append("")
    parts[-1] += opener + code[start:] + closer
