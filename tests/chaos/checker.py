"""Judges a run from the outside. It knows nothing of Helix but what people and models can see."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tests.chaos import council_checker

KINDS = (
    "lost",
    "duplicated",
    "misplaced",
    "out of order",
    "orphan processes",
    "asked again",
    "councils unended",
    "false agreements",
)
ANSWER = re.compile(r"answer to (tag[0-9a-f]{8}) from (\w+)")
SET_ASIDE = "I could not answer this: it failed 3 times"
_CONTINUE = "You were interrupted while working on this message"
_POSSIBLY_BEGUN = "This message may have reached you before an interruption"


@dataclass(frozen=True)
class Post:
    id: str
    channel: str
    thread: str
    author: str
    text: str
    at: float
    key: str = ""
    """What a seat marks each of its posts with."""


@dataclass(frozen=True)
class Attempt:
    """A prompt, when the model server first saw it."""

    seat: str
    tag: str
    notes: str
    at: float


@dataclass
class Evidence:
    seats: tuple
    posts: list = field(default_factory=list)
    """The whole chat, each channel's posts in the order shown."""
    direct: dict = field(default_factory=dict)
    """The seat in each direct channel."""
    withdrawn: list = field(default_factory=list)
    """(seat, post id, time) for each post that a seat deleted, which it does only to a copy."""
    attempts: list = field(default_factory=list)
    ends: dict = field(default_factory=dict)
    """For (tag, seat), the time of the first fault at which a transcript held the turn's end."""
    orphans: list = field(default_factory=list)
    """(description, time)"""
    agreements: list = field(default_factory=list)


@dataclass(frozen=True)
class Finding:
    kind: str
    seat: str
    post: str
    at: float
    detail: str


@dataclass
class Verdict:
    findings: list
    apart: dict

    @property
    def counts(self):
        return {kind: sum(found.kind == kind for found in self.findings) for kind in KINDS}


def check(evidence):
    asks = _asks(evidence)
    sittings = list(council_checker.sittings(evidence))
    answers, notices, findings = _responses(evidence, asks)
    in_councils = {post for sitting in sittings for post in sitting.said}
    notices = [post for post in notices if post not in in_councils]
    findings += _repeated_keys(evidence)
    set_aside = _set_aside(asks, answers, notices, findings)
    findings += [
        Finding("lost", seat, ask.id, ask.at, f"{ask.text!r} has no answer")
        for (tag, seat), ask in asks.items()
        if (tag, seat) not in answers and (tag, seat) not in set_aside
    ]
    findings += _out_of_order(asks, answers)
    findings += _asked_again(evidence, asks)
    findings += [
        Finding("duplicated", seat, post, at, "the seat deleted this post of its own")
        for seat, post, at in evidence.withdrawn
    ]
    findings += [Finding("orphan processes", "", "", at, what) for what, at in evidence.orphans]
    findings += [
        Finding(kind, "council", sitting.opening.id, sitting.opening.at, detail)
        for sitting in sittings
        for kind, detail in council_checker.faults_in(sitting, evidence.agreements)
    ]
    apart = {
        "mentions": len({tag for tag, _ in asks}),
        "turns": len(asks),
        **_by_seat(evidence, "answered by", answers),
        **_by_seat(evidence, "ends read from", evidence.ends),
        "continuations": sum(_CONTINUE in a.notes for a in evidence.attempts),
        "possibly begun": sum(_POSSIBLY_BEGUN in a.notes for a in evidence.attempts),
        "set aside": len(set_aside),
        "progress posts": (progress := sum(":progress-" in post.key for post in notices)),
        "other notices": sum(not post.text.startswith(SET_ASIDE) for post in notices) - progress,
        **Counter(f"council {sitting.end}" for sitting in sittings),
    }
    return Verdict(findings, apart)


def _by_seat(evidence, label, turns):
    counts = Counter(seat for _, seat in turns)
    return {f"{label} {seat}": counts[seat] for seat in evidence.seats}


def _asks(evidence):
    """The post behind each (tag, seat) that is owed an answer."""
    asks = {}
    for post in evidence.posts:
        tag = re.search(r"tag[0-9a-f]{8}", post.text)
        if tag and post.author not in evidence.seats:
            named = [*re.findall(r"@(\w+)", post.text), evidence.direct.get(post.channel)]
            asks |= {(tag[0], seat): post for seat in named if seat in evidence.seats}
    return asks


def _responses(evidence, asks):
    answers, notices, findings = {}, [], []
    for post in evidence.posts:
        if post.author not in evidence.seats:
            continue
        if not (said := ANSWER.findall(post.text)):
            notices.append(post)
        for tag, speaker in said:
            ask, turn = asks.get((tag, speaker)), (tag, speaker)
            if not ask or _place(post, post.author) != _place(ask, speaker):
                detail = f"{post.text!r} is post {post.id}, at {_place(post, post.author)}"
                findings.append(Finding("misplaced", speaker, (ask or post).id, post.at, detail))
            if turn in answers:
                detail = f"posts {answers[turn].id} and {post.id}"
                findings.append(Finding("duplicated", speaker, (ask or post).id, post.at, detail))
            answers.setdefault(turn, post)
    return answers, notices, findings


def _repeated_keys(evidence):
    """Of notices, progress posts and councils' posts. An answer is known by its text."""
    first = {}
    for post in evidence.posts:
        if post.key and not ANSWER.search(post.text) and first.setdefault(post.key, post) != post:
            detail = f"posts {first[post.key].id} and {post.id} are both {post.key}"
            yield Finding("duplicated", post.author, post.thread, post.at, detail)


def _place(post, seat):
    return post.channel, post.thread, seat


def _set_aside(asks, answers, notices, findings):
    """A notice names no message, so it excuses one earlier unanswered message of its thread."""
    excused = set()
    for notice in (post for post in notices if post.text.startswith(SET_ASIDE)):
        for turn, ask in asks.items():
            here = (ask.channel, ask.thread or ask.id, turn[1]) == _place(notice, notice.author)
            if here and ask.at <= notice.at and turn not in answers and turn not in excused:
                excused.add(turn)
                break
        else:
            detail = f"notice {notice.id} sets aside nothing that lacks a response"
            findings.append(Finding("duplicated", notice.author, notice.thread, notice.at, detail))
    return excused


def _out_of_order(asks, answers):
    rank = {turn: index for index, turn in enumerate(asks)}
    latest = defaultdict(int)
    for turn, post in answers.items():
        if (ask := asks.get(turn)) and ask.channel == post.channel:
            lane = turn[1], ask.channel
            if rank[turn] < latest[lane]:
                yield Finding("out of order", turn[1], ask.id, post.at, "a later one came first")
            latest[lane] = max(latest[lane], rank[turn])


def _asked_again(evidence, asks):
    for attempt in evidence.attempts:
        turn = attempt.tag, attempt.seat
        if attempt.at > evidence.ends.get(turn, attempt.at):
            detail = f"its end had been on disk for {attempt.at - evidence.ends[turn]:.2f} s"
            yield Finding("asked again", attempt.seat, asks[turn].id, attempt.at, detail)
