"""Searching what has been said, and reading a thread."""

from typing import Annotated

from pydantic import Field

from helix_actors.errors import HelixError
from helix_actors.library import catalog
from helix_actors.store import contents, documents, indexing, search
from helix_actors.store.search import Scope
from helix_actors.tools.scope import visible_channels
from helix_actors.tools.tool import Context, Tool
from protocols import findings
from protocols.search import LONGEST_QUERY, MOST_WORDS, Found, Query, excerpt, parse
from protocols.text import storable

_POSTS, _DOCUMENTS, _EXCERPT = 10, 5, 500
_THREAD_POSTS, _THREAD_CHARACTERS = 50, 20_000


class Search(Tool):
    """Search the chat's history and the library, newest first."""

    name = "search"
    query: str = Field(description='All words must match. Also "a phrase", OR, -word.')
    page: Annotated[int, Field(ge=1, le=50)] = 1

    async def run(self, context: Context) -> str:
        db, query = context.services.db, self._parsed()
        scope = await db.run(search.scope_of, await visible_channels(context))
        is_behind = await db.run(indexing.step, list(scope))
        asked, skip = context.turn.message.id, (self.page - 1) * _POSTS
        posts = await db.run(search.find_posts, scope, query, asked, skip, _POSTS + 1)
        entries = [
            *(await self._documents(context, scope, query) if self.page == 1 else ()),
            *(_entry(context, p, excerpt(p.post.text, query, _EXCERPT)) for p in posts[:_POSTS]),
        ]
        return findings.report(
            entries or ["Nothing was found in what this room may see."],
            f"There are more on page {self.page + 1}." * (len(posts) > _POSTS),
            "Some of the history or the library is still being indexed." * is_behind,
        )

    def _parsed(self) -> Query:
        query = parse(self.query[:LONGEST_QUERY])
        if len(self.query) > LONGEST_QUERY or query.size > MOST_WORDS:
            raise HelixError(f"the query is too long; give {MOST_WORDS} words at most")
        if not query.wanted:
            raise HelixError("the query has no word to look for, or only such as `the`; add one")
        return query

    async def _documents(self, context: Context, scope: Scope, query: Query) -> list[str]:
        db, entries = context.services.db, []
        for version_id, page in await db.run(search.find_pages, scope, query, _DOCUMENTS):
            version = await db.run(documents.get, version_id)
            text = excerpt(await db.run(contents.page, version.hash, page), query, _EXCERPT)
            link = catalog.link_to(context.services, version)
            pages = documents.content_of(version).pages
            entries.append(findings.page_entry(version, link, page + 1, pages, text))
        return entries


class ReadThread(Tool):
    """Read the whole thread that a post is in."""

    name = "read_thread"
    post: str = Field(description="A post's id or link.")
    skip: Annotated[int, Field(ge=0, lt=2**31)] = 0

    async def run(self, context: Context) -> str:
        db, post_id = context.services.db, storable(self.post).strip(" /").rpartition("/")[2]
        scope = await db.run(search.scope_of, await visible_channels(context))
        posts = await db.run(search.thread, scope, post_id, self.skip, _THREAD_POSTS + 1)
        if not posts:
            shorter = ", or its thread is shorter" if self.skip else ""
            raise HelixError(f"that post was not found{shorter}")
        entries, room = list[str](), _THREAD_CHARACTERS
        for found in posts[:_THREAD_POSTS]:
            entry = _entry(context, found, found.post.text[:_THREAD_CHARACTERS])
            if (room := room - len(entry)) < 0 and entries:
                break
            entries.append(entry)
        more = f"There is more: read on with skip={self.skip + len(entries)}."
        return findings.report(entries, more * (len(entries) < len(posts)))


def _entry(context: Context, found: Found, text: str) -> str:
    post, chat = found.post, context.services.chats.of(found.channel.id)
    link = None if found.moved else chat.link(post.channel_id, post.id, post.thread)
    return findings.post_entry(found, text, link)
