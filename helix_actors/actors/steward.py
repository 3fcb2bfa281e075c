"""Carries out the commands that are written in the chat, through the operator's own actions."""

import logging
import traceback
from datetime import timedelta
from functools import cached_property
from typing import Any

from helix_actors.actors.backlog import Backlog
from helix_actors.actors.messages import OUTBOX, Flush
from helix_actors.actors.rooms import caught_up
from helix_actors.control.actions import Actions
from helix_actors.control.actions.group import Asker, acting, in_chat
from helix_actors.errors import HelixError, root_cause
from helix_actors.services import Services
from helix_actors.store import chores as store
from helix_actors.store.chores import Chore
from protocols import chores, notices
from protocols.control_words import ControlWord
from protocols.notices import Notice
from protocols.text import storable

_MOST_STARTS = 3
"""It may be the chore itself that brings the daemon down."""


class Steward(Backlog):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services, self._db = services, services.db

    async def channels(self) -> list[str]:
        return await self._db.run(store.channels)

    async def take_next(self, channel_id: str) -> bool:
        # Asked first, since a room that is waited for skips the queue.
        if not await self._db.run(store.waits_in, channel_id):
            return False
        await caught_up(self.root, channel_id)  # its post may have been deleted meanwhile
        if chore := await self._db.run(store.claim, channel_id):
            answer = None if chore.post.deleted else await self._answer(chore)
            await self._db.run(store.finish, chore, answer)
            (self.root / OUTBOX).tell(Flush())
            self.proven()
        return chore is not None

    @cached_property
    def _actions(self) -> Actions:
        return Actions(self._services, self.root)

    async def _answer(self, chore: Chore) -> Notice:
        services, post = self._services, chore.post
        is_operator = post.author.name in services.operators(post.channel_id)
        if why_not := self._refusal(chore, is_operator):
            return why_not
        acting.set(post.author.name)
        in_chat.set(Asker(post.channel_id, chore.seat, is_operator, post.author))
        limit = services.chats.of(post.channel_id).post_length
        try:
            if chore.line == ControlWord.DIFF:
                return await self._diff(chore, limit)
            text = await self._perform(chore.line)
        except Exception as raised:
            text = self._explain(root_cause(raised))
        return chores.shown(self._clean(text), limit)

    def _refusal(self, chore: Chore, is_operator: bool) -> Notice | None:
        rule, hours = chores.rule_for(chore.line), self._services.config.limits.overdue_hours
        if chore.starts > (_MOST_STARTS if rule.only_reads else 1):
            return chores.interrupted()
        if not (is_operator or rule.for_everybody):
            return notices.operators_only()
        if not (rule.for_bystanders or self._services.may_ask(chore.seat, chore.post)):
            return notices.not_for_you()
        return chores.overdue() if chore.waited > timedelta(hours=hours) else None

    async def _perform(self, line: str) -> str:
        from helix_actors.cli.in_chat import interpret  # the command line imports the daemon

        if isinstance(call := interpret(line), str):
            return call
        return call.text_of(await self._actions.perform(call.action, call.arguments))

    async def _diff(self, chore: Chore, limit: int) -> Notice:
        arguments = {"room": chore.post.channel_id, "seat": chore.seat}
        found: Any = await self._actions.perform("workspace.diff", arguments)
        branch, summary, patch = (self._clean(found[key]) for key in ("branch", "summary", "patch"))
        return chores.changes(branch, summary, patch, limit, is_cut=found["cut"])

    def _explain(self, error: BaseException) -> str:
        if isinstance(error, HelixError):
            return f"helix: {error}"
        detail = "".join(traceback.format_exception(error))
        self._services.journal.record("chore.crashed", "steward", detail, level=logging.ERROR)
        return "Helix itself failed; see `helix events`"

    def _clean(self, text: str) -> str:
        return self._services.credentials.redact(storable(text))
