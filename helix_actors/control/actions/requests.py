"""Approvals, for an operator who is not in the room."""

from typing import Literal

from helix_actors.control.actions.group import ActionGroup, Word, acting
from helix_actors.errors import HelixError
from protocols.approvals import Ruling, Verdict
from protocols.requests import Permission
from protocols.text import exact


class Requests(ActionGroup):
    prefix = "request."

    async def list(self) -> object:
        return [
            {
                "code": asking.code,
                "seat": asking.seat,
                "room": asking.turn.conversation.channel.name,
                "asker": asking.turn.message.author.name,
                "turn": asking.turn.id,
                "kind": asking.request.kind,
                "detail": exact(self._services.credentials.redact(asking.request.detail)),
            }
            for asking in self._services.benches.askings()
            if asking.is_open and isinstance(asking.request, Permission)
        ]

    async def answer(
        self, code: Word, verdict: Literal["once", "always", "deny"], reason: str = ""
    ) -> object:
        for asking in self._services.benches.askings():
            is_waiting = asking.is_open and isinstance(asking.request, Permission)
            if is_waiting and asking.code == code.lower():
                asking.rule(Ruling(Verdict(verdict), acting.get(), reason))
                return {"code": asking.code, "verdict": verdict}
        raise HelixError(f"no approval `{code}` is waiting; see `helix request list`")
