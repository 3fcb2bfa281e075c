"""What a council accepts, whom it wakes, and when it ends."""

from attrs import evolve

from protocols.council import events as e
from protocols.council.events import Event, Goal, Phase
from protocols.council.plan import BadPlan, canonical
from protocols.council.state import DIGEST_LENGTH, Council, Fate, Member
from protocols.refusal import Refused
from protocols.text import plain

MOST_SEATS = 16
TIMES_ASKED_AGAIN = 2
LONGEST_OUTCOME = 64_000
LONGEST_REMARK = 8_000
MOST_EVENTS = 2_000
"""In one sitting. It ends a seat that goes round in circles within a single turn."""


class Stale(Refused):
    """It was meant for an earlier version."""

    def __init__(self, why: str, version: int) -> None:
        super().__init__(why)
        self.version = version


def admit(council: Council, event: e.Directive | e.Commented | e.Move) -> Event | None:
    """The event as it is to be recorded, or None if it would change nothing."""
    if isinstance(event, e.Directive):
        return _admit_directive(council, event)
    if isinstance(event, e.Commented):
        return event if council.is_sitting and council.takes_comments else None
    if council.phase is not Phase.OPEN:
        raise Refused(f"the council is not in session ({council.phase}); end your turn")
    if event.seat not in council.members:
        raise Refused("you are not on this council; end your turn")
    return _admit_move(council, event)


def due(council: Council, now: float, *, caught_up: bool, spending: int = 0) -> list[Event]:
    """What Helix must do next. `spending` is the tokens of the turns that are still under way."""
    if council.phase is not Phase.OPEN:
        return []
    assert council.opened
    if is_unanimous(council) and caught_up:
        return [e.Closed()]
    if now >= council.deadline:
        return [e.GaveUp(f"its {council.opened.minutes:g} minutes ran out")]
    if is_unanimous(council):
        return []
    if council.tokens + spending >= council.opened.tokens:
        return [e.GaveUp(f"its {council.opened.tokens:,} tokens ran out")]
    if council.last - council.began_after >= MOST_EVENTS:
        return [e.GaveUp(f"it reached {MOST_EVENTS:,} events")]
    return _wakings(council, council.opened.turns)


def is_current(council: Council, version: int | None) -> bool:
    """The one comparison of versions."""
    return version == council.version


def is_informed(council: Council, seen: int) -> bool:
    """Of every challenge, and every word from a person."""
    return seen >= council.must_see


def agrees(council: Council, member: Member) -> bool:
    """Whether it has an agreement that still counts."""
    has_agreed = member.agreed is not None and is_current(council, member.agreed)
    return has_agreed and is_informed(council, member.seen)


def may_close(council: Council) -> bool:
    """But for the room's catching up."""
    return council.phase is Phase.OPEN and is_unanimous(council)


def is_unanimous(council: Council) -> bool:
    return (
        bool(council.members)
        and all(agrees(council, member) for member in council.members.values())
        and not council.open_challenges
    )


def _wakings(council: Council, most_turns: int) -> list[Event]:
    undecided = {s: m for s, m in council.members.items() if not agrees(council, m)}
    idle = {s: m for s, m in undecided.items() if not m.is_busy and m.turns < most_turns}
    woken: list[Event] = [e.Woken(s) for s, m in idle.items() if m.news_at > m.through]
    is_still = not woken and not any(member.is_busy for member in council.members.values())
    objectors = {c.seat for c in council.open_challenges if is_current(council, c.version)}
    for seat, member in idle.items():
        # With no version to judge, or with its objection made, a seat may wait for the others.
        owes_a_stance = council.draft and seat not in objectors
        may_be_asked = member.news_at <= member.through and member.asked_again < TIMES_ASKED_AGAIN
        if may_be_asked and (owes_a_stance or is_still):
            woken.append(e.Woken(seat, asked_again=True))
    if woken or not is_still:
        return woken
    spent = [seat for seat, member in undecided.items() if member.turns >= most_turns]
    if spent:
        return [e.GaveUp(f"{', '.join(spent)} had no turn left")]
    return [e.GaveUp(f"{', '.join(undecided)} did not agree, though asked again")]


def _admit_move(council: Council, move: e.Move) -> Event | None:
    match move:
        case e.Found(text=text):
            found = evolve(move, text=_text(text, LONGEST_REMARK))
            return None if found in council.findings else found
        case e.Proposed():
            return _admit_proposal(council, move)
        case _ if not 0 <= move.seen <= council.last:
            raise Refused(f"there has been no event {move.seen}")
        case e.Challenged():
            return _admit_challenge(council, move)
        case e.Withdrew():
            return _admit_withdrawal(council, move)
        case e.Agreed():
            return _admit_agreement(council, move)


