"""Setting a line's edits beside the orders' records, as far as the asker may know them."""

from collections.abc import Collection, Sequence
from typing import Any

from attrs import define, field

from helix_actors.services import Services
from helix_actors.store import ledger as store
from helix_actors.store.ledger import Dossier
from helix_actors.work import ledger
from protocols.work import events as e
from protocols.work.ledger import Edit, How, Trace
from protocols.work.likeness import Excerpt
from protocols.work.patches import Lines
from protocols.workspace import Workspace

Described = dict[str, Any]

_MOST_CLAIMS = 30
_WIDEST_LINE = 400


@define
class Inquiry:
    services: Services
    workspace: Workspace
    rooms: Collection[str] | None
    """Those that the asker may see, if not all."""
    _dossiers: dict[int, Dossier] = field(factory=dict)
    _entries: dict[str, tuple[Dossier, e.Committed | e.Undone]] = field(factory=dict)

    async def trace(self, commit: str | None, path: str, line: int | Excerpt) -> Trace | str:
        workspace, machine = self.workspace, self.services.machine(self.workspace)
        found = await machine.run(ledger.trace, workspace, commit, path, line)
        if isinstance(found, Trace):
            await self._look_up(found.edits)
        return found

    async def explain(self, trace: Trace) -> Described:
        told: dict[str, Described] = {}
        edits, is_cut = list(trace.edits), trace.is_cut
        while edits and (edit := edits.pop(0)).commit not in told:
            if original := await self._original(edit):
                edits, is_cut = list(original.edits), original.is_cut
            told[edit.commit] = self._describe(edit, is_copy=original is not None)
        line = {"path": trace.path, "line": trace.line.number, "text": self._fit(trace.line.text)}
        return {"commit": trace.commit, **line, "edits": [*told.values()], "cut": is_cut}

    async def _look_up(self, edits: Sequence[Edit]) -> None:
        commits = [edit.commit for edit in edits]
        numbers = [number for edit in edits for number in edit.claims[:_MOST_CLAIMS]]
        for each in await self.services.db.run(store.dossiers, self.workspace.id, commits, numbers):
            self._dossiers[each.order.id] = each
            steps = [step for step in each.order.done if step.commit != step.parent]
            self._entries |= {step.commit: (each, step) for step in steps}
            self._entries |= {undo.commit: (each, undo) for undo in each.order.undone}

    async def _original(self, edit: Edit) -> Trace | None:
        """The history of a line that an undo put back, or that a squash or a rebase copied."""
        match self._entries.get(edit.commit):
            case (dossier, e.Undone(step=step)) if edit.how is How.ADDED:
                order = dossier.order
                before = order.done[step - 1].parent if step else order.base
                found = await self.trace(before, edit.path, edit.after)
                return found if isinstance(found, Trace) else None
            case None:
                for order in (each.order for each in self._claimed(edit) if each.order.done):
                    found = await self.trace(order.done[-1].commit, edit.path, edit.after)
                    if isinstance(found, Trace) and found.edits[0].commit in self._entries:
                        return found
        return None

    def _claimed(self, edit: Edit) -> list[Dossier]:
        found = (self._dossiers.get(number) for number in edit.claims[:_MOST_CLAIMS])
        return [each for each in found if each and each.place.is_known_in(self.rooms)]

    def _describe(self, edit: Edit, *, is_copy: bool) -> Described:
        told: Described = {
            "by": "person",
            "how": edit.how.value,
            "commit": edit.commit,
            "author": self._fit(edit.author),
            "at": edit.at,
            "subject": self._fit(edit.message.partition("\n")[0]),
            "path": edit.path,
            "line": edit.after.number,
            "before": self._lines(edit.before),
            "after": self._lines(edit.after.lines),
        }
        withheld = told | {"by": "withheld", "subject": None}  # which may quote the request
        if entry := self._entries.get(edit.commit):
            is_known = entry[0].place.is_known_in(self.rooms)
            return told | self._intent(*entry) if is_known else withheld
        if self.rooms is not None and len(self._claimed(edit)) < len(edit.claims):
            return withheld
        if is_copy:
            return told | {"by": "copy"}
        return told | {"by": "claim", "claims": edit.claims} if edit.claims else told

    def _intent(self, dossier: Dossier, event: e.Committed | e.Undone) -> Described:
        order, channel, post = dossier.order, dossier.place.channel, dossier.post
        told = {
            "order": order.id,
            "request": self._redact(order.opened.request),
            "asked_by": order.opened.by,
            "council": order.opened.council,
            "step": event.step,
            "step_text": self._redact(order.steps[event.step - 1]) if event.step else None,
            "room": dossier.place.room,
            "link": channel and post and self.services.chats.of(channel).link(channel, post, None),
        }
        if isinstance(event, e.Undone):
            return {"by": "undo", **told, "undone_by": event.by}
        return {"by": "order", **told, "seat": event.seat, "turn": event.turn}

    def _lines(self, lines: Lines) -> Described:
        return {"first": lines.first, "lines": [*map(self._fit, lines.texts)]}

    def _fit(self, text: str) -> str:
        """It is cut last, so that no credential is halved."""
        text = self._redact(text)
        return text if len(text) <= _WIDEST_LINE else f"{text[:_WIDEST_LINE]}…"

    def _redact(self, text: str) -> str:
        return self.services.credentials.redact(text)
