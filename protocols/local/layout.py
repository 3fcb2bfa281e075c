"""What a local model sees.

A small model copies the markers of `protocols.prompt` into its answers. Here every line of a post
is quoted instead, so no post can pass for Helix or for another author.
"""

from protocols.chat import Channel, Post
from protocols.local.window import Window, tokens
from protocols.prompt import Brief, Prompt, byname, choose, notes, place, quoted, whereabouts
from protocols.text import plain

_END_OF_BACKGROUND = "\n\n---\n\n"
_LONGEST_TOKEN = 8
_CUT = "\n[…]\n"


def instructions(seat: str, role: str | None, channel: Channel) -> str:
    return (
        f"You are {seat}, a helpful AI colleague in a team's chat, in {place(channel)}. "
        f"{' '.join(role.split()) + ' ' if role else ''}"
        "What people wrote is quoted. Reply to the last message, directly and in Markdown. "
        "Earlier posts are only background."
    )


def compose(brief: Brief, window: Window) -> Prompt:
    message = brief.message
    unopened = [f"You cannot open the attached file {quoted(f.name)}." for f in message.files]
    lines = [f"Note: {note}" for note in (*notes(brief), *unopened)]
    ask = "\n".join([*lines, f"{byname(message)} asks you:", _quote(message.text)])
    room = window.room_for_background(ask)

    def background(post: Post) -> str:
        files = "".join(f", with {quoted(file.name)}" for file in post.files)
        heading = f"{byname(post)} wrote {whereabouts(post, message)}{files}:"
        return f"{heading}\n{_quote(_shortened(post.text, room // 2))}"

    def size_of(post: Post, left: int) -> int:
        least = min(len(post.text) // _LONGEST_TOKEN, room // 4)
        return least if least > left else tokens(background(post)) + 2

    shown = choose(brief, size_of, room)
    earlier = [background(post) for post in shown]
    if left_out := brief.left_out(shown):
        earlier.insert(0, f"({left_out} earlier posts are left out.)")
    return Prompt(_END_OF_BACKGROUND.join(filter(None, ["\n\n".join(earlier), ask])), shown)


def without_background(prompt: str) -> str:
    return prompt.rpartition(_END_OF_BACKGROUND)[2]


def _quote(text: str) -> str:
    return "> " + plain(text).replace("\n", "\n> ")


def _shortened(text: str, room: int) -> str:
    """In a small window, one long post would otherwise not be seen at all."""
    sample = text[: room * _LONGEST_TOKEN]  # counting all of it would cost more than the turn
    if len(text) <= room or ((size := tokens(sample)) <= room and sample == text):
        return text
    half = max(len(sample) * room // max(size, room) // 2, 1)
    return text[:half] + _CUT + text[-half:]