def _admit_proposal(council: Council, proposal: e.Proposed) -> Event | None:
    text = _text(proposal.text, LONGEST_OUTCOME)
    if council.goal is Goal.PLAN:
        try:
            text = _text(canonical(text), LONGEST_OUTCOME, "the plan, once it is indented,")
        except BadPlan as error:
            raise Refused(str(error)) from None
    if council.draft and text == council.draft.text:
        return None
    _check_current(council, proposal.base, "built on")
    return evolve(proposal, text=text)


def _admit_challenge(council: Council, challenge: e.Challenged) -> Event | None:
    text, version = _text(challenge.text, LONGEST_REMARK), council.version_at(challenge.seen)
    if any(c.text == text and c.version >= version for c in council.challenges_by(challenge.seat)):
        return None
    if challenge.seen < council.members[challenge.seat].relented_at:
        raise Refused("this is older than your last stance; if you mean it, raise it again")
    return evolve(challenge, text=text)


def _admit_withdrawal(council: Council, withdrawal: e.Withdrew) -> Event | None:
    number = withdrawal.challenge
    fates = {c.number: c.fate for c in council.challenges if c.seat == withdrawal.seat}
    if fates.get(number) in (None, Fate.UNRESOLVED):
        raise Refused(f"you have no open challenge {number}")
    if fates[number] is not Fate.OPEN:
        return None
    if withdrawal.seen < number:
        raise Refused(f"this is older than challenge {number}; if you mean it, withdraw it again")
    return withdrawal


def _admit_agreement(council: Council, agreement: e.Agreed) -> Event | None:
    if not council.draft:
        raise Refused(f"there is no {council.goal} to agree with yet; propose one")
    _check_current(council, agreement.version, "agreed with")
    digest = council.versions[agreement.version - 1].digest
    if len(agreement.digest) < DIGEST_LENGTH or not digest.startswith(agreement.digest):
        raise Refused(f"that is not the hash of version {agreement.version}")
    member = council.members[agreement.seat]
    if agrees(council, member):
        return None
    if not is_informed(council, agreement.seen) or agreement.seen < member.relented_at:
        raise Refused("there is news that you had not seen; read it, and agree again if you do")
    return agreement


def _check_current(council: Council, version: int, did: str) -> None:
    if not is_current(council, version):
        why = f"you {did} version {version}, but the current one is {council.version}"
        raise Stale(why, version)


def _admit_directive(council: Council, directive: e.Directive) -> Event | None:
    match directive:
        case e.Opened() if council.phase:
            raise Refused("this thread has its council; reopen that, or start a new thread")
        case e.Opened(question=question, roles=roles):
            if not 2 <= len(roles) <= MOST_SEATS:
                raise Refused(f"a council has from 2 to {MOST_SEATS} seats; name each one")
            return evolve(directive, question=_text(question, LONGEST_OUTCOME, "the question"))
        case _ if not council.phase:
            raise Refused("this thread has no council")
        case e.Reopened() if council.is_sitting:
            raise Refused("the council has not finished")
        case e.Reopened(goal=Goal.PLAN) if council.goal is not Goal.PLAN and (
            council.phase is not Phase.AGREED
        ):
            raise Refused("only an agreed outcome can become a plan")
        case e.Reopened(question=question):
            return evolve(directive, question=_text(question, LONGEST_OUTCOME, "the follow-up"))
    return _admit_steering(council, directive)


def _admit_steering(council: Council, directive: e.Directive) -> Event | None:
    match directive:
        case e.Added(seat=seat) if seat in council.members:
            return None
        case e.Added() if len(council.members) >= MOST_SEATS:
            raise Refused(f"a council has {MOST_SEATS} seats at most")
        case e.Removed(seat=seat) if seat not in council.members:
            raise Refused(f"`{seat}` is not on this council")
        case e.Removed() if len(council.members) == 1:
            raise Refused("that is its last seat; cancel the council instead")
        case e.Added() if council.phase is Phase.AGREED:
            raise Refused("it had no part in the agreement; reopen the council first")
        case e.Added() | e.Removed():
            return directive  # also before a reopening
        case _ if not council.is_sitting:
            raise Refused(f"the council has finished ({council.phase})")
    return None if _is_so_already(council, directive) else directive


def _is_so_already(council: Council, directive: e.Directive) -> bool:
    match directive:
        case e.Paused():
            return council.phase is Phase.PAUSED
        case e.Resumed():
            return council.phase is Phase.OPEN
    return isinstance(directive, e.CommentsClosed) and not council.takes_comments


def _text(text: str, longest: int, what: str = "the text") -> str:
    """Texts that differ only in their line endings or outer space are one text."""
    if not (text := plain(text).strip()):
        raise Refused(f"{what} is empty")
    if len(text) > longest:
        raise Refused(f"{what} may have {longest:,} characters at most")
    return text
