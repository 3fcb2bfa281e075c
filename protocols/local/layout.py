"""What a local model sees.

A small model copies the markers of `protocols.prompt` into its answers. Here every line of a post
is quoted instead, so no post can pass for Helix or for another author.
"""

import codecs
from collections.abc import Sequence
from pathlib import PurePath

from protocols.chat import Channel, Post
from protocols.local.window import LONGEST_TOKEN, Message, Window, shortened, tokens
from protocols.persona import Persona
from protocols.prompt import Brief, Prompt, byname, choose, notes, place, quoted, whereabouts
from protocols.text import quote

_END_OF_BACKGROUND = "\n\n---\n\n"
_MOST_STANDING = 5 / 8
NO_IMAGES = "Note: you cannot see images."


def instructions(seat: str, role: str | None, channel: Channel) -> str:
    return (
        f"You are {seat}, a helpful AI colleague in a team's chat, in {place(channel)}. "
        f"{' '.join(role.split()) + ' ' if role else ''}"
        "What people wrote is quoted. Reply to the last message, directly and in Markdown. "
        "Earlier posts are only background."
    )


def crowding(persona: Persona, standing: int, window: int) -> str | None:
    """Why no conversation could be had beside what is in every request, if a profile is why."""
    if standing <= window * _MOST_STANDING or not (persona.instructions or persona.mcp_servers):
        return None
    return (
        f"my profile and tools take {standing:,} of my model's {window:,} tokens; choose a "
        "shorter profile or fewer MCP tools, or raise the account's `context_tokens`"
    )


def compose(brief: Brief, window: Window) -> Prompt:
    message = brief.message
    lines = [f"Note: {note}" for note in notes(brief)]
    ask = "\n".join([*lines, f"{byname(message)} asks you:", quote(message.text)])
    room = window.room_for_background(ask)

    def background(post: Post) -> str:
        files = "".join(f", with {quoted(file.name)}" for file in post.files)
        heading = f"{byname(post)} wrote {whereabouts(post, message)}{files}:"
        return f"{heading}\n{quote(shortened(post.text, room // 2))}"

    def size_of(post: Post, left: int) -> int:
        least = min(len(post.text) // LONGEST_TOKEN, room // 4)
        return least if least > left else tokens(background(post)) + 2

    shown = choose(brief, size_of, room)
    earlier = [background(post) for post in shown]
    if left_out := brief.left_out(shown):
        earlier.insert(0, f"({left_out} earlier posts are left out.)")
    return Prompt(_END_OF_BACKGROUND.join(filter(None, ["\n\n".join(earlier), ask])), shown)


def without_background(prompt: str) -> str:
    return prompt.rpartition(_END_OF_BACKGROUND)[2]


def attached(path: PurePath, start: str | None, size: int, room: int) -> str:
    """A file of the message's, with as much of its text as fits."""
    heading = f"Attached, {size:,} bytes: {quoted(path)}"
    if not start:
        return heading
    shown = start[: len(start) * room // max(tokens(start), room, 1)]
    is_whole = len(shown.encode()) + len(codecs.BOM_UTF8) >= size
    return f"{heading}. {'It reads' if is_whole else 'Only its start fits here'}:\n{quote(shown)}"


def enclosing(prompt: Message, text: str, images: Sequence[str]) -> Message:
    content = "\n\n".join(filter(None, [prompt["content"], text]))
    pictures = [{"type": "image_url", "image_url": {"url": image}} for image in images]
    return {
        **prompt,
        "content": [{"type": "text", "text": content}, *pictures] if images else content,
    }
