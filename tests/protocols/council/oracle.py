"""What makes an agreement real, read from the bare record. It uses none of the rules' code."""

import hashlib

from protocols.council import events as e

_MUST_BE_SEEN = e.Opened | e.Reopened | e.Commented | e.Challenged


class FalseAgreement(AssertionError):
    pass


def check_closing(record):
    """Given the events before a `Closed`."""
    faults = {seat: fault for seat, fault in objections(record).items() if fault}
    if faults or not roster(record):
        raise FalseAgreement("\n".join([str(faults), *map(str, enumerate(record, start=1))]))


def roster(record):
    """Each seat, with the number of the event that seated it."""
    seats = dict.fromkeys(record[0].roles, 1)
    for number, event in _numbered(record, e.Added | e.Removed):
        if isinstance(event, e.Added):
            seats[event.seat] = number
        else:
            del seats[event.seat]
    return seats


def objections(record):
    """For each seat on the roster, why it cannot be said to agree, or None."""
    proposals = _numbered(record, e.Proposed)
    must_see = _numbered(record, _MUST_BE_SEEN)[-1][0]
    stances = _numbered(record, e.Agreed | e.Challenged)

    def objection(seat, seated_at):
        own = [(n, stance) for n, stance in stances if stance.seat == seat and n > seated_at]
        # An agreement settles its author's challenges, so if it comes last, none is open.
        if not own or isinstance(own[-1][1], e.Challenged):
            return "missing"
        (agreed_at, agreement), (proposed_at, proposal) = own[-1], proposals[-1]
        if agreement.version != len(proposals) or agreed_at < proposed_at:
            return "stale"
        digest = hashlib.sha256(proposal.text.encode()).hexdigest()
        if agreement.digest not in (digest[:length] for length in range(12, 65)):
            return "forged"
        if not max(must_see, seated_at) <= agreement.seen < agreed_at:
            return "uninformed"
        return None if _goal(record[:proposed_at]) == _goal(record) else "for another goal"

    return {seat: objection(seat, seated_at) for seat, seated_at in roster(record).items()}


def _goal(record):
    reopenings = _numbered(record, e.Reopened)
    return reopenings[-1][1].goal if reopenings else "outcome"


def _numbered(record, kinds):
    return [(n, event) for n, event in enumerate(record, start=1) if isinstance(event, kinds)]
