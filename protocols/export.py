"""A room's history as a document for people."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from textwrap import indent

from protocols.chat import Post
from protocols.prompt import quoted
from protocols.text import plain


def as_markdown(room: str, posts: Sequence[Post]) -> str:
    """Thread by thread. Every post is quoted, so that none can pass for a heading of another's."""
    threads = defaultdict(list)
    for post in posts:
        threads[post.root].append(_entry(post))
    return "\n".join([f"# {room}\n", *(entry for thread in threads.values() for entry in thread)])


def _entry(post: Post) -> str:
    written = datetime.fromtimestamp(post.created_at / 1000, UTC)
    heading = f"{'###' if post.thread else '##'} {post.author.name}, {written:%Y-%m-%d %H:%M} UTC"
    files = "".join(f"\n\nAttached: {quoted(file.name)}" for file in post.files)
    return f"{heading}\n\n{indent(plain(post.text) + files, '> ', lambda _: True)}\n"
