"""Looks up what the routing rules need, and says what each post sets off."""

import time
from collections.abc import AsyncIterator, Sequence

from attrs import evolve

from helix_actors.capture.answers import Answers
from helix_actors.capture.control_words import ControlWords
from helix_actors.services import Services
from helix_actors.store import councils, outbox, posts, turns
from helix_actors.store.posts import Arrival, Stored
from helix_actors.store.rooms import Room
from protocols import chores, notices
from protocols.addresses import without_passwords
from protocols.chat import AuthorKind, Post, RoomKind
from protocols.control_words import ControlWord, control_word_in
from protocols.council import words
from protocols.council.events import Reopened
from protocols.mentions import EVERYONE, Mentions
from protocols.routing import Audience, Route, Unaddressed, added_by_edit, route, speaker_among
from protocols.signs import is_progress
from protocols.text import storable
from supervisors import Ref


class Intake:
    def __init__(
        self, services: Services, root: Ref, room: Room, reader: str, history: Sequence[Post]
    ) -> None:
        self.room = room
        self._services, self._root = services, root
        self._answers = Answers(services, room)
        self._chat = services.chats.of(room.channel.id)
        self._reader = reader
        # After a restore from a backup, the chat holds answers that the database has forgotten.
        self.endings = notices.endings_in(history)
        self._obeyed = notices.obeyed_in(history)

    async def arrivals(self, batch: Sequence[Post], *, live: bool) -> AsyncIterator[list[Arrival]]:
        """Runs of arrivals. Each must be committed before the next is asked for."""
        # To capture a plain post twice does nothing, so a live one needs no look-up.
        old = [
            post.id for post in batch if not live or post.edited_at or self._instructs_helix(post)
        ]
        stored = await self._services.db.run(posts.stored, self.room.id, old) if old else {}
        run: list[Arrival] = []
        for post in (post for post in batch if not is_progress(post.key)):
            before = stored.get(post.id)
            if before and (
                before.deleted or not (post.deleted or post.edited_at > before.edited_at)
            ):
                continue
            if run and (control_word_in(post.text) or not run[-1].is_plain):
                # A control word acts on what came before it, and before what comes after it.
                yield run
                run = []
            files = tuple(evolve(file, name=self._clean(file.name)) for file in post.files)
            post = evolve(post, text=self._clean(post.text), files=files)
            if self._chore(post):
                post = evolve(post, text=without_passwords(post.text))
            run.append(await self._arrival(post, before, live))
            stored[post.id] = Stored(post.text, post.edited_at, post.deleted)
        if run:
            yield run

    def _clean(self, text: str) -> str:
        return self._services.credentials.redact(storable(text))

    async def _arrival(self, post: Post, before: Stored | None, live: bool) -> Arrival:
        self._answers.note(post)
        if post.author.kind is not AuthorKind.HUMAN:
            return Arrival(post=post, routing=f"nobody: only people ask, not {post.author.kind}")
        # An instruction asked nobody, so an edit of one is read as a new post.
        if before and not self._instructs_helix(evolve(post, text=before.text)):
            return await self._edit(post, before, live)
        if post.created_at <= (self.room.history_ms or 0):
            return Arrival(post=post, routing="nobody: it was imported as history")
        if directive := self._council_directive(post):
            return self._for_council(post, directive, live)
        mentioned = await self._mentioned(post)
        if (line := self._chore(post)) and (asks := (await self._route(post, mentioned)).asks):
            return self._for_steward(post, next(iter(asks)), line, live)
        return await self._for_seats(post, mentioned, live)

    async def _for_seats(self, post: Post, mentioned: Sequence[str], live: bool) -> Arrival:
        word = control_word_in(post.text)
        if answer := await self._as_answer(post, mentioned, word, live):
            return answer
        if not (mentioned or word) and await self._is_in_council(post):
            return Arrival(post=post, routing=councils.COMMENT)
        where = await self._route(post, mentioned)
        if word and word is not ControlWord.KEEP and post.id in self._obeyed:
            return Arrival(post=post, routing="nobody: it was obeyed already")
        if word and where.asks:
            control_words = ControlWords(self._services, self._root, self.room, post, where.asks)
            return await control_words.obey(word)
        if word and not (mentioned or post.deleted) and await self._is_in_council(post):
            return self._refuse(post, notices.not_for_the_council())
        return self._ask(post, where, live)

    async def _as_answer(
        self, post: Post, mentioned: Sequence[str], word: ControlWord | None, live: bool
    ) -> Arrival | None:
        """A bare `new` or `keep` may answer a question, but not a `stop` that reaches a seat."""
        if post.edited_at or post.deleted or (word and mentioned):
            return None
        if word is ControlWord.STOP and (await self._route(post, mentioned)).asks:
            return None
        if decision := await self._answers.decide(post, mentioned):
            return decision
        if not (seat := self._answers.answer(post, mentioned)):
            return None
        routing = f"{seat}: the answer to its question"
        if others := [
            name for name in mentioned if name in self.room.conversations.keys() - {seat}
        ]:
            arrival = self._ask(post, await self._route(post, others), live)
            return evolve(arrival, routing=f"{routing}; {arrival.routing}")
        return Arrival(post=post, routing=routing)

    def _instructs_helix(self, post: Post) -> bool:
        return bool(
            control_word_in(post.text) or self._council_directive(post) or self._chore(post)
        )

    def _chore(self, post: Post) -> str | None:
        return chores.chore_in(post.text, is_direct=self.room.channel.kind is RoomKind.DIRECT)

    def _for_steward(self, post: Post, seat: str, line: str, live: bool) -> Arrival:
        if post.id in self._obeyed and not (live and post.edited_at):
            return Arrival(post=post, routing="nobody: it was obeyed already")
        if not (post.edited_at or self._is_overdue(post, live)):
            return Arrival(post=post, routing=f"a command, for {seat}", chores={seat: line})
        why_not = chores.edited() if post.edited_at else chores.overdue()
        return Arrival(post=post, routing="nobody: it is refused", notices=[(seat, why_not)])

    def _council_directive(self, post: Post) -> object:
        return words.directive_in(post.text, post.author.name, self.room.conversations)

    def _for_council(self, post: Post, directive: object, live: bool) -> Arrival:
        if post.deleted or post.id in self._obeyed:
            return Arrival(post=post, routing="nobody: it is deleted, or was obeyed already")
        if post.author.name not in self._services.operators(post.channel_id):
            why_not = notices.operators_only()
        elif post.edited_at:
            why_not = notices.edited_directive()
        elif isinstance(directive, words.Unclear):
            why_not = notices.council_usage()
        elif isinstance(directive, words.Summons | Reopened) and self._is_overdue(post, live):
            why_not = notices.council_refused("it was posted too long ago; write it again")
        else:
            return Arrival(post=post, routing=councils.DIRECTIVE, is_for_council=True)
        return self._refuse(post, why_not)

    def _refuse(self, post: Post, why: notices.Notice) -> Arrival:
        said = [(speaker_among(list(self.room.conversations)), why)]
        return Arrival(post=post, routing="nobody: the directive is refused", notices=said)

    async def _is_in_council(self, post: Post) -> bool:
        run, room_id = self._services.db.run, self.room.id
        return bool(post.thread) and await run(councils.sits_in, room_id, post.root)

    def _is_overdue(self, post: Post, live: bool) -> bool:
        age_hours = (time.time() - max(post.created_at, post.edited_at) / 1000) / 3600
        return not live and age_hours > self._services.config.limits.overdue_hours

    async def _edit(self, post: Post, before: Stored, live: bool) -> Arrival:
        was, now = [
            await self._route(version, await self._mentioned(version))
            for version in (evolve(post, text=before.text), post)
        ]
        withdrawn = [self.room.conversations[seat] for seat in was.asks if seat not in now.asks]
        return evolve(self._ask(post, added_by_edit(was, now), live), withdrawn=withdrawn)

    def _ask(self, post: Post, where: Route, live: bool) -> Arrival:
        if (node := self.room.archived_with) and where.asks:
            said = [] if post.id in self._obeyed else [(min(where.asks), notices.archived(node))]
            return Arrival(post=post, routing=f"nobody: `{node}` is archived", notices=said)
        ended = {seat: self.endings.get((post.id, seat), ()) for seat in where.asks}
        asks = {seat: why for seat, why in where.asks.items() if notices.REPLY not in ended[seat]}
        barred = [seat for seat in asks if not self._services.may_ask(seat, post)]
        asks = {seat: why for seat, why in asks.items() if seat not in barred}
        overdue = self._is_overdue(post, live)
        held = {
            s: turns.ENDED_BEFORE if ended[s] else turns.OVERDUE
            for s in asks
            if ended[s] or overdue
        }
        said = [(seat, notices.overdue(seat)) for seat in held if not ended[seat]]
        said += [(seat, notices.not_for_you()) for seat in barred]
        if where.absent:
            said.append((next(iter(where.asks), self._reader), notices.absent(where.absent)))
        return Arrival(
            post=post,
            routing=str(where),
            asks={self.room.conversations[seat]: why for seat, why in asks.items()},
            held={self.room.conversations[seat]: reason for seat, reason in held.items()},
            notices=said,
        )

    async def _mentioned(self, post: Post) -> list[str]:
        mentions, known = Mentions(post.text), {*self._services.config.seats, *EVERYONE}
        if others := mentions.candidates - known:
            known |= await self._chat.people(self._reader, others)
        return mentions.among(known)

    async def _route(self, post: Post, mentioned: Sequence[str]) -> Route:
        config, room = self._services.config, self.room
        audience = Audience(
            kind=room.channel.kind,
            seats=config.seats,
            members=room.conversations,
            unaddressed=self._unaddressed(post),
            default_seat=room.default_seat,
        )
        last_answered = None
        if post.thread and audience.unaddressed is Unaddressed.THREAD:
            last_answered = await self._services.db.run(outbox.last_answered, room.id, post.thread)
        return route(post, mentioned, audience, last_answered)

    def _unaddressed(self, post: Post) -> Unaddressed:
        mapped = self.room.is_mapped_at(post.created_at)
        return self._services.config.unaddressed(self.room.channel.name, mapped=mapped)
