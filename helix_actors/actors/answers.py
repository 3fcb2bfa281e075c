"""Posts that answer what a seat has asked. They go to that request, and make no turn."""

from collections.abc import Sequence

from helix_actors.services import Services
from helix_actors.store import requests
from helix_actors.store.posts import Arrival
from helix_actors.store.rooms import Room
from helix_actors.tools.asking import Asking
from protocols import approvals, notices
from protocols.approvals import Reply, Ruling, Verdict
from protocols.chat import Post, RoomKind
from protocols.requests import Question


class Answers:
    def __init__(self, services: Services, room: Room) -> None:
        self._services, self._room = services, room

    def note_own(self, post: Post) -> None:
        """A request can be answered only by what is written after it has appeared."""
        for asking in self._services.benches.askings():
            if post.key == asking.key and post.author.name == asking.seat:
                asking.appear(post)

    async def take(self, post: Post, mentioned: Sequence[str]) -> Arrival | None:
        reply = approvals.reply_in(post.text)
        if reply and reply.code and (arrival := await self._by_code(post, reply, reply.code)):
            return arrival
        if asking := self._named(post, approvals.hedged_code_in(post.text)):
            return self._refuse(post, asking.seat, notices.hedged(asking.code))
        waiting = [a for a in self._open_before(post) if self._is_addressed(a, post, mentioned)]
        for asking in waiting:
            is_asked = post.author.id == asking.turn.message.author.id
            is_for_them = is_asked or asking.seat in mentioned or post.author.name in asking.whom()
            may_ask = self._services.may_ask(asking.seat, post)
            if isinstance(asking.request, Question) and is_for_them and may_ask:
                files = "".join(f"\n(A file that you cannot open: {f.name})" for f in post.files)
                asking.rule(Ruling(Verdict.ANSWER, post.author.name, post.text + files))
                return Arrival(post=post, routing=f"{asking.seat}: the answer to its question")
        permissions = [a for a in waiting if not isinstance(a.request, Question)]
        return await self._without_code(post, reply, permissions) if reply and permissions else None

    async def _by_code(self, post: Post, reply: Reply, code: str) -> Arrival | None:
        if asking := self._named(post, code):
            return self._decide(post, reply, asking)
        seat = await self._services.db.run(requests.seat_of, self._room.id, code)
        return self._refuse(post, seat, notices.not_open(code)) if seat else None

    async def _without_code(self, post: Post, reply: Reply, waiting: Sequence[Asking]) -> Arrival:
        """Where there has been another request, a bare word may have been meant for that one."""
        asking = waiting[0]
        ever = await self._services.db.run(
            requests.count_in, self._room.id, asking.turn.message.root
        )
        if ever == 1 and post.thread and not reply.code and asking.is_open:
            return self._decide(post, reply, asking)
        codes = [each.code for each in waiting]
        return self._refuse(post, asking.seat, notices.which(reply.word, codes))

    def _decide(self, post: Post, reply: Reply, asking: Asking) -> Arrival:
        if post.author.name not in self._services.approvers(asking.seat, post.channel_id):
            return self._refuse(post, asking.seat, notices.approvers_only())
        asking.rule(Ruling(reply.verdict, post.author.name, reply.reason))
        return Arrival(post=post, routing=f"{asking.seat}: the decision on {asking.code}")

    def _refuse(self, post: Post, seat: str, why: notices.Notice) -> Arrival:
        routing = f"nobody: it is no valid answer to {seat}"
        return Arrival(post=post, routing=routing, notices=[(seat, why)])

    def _named(self, post: Post, code: str | None) -> Asking | None:
        permissions = (a for a in self._open_before(post) if not isinstance(a.request, Question))
        return next((asking for asking in permissions if asking.code == code), None)

    def _open_before(self, post: Post) -> list[Asking]:
        return [
            asking
            for asking in self._services.benches.askings()
            if asking.is_open and asking.post and asking.post.channel_id == post.channel_id
            and asking.post.created_at <= post.created_at
        ]  # fmt: skip

    def _is_addressed(self, asking: Asking, post: Post, mentioned: Sequence[str]) -> bool:
        is_direct = self._room.channel.kind is RoomKind.DIRECT
        in_place = post.thread == asking.turn.message.root or (is_direct and not post.thread)
        return in_place and (not mentioned or asking.seat in mentioned)
