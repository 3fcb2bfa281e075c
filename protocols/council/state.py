"""Where a council stands: its record, folded. Nothing here refuses; `rules` has done that."""

import hashlib
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum

from attrs import evolve, field, frozen

from protocols.council import events as e
from protocols.council.events import Event, Goal, Phase

DIGEST_LENGTH = 12
"""How much of the SHA-256 a seat must quote."""


@frozen
class Version:
    number: int
    text: str
    author: str
    digest: str
    goal: Goal
    event: int
    """The number of the one that proposed it."""


class Fate(StrEnum):
    OPEN = "open"
    WITHDRAWN = "withdrawn"
    SETTLED = "settled by its author's agreement"
    UNRESOLVED = "unresolved: its author was removed"


@frozen
class Challenge:
    number: int
    """That of its event."""
    seat: str
    text: str
    version: int
    """The latest that its author had seen."""
    fate: Fate = Fate.OPEN


@frozen
class Member:
    role: str
    agreed: int | None = None
    """The version. It counts only while that is the current one."""
    seen: int = 0
    """What it had seen when it agreed."""
    relented_at: int = 0
    """When it joined, or last agreed or withdrew. No stance from before that is taken."""
    news_at: int = 0
    """The latest event that is a reason to wake it."""
    through: int = 0
    """The latest event that its finished turns have dealt with."""
    missed: bool = False
    """Its last turn failed, so it may know nothing of what came before."""
    is_busy: bool = False
    turns: int = 0
    asked_again: int = 0


@frozen
class Council:
    last: int = 0
    phase: Phase | None = None
    opened: e.Opened | None = None
    question: str = ""
    goal: Goal = Goal.OUTCOME
    members: Mapping[str, Member] = field(factory=dict)
    versions: tuple[Version, ...] = ()
    challenges: tuple[Challenge, ...] = ()
    findings: tuple[e.Found, ...] = ()
    must_see: int = 0
    """The latest challenge, or word from a person."""
    takes_comments: bool = True
    began_after: int = 0
    """The event before its latest opening."""
    deadline: float = 0
    paused_at: float = 0
    tokens: int = 0
    reason: str = ""

    @property
    def version(self) -> int:
        return len(self.versions)

    @property
    def current(self) -> Version | None:
        return self.versions[-1] if self.versions else None

    @property
    def draft(self) -> Version | None:
        """What can be agreed: a plan is not agreed by agreeing with the outcome that it is for."""
        return self.current if self.current and self.current.goal is self.goal else None

    @property
    def is_sitting(self) -> bool:
        return self.phase in (Phase.OPEN, Phase.PAUSED)

    @property
    def open_challenges(self) -> Sequence[Challenge]:
        return [challenge for challenge in self.challenges if challenge.fate is Fate.OPEN]

    def challenges_by(self, seat: str) -> Sequence[Challenge]:
        """Those that are open."""
        return [c for c in self.challenges if c.seat == seat and c.fate is Fate.OPEN]

    def version_at(self, event: int) -> int:
        return bisect_right(self.versions, event, key=lambda version: version.event)

    def after(self, event: Event, now: float) -> "Council":
        council = evolve(self, last=self.last + 1)
        if isinstance(event, e.Directive):
            return _after_directive(council, event, now)
        if isinstance(event, e.Move):
            return _after_move(council, event)
        match event:
            case e.Commented():
                return _with_news(evolve(council, must_see=council.last))
            case e.Woken(seat, asked_again):
                member = council.members[seat]
                counts = {
                    "turns": member.turns + 1,
                    "asked_again": member.asked_again + asked_again,
                }
                return _with(council, seat, is_busy=True, **counts)
            case e.Rested(seat, through, tokens, failed):
                member = council.members[seat]
                # What a failed turn passed over was never read, so it is not built on.
                through = through if member.missed else max(through, member.through)
                council = evolve(council, tokens=council.tokens + tokens)
                return _with(council, seat, is_busy=False, through=through, missed=failed)
            case e.Closed():
                return _ended(council, Phase.AGREED, "")
            case e.GaveUp(reason):
                return _ended(council, Phase.NO_AGREEMENT, reason)


