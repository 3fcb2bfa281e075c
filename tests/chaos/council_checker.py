"""Judges each council by its thread and by what its models did, knowing nothing else of Helix."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass

OPENING = re.compile(r"@\w+ council (?P<seats>(?:@\w+ )+)Decide case (?P<case>\d+)\.")
REFUSAL = "That cannot be done"
DOCUMENT = re.compile(r"\W*council-\d+\.md")
_CLOSING = re.compile(r"#### Council \d+ (has agreed|reached no agreement)")
_AGREED = re.compile(r"agree with version (\d+) \(`(\w+)`\)\.\n\n(.*)", re.S)
_PROPOSAL = re.compile(r"\*\*I propose version (\d+)")
_SAID_ONCE = re.compile(
    r"\*\*(Finding|Challenge|I propose)[\s\S]*|I withdraw.*|#### Council \d+[: ]"
)
_IN_FLIGHT_SECONDS = 2
"""A comment this close to the last agreement may have been overtaken by it."""


@dataclass(frozen=True)
class Agreement:
    """A call to agree, when the model server made it."""

    case: int
    seat: str
    version: int
    hash: str
    had_the_comment: bool
    at: float


@dataclass(frozen=True)
class Sitting:
    opening: object
    seats: list
    case: int
    said: list
    comments: list

    def posts(self, pattern):
        return [post for post in self.said if re.match(pattern, post.text)]

    @property
    def end(self):
        closing = [_CLOSING.match(post.text)[1] for post in self.posts(_CLOSING)]
        return closing[0] if closing else "was refused" if self.posts(REFUSAL) else "did not end"


def sittings(evidence):
    for post in evidence.posts:
        if post.author not in evidence.seats and (found := OPENING.fullmatch(post.text)):
            thread = [each for each in evidence.posts if each.thread == post.id]
            said = [each for each in thread if each.author in evidence.seats]
            comments = [each for each in thread if each.author not in evidence.seats]
            yield Sitting(
                post, re.findall(r"\w+", found["seats"]), int(found["case"]), said, comments
            )


def faults_in(sitting, agreements):
    """Each as its kind and its detail."""
    if sitting.end == "did not end":
        yield "councils unended", "it has no closing post"
    elif sitting.end != "was refused" and not sitting.posts(DOCUMENT):
        yield "lost", "the council's document was not posted"
    once = Counter(_SAID_ONCE.match(post.text)[0] for post in sitting.posts(_SAID_ONCE))
    once["its document"] = len(sitting.posts(DOCUMENT))
    yield from (("duplicated", repr(what)) for what, count in once.items() if count > 1)
    if sitting.end == "has agreed":
        own = [agreement for agreement in agreements if agreement.case == sitting.case]
        yield from (("false agreements", why) for why in _doubts(sitting, own))


def _doubts(sitting, agreements):
    closing = sitting.posts(_CLOSING)[0]
    version, quoted, text = _AGREED.search(closing.text).groups()
    digest = hashlib.sha256(text.encode()).hexdigest()
    proposed = [int(_PROPOSAL.match(post.text)[1]) for post in sitting.posts(_PROPOSAL)]
    if not digest.startswith(quoted) or int(version) != max(proposed, default=0):
        yield f"it closed on version {version}, which is not the text that was last proposed"
    real = [
        each
        for each in agreements
        if each.version == int(version) and digest.startswith(each.hash) and each.at <= closing.at
    ]
    first = {each.seat: each.at for each in reversed(real)}
    if missing := [seat for seat in sitting.seats if seat not in first]:
        yield f"{', '.join(missing)} never agreed with version {version}"
    elif any(post.at + _IN_FLIGHT_SECONDS < max(first.values()) for post in sitting.comments):
        informed = {each.seat for each in real if each.had_the_comment}
        yield from (f"{seat} had not seen the comment" for seat in first.keys() - informed)
