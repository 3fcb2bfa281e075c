"""One request to people, from its post to its answer.

It lives only in the task that waits for it. So whatever ends that task, no later answer can act.
"""

import secrets
from contextlib import suppress

import trio

from helix_actors.actors.messages import HERALD, OUTBOX, Flush, Stir
from helix_actors.bell import Bell
from helix_actors.chat.interface import ChatRefused, ChatUnavailable
from helix_actors.services import Services
from helix_actors.store import outbox, requests
from helix_actors.store.conversations import Turn
from protocols import approvals, notices
from protocols.approvals import Ruling, Verdict
from protocols.chat import Post
from protocols.requests import Decision, Permission, Question
from supervisors import Ref

_LOOK_SECONDS = 5
"""A reaction's event can be missed."""
_ENDED = Decision(False, "The turn has ended.")


class Asking:
    def __init__(
        self, services: Services, root: Ref, turn: Turn, request: Permission | Question
    ) -> None:
        self.turn, self.request, self.seat = turn, request, turn.conversation.seat
        self.code = ""
        self.key: str | None = None
        self.post: Post | None = None
        """The post that people answer, once the room has seen it."""
        self.bell = Bell()
        self._services, self._root, self._channel = services, root, turn.message.channel_id
        self._chat = services.chats.of(self._channel)
        self._ruling: Ruling | None = None

    @property
    def is_open(self) -> bool:
        return self.key is not None and self._ruling is None

    def appear(self, post: Post) -> None:
        self.post = self.post or post
        self.bell.ring()

    def rule(self, ruling: Ruling) -> None:
        """The first ruling stands."""
        self._ruling = self._ruling or ruling
        self.bell.ring()

    async def decide(self) -> Decision:
        services, request = self._services, self.request
        if settled := await self._without_asking():
            return settled
        try:
            if refusal := await self._put():
                return refusal
            with trio.move_on_after(services.config.limits.answer_minutes * 60):
                await self._wait()
            self.rule(Ruling(Verdict.EXPIRED))
            assert self._ruling
            assert self.key
            if not await services.db.run(requests.close, self.key, self._ruling):
                return _ENDED
        finally:
            (self._root / HERALD).tell(Stir())
        detail = f"{self.code}, by {self._ruling.by or 'nobody'}"
        services.journal.record(f"request.{self._ruling.verdict}", self.seat, detail, self.turn.id)
        return approvals.decision(self._ruling, request)

    @property
    def _subject(self) -> tuple[str, str]:
        if isinstance(self.request, Question):
            return "question", ""
        return self.request.kind, requests.digest(self.request.subject)

    def whom(self) -> list[str]:
        """Whoever began a council or an order may be nobody in its chat."""
        asker, is_person = self.turn.message.author.name, self.turn.conversation.is_rooms
        approvers = self._services.approvers(self.seat, self._channel)
        is_theirs = asker in approvers or (isinstance(self.request, Question) and is_person)
        return [asker] if is_theirs else sorted(approvers)

    async def _without_asking(self) -> Decision | None:
        db = self._services.db
        if isinstance(self.request, Question):
            return None
        if await db.run(requests.is_granted, self.turn, *self._subject):
            return Decision(True)
        if self.whom():
            return None
        await db.run(outbox.add_notice_for, self.turn.id, notices.no_approver())
        (self._root / OUTBOX).tell(Flush())
        return Decision(False, "This needs an approval, and nobody is named who could give one.")

    async def _put(self) -> Decision | None:
        services, request = self._services, self.request
        shown = approvals.bodies(request, self._chat.post_length, services.credentials.redact)
        if len(shown) > approvals.MOST_POSTS:
            return Decision(False, "That is too long to show to a person. Do it in smaller steps.")
        self.code = await self._fresh_code()
        minutes = services.config.limits.answer_minutes
        how = approvals.how_to_answer(request, self.code, self.whom(), minutes)
        self.key = await services.db.run(
            requests.add, self.turn, self.code, *self._subject, shown, how
        )
        if self.key is None:
            return _ENDED
        services.journal.record("request.asked", self.seat, self.code, self.turn.id)
        (self._root / OUTBOX).tell(Flush())
        return None

    async def _fresh_code(self) -> str:
        """Codes are few. A late answer to one request must not find another under the same."""
        while True:
            code = approvals.code_from(secrets.randbits(32))
            is_recent = await self._services.db.run(requests.is_recent, code)
            if not is_recent and all(a.code != code for a in self._services.benches.askings()):
                return code

    async def _wait(self) -> None:
        async with trio.open_nursery() as nursery:
            offered = isinstance(self.request, Question)
            while self._ruling is None:
                with trio.move_on_after(_LOOK_SECONDS):
                    await self.bell.wait()
                if self.post and self._ruling is None and isinstance(self.request, Permission):
                    if not offered:
                        offered = True
                        nursery.start_soon(self._offer_reactions, self.post.id)
                    await self._read_reactions(self.post.id)
            nursery.cancel_scope.cancel()

    async def _offer_reactions(self, post_id: str) -> None:
        """So that an answer is one click. A seat's own reactions count for nothing."""
        with suppress(ChatRefused, ChatUnavailable):
            for emoji in approvals.OFFERED:
                await self._chat.react(self.seat, post_id, emoji)

    async def _read_reactions(self, post_id: str) -> None:
        with suppress(ChatRefused, ChatUnavailable):
            reactions = await self._chat.reactions(self.seat, post_id)
            approvers = self._services.approvers(self.seat, self._channel)
            if ruling := approvals.ruling_in(reactions, approvers):
                self.rule(ruling)
