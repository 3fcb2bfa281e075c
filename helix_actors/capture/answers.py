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
from protocols.requests import Permission, Question


class Answers:
    def __init__(self, services: Services, room: Room) -> None:
        self._services, self._room = services, room

    def note(self, post: Post) -> None:
        """A request can be answered only after its post has appeared, and while that is there."""
        for asking in self._services.benches.askings():
            is_its_own = post.key and post.key == asking.key and post.author.name == asking.seat
            if post.deleted and asking.post and post.id in (asking.post.id, asking.post.thread):
                asking.rule(Ruling(Verdict.VOID))
            elif is_its_own:
                asking.appear(post)

    async def decide(self, post: Post, mentioned: Sequence[str]) -> Arrival | None:
        """If the post is meant for a request for approval, count it or say why not."""
        if not (reply := approvals.reply_in(post.text)):
            return None
        if reply.code and (arrival := await self._by_code(post, reply, reply.code)):
            return arrival
        waiting = [
            asking
            for asking in self._open_before(post)
            if isinstance(asking.request, Permission)
            and self._is_addressed(asking, post, mentioned)
        ]
        if not waiting or self._question_for(post, mentioned):
            return None
        return await self._without_code(post, reply, waiting)

    def answer(self, post: Post, mentioned: Sequence[str]) -> str | None:
        """If the post answers a question, hand it over, and return the seat that asked."""
        if not (asking := self._question_for(post, mentioned)):
            return None
        files = "".join(f"\n(A file that you cannot open: {file.name})" for file in post.files)
        asking.rule(Ruling(Verdict.ANSWER, post.author.name, post.text + files))
        return asking.seat

    def _question_for(self, post: Post, mentioned: Sequence[str]) -> Asking | None:
        for asking in self._open_before(post):
            is_asked = post.author.id == asking.turn.message.author.id
            if (
                isinstance(asking.request, Question)
                and self._is_addressed(asking, post, mentioned)
                and (is_asked or asking.seat in mentioned or post.author.name in asking.whom())
                and self._services.may_ask(asking.seat, post)
            ):
                return asking
        return None

    async def _by_code(self, post: Post, reply: Reply, code: str) -> Arrival | None:
        for asking in self._open_before(post):
            if asking.code == code and isinstance(asking.request, Permission):
                return self._count(post, reply, asking)
        seat = await self._services.db.run(requests.seat_of, self._room.id, code)
        return self._refuse(post, seat, notices.not_open(code)) if seat else None

    async def _without_code(self, post: Post, reply: Reply, waiting: Sequence[Asking]) -> Arrival:
        """Where there has been another request, a bare word may have been meant for that one."""
        asking = waiting[0]
        ever = await self._services.db.run(
            requests.count_in, self._room.id, asking.turn.message.root
        )
        if ever == 1 and post.thread and not reply.code and asking.is_open:
            return self._count(post, reply, asking)
        codes = [each.code for each in waiting]
        return self._refuse(post, asking.seat, notices.which(reply.word, codes))

    def _count(self, post: Post, reply: Reply, asking: Asking) -> Arrival:
        if post.author.name not in self._services.approvers(asking.seat, post.channel_id):
            return self._refuse(post, asking.seat, notices.approvers_only())
        if reply.is_hedged:
            return self._refuse(post, asking.seat, notices.hedged(asking.code))
        asking.rule(Ruling(reply.verdict, post.author.name, reply.reason))
        return Arrival(post=post, routing=f"{asking.seat}: the decision on {asking.code}")

    def _refuse(self, post: Post, seat: str, why: notices.Notice) -> Arrival:
        routing = f"nobody: it is no valid answer to {seat}"
        return Arrival(post=post, routing=routing, notices=[(seat, why)])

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