def _after_directive(council: Council, directive: e.Directive, now: float) -> Council:
    match directive:
        case e.Opened(question=question, roles=roles):
            # By name, since stored JSON does not keep the order of its keys.
            members = {seat: Member(roles[seat]) for seat in sorted(roles)}
            return _begun(evolve(council, opened=directive, members=members), question, now)
        case e.Reopened(_, question, goal):
            return _begun(evolve(council, goal=goal), question, now)
        case e.Added(_, seat, role):
            member = Member(role, relented_at=council.last, news_at=council.last)
            return evolve(council, members={**council.members, seat: member})
        case e.Removed(_, seat):
            rest = {name: member for name, member in council.members.items() if name != seat}
            return _fated(evolve(council, members=rest), lambda c: c.seat == seat, Fate.UNRESOLVED)
        case e.Paused():
            return _at_rest(evolve(council, phase=Phase.PAUSED, paused_at=now))
        case e.Resumed():
            deadline = council.deadline + now - council.paused_at
            return _with_news(evolve(council, phase=Phase.OPEN, deadline=deadline))
        case e.CommentsClosed():
            return evolve(council, takes_comments=False)
        case e.Cancelled(by):
            return _ended(council, Phase.CANCELLED, f"{by} cancelled it")


def _after_move(council: Council, move: e.Move) -> Council:
    match move:
        case e.Found(seat):
            return _with_news(evolve(council, findings=(*council.findings, move)), but=seat)
        case e.Proposed(seat, text):
            digest = hashlib.sha256(text.encode()).hexdigest()
            version = Version(council.version + 1, text, seat, digest, council.goal, council.last)
            return _with_news(evolve(council, versions=(*council.versions, version)), but=seat)
        case e.Challenged(seat, text, seen):
            challenge = Challenge(council.last, seat, text, council.version_at(seen))
            challenges = (*council.challenges, challenge)
            council = evolve(council, challenges=challenges, must_see=council.last)
            return _with_news(_with(council, seat, agreed=None), but=seat)
        case e.Withdrew(seat, number):
            council = _fated(council, lambda c: c.number == number, Fate.WITHDRAWN)
            return _with(council, seat, relented_at=council.last)
        case e.Agreed(seat, version, _, seen):
            council = _fated(council, lambda c: c.seat == seat, Fate.SETTLED)
            stance = {"agreed": version, "seen": seen, "relented_at": council.last}
            return _with(council, seat, **stance, asked_again=0)


def _begun(council: Council, question: str, now: float) -> Council:
    """Each sitting has the whole of the limits, and starts with no agreement."""
    assert council.opened
    members = {
        seat: Member(member.role, relented_at=council.last, missed=True)
        for seat, member in council.members.items()
    }
    return _with_news(
        evolve(
            council,
            phase=Phase.OPEN,
            question=question,
            members=members,
            must_see=council.last,
            takes_comments=True,
            began_after=council.last - 1,
            deadline=now + council.opened.minutes * 60,
            tokens=0,
            reason="",
        )
    )


def _ended(council: Council, phase: Phase, reason: str) -> Council:
    return _at_rest(evolve(council, phase=phase, reason=reason))


def _at_rest(council: Council) -> Council:
    members = {seat: evolve(member, is_busy=False) for seat, member in council.members.items()}
    return evolve(council, members=members)


def _with(council: Council, seat: str, **changes: object) -> Council:
    member = evolve(council.members[seat], **changes)  # type: ignore[arg-type]
    return evolve(council, members={**council.members, seat: member})


def _with_news(council: Council, but: str | None = None) -> Council:
    members = {
        seat: member if seat == but else evolve(member, news_at=council.last)
        for seat, member in council.members.items()
    }
    return evolve(council, members=members)


def _fated(council: Council, chosen: Callable[[Challenge], bool], fate: Fate) -> Council:
    challenges = tuple(
        evolve(challenge, fate=fate)
        if challenge.fate is Fate.OPEN and chosen(challenge)
        else challenge
        for challenge in council.challenges
    )
    return evolve(council, challenges=challenges)
