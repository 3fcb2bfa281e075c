"""What a room is told when an answer is not coming, or not yet.

A notice's topic is part of its outbox key, so it is said once for a message, whatever restarts.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime

from attrs import frozen

from protocols.chat import Post
from protocols.control_words import MEANINGS, ControlWord, control_word_in
from protocols.transcript import Cause, Trouble

REPLY = "reply"
UNDELIVERABLE = (
    "The chat server keeps rejecting my answer, though it takes this. "
    "I will try again now and then, and an operator can read it with `helix trace`."
)
_COUNCIL_USAGE = (
    "Write `council @seat @seat QUESTION` after my name. In its thread, write `council` and then "
    "`pause`, `resume`, `cancel`, `close comments`, `add @seat`, `remove @seat`, "
    "`reopen FOLLOW-UP` or `plan`. Its status post shows where it stands; `helix council list`, "
    "`show` and `open` are for a terminal."
)
_KEPT = "Your message is kept, and I will answer it"


@frozen
class Notice:
    topic: str
    text: str
    file: tuple[str, bytes] | None = None
    """One to attach: its name and its bytes."""


def endings_in(posts: Iterable[Post]) -> dict[tuple[str, str], set[str]]:
    """By post and seat, the topics of those responses that ended a turn.

    An outbox key reads `post:seat:topic:part`, so the chat knows them if the database does not.
    """
    endings = defaultdict(set)
    for key in (post.key.split(":") for post in posts if post.key):
        if len(key) == 4 and key[2].startswith((REPLY, "failed-", "stopped-")):
            endings[key[0], key[1]].add(key[2])
    return dict(endings)


def obeyed_in(posts: Sequence[Post]) -> set[str]:
    """Those of the posts whose control words the chat shows to have been carried out.

    A `stop` has no response of its own: a notice follows it, on the message that it stopped.
    """
    keys = [(post.key.split(":"), post.created_at) for post in posts if post.key]
    stops = (at for key, at in keys if len(key) == 4 and key[2].startswith("stopped-"))
    last_stop = max(stops, default=0)
    earlier = (
        p
        for p in posts
        if p.created_at <= last_stop and control_word_in(p.text) is ControlWord.STOP
    )
    return {key[0] for key, _ in keys} | {post.id for post in earlier}


def failed(seat: str | None, reason: str, retries: int) -> Notice:
    """With no seat named, there is nothing to be gained by `retry`."""
    cure = f" Write `@{seat} retry` to have me try again." if seat else ""
    return Notice(f"failed-{retries}", f"I could not answer this: {reason}.{cure}")


def stopped(reason: str, retries: int) -> Notice:
    return Notice(f"stopped-{retries}", f"I will not answer this: {reason}.")


def overdue(seat: str) -> Notice:
    return Notice(
        "overdue",
        "This was posted while I was away, too long ago for me to act on unasked. "
        f"Write `@{seat} retry` if you still want an answer.",
    )


def overflow(seat: str, reason: str) -> Notice:
    return Notice(
        "overflow",
        f"I have not taken this on: {reason}. The same goes for any more of yours that I mark with "
        f"🚫. Write `@{seat} retry` once fewer are waiting, and I will answer them.",
    )


def retry_later(seat: str, left: int) -> Notice:
    return Notice(
        "retry-later",
        f"Too many messages are waiting, so I have left {left} for later. "
        f"Write `@{seat} retry` again once fewer are.",
    )


def nothing_to_retry() -> Notice:
    return Notice("nothing", "I have no failed or stopped message of yours here to try again.")


def nothing_to_stop() -> Notice:
    return Notice(
        "nothing",
        "I have no message of yours here to stop. Only an operator can stop somebody else's.",
    )


def operators_only() -> Notice:
    return Notice("refused", "Only an operator can ask for that.")


def renewed() -> Notice:
    return Notice(
        "renewed", "I have started afresh here, and will know only this room's latest posts."
    )


def not_for_you() -> Notice:
    return Notice("refused", "I answer only some people. An operator can add you to my `people`.")


def status(states: Mapping[str, str], mailboxes: Mapping[str, tuple[str | None, int]]) -> Notice:
    """`mailboxes` gives, by seat, whom it is working for here and how many messages wait."""
    rows = ["| Seat | State | Working for | Waiting |", "|---|---|---|---|"]
    for seat, state in states.items():
        asker, waiting = mailboxes.get(seat, (None, 0))
        here = "ready" if state == "working" and not asker else state
        rows.append(f"| {seat} | {here} | {asker or '-'} | {waiting} |")
    return Notice("status", "\n".join(rows))


def manual(seat: str, seats: Sequence[str]) -> Notice:
    names = ", ".join(f"`@{name}`" for name in seats)
    rows = (f"| `@{seat} {word}` | {meaning} |" for word, meaning in MEANINGS.items())
    council = f"An operator can open a council. {_COUNCIL_USAGE}"
    tree = (
        f"`@{seat} workspace help` lists the commands for projects, and `@{seat} order help` those "
        f"for work orders. `@{seat} why FILE:LINE` says where a line of the project came from."
    )
    opening = f"Mention a seat to ask it: {names}. Each also takes these words, on their own:\n"
    return Notice(
        "help",
        "\n".join([opening, "| Write | Effect |", "|---|---|", *rows, "", council, "", tree]),
    )


def council_refused(why: str) -> Notice:
    return Notice("refused", f"That cannot be done: {why}.")


def council_usage() -> Notice:
    return Notice("refused", _COUNCIL_USAGE)


def so_already() -> Notice:
    return Notice("refused", "That is so already, and nothing has changed.")


def edited_directive() -> Notice:
    return Notice("edited", "An edit gives a council no directive. Write a new message.")


def comments_closed() -> Notice:
    return Notice("refused", "The council is closed to comments, so it will not see this.")


def not_for_the_council() -> Notice:
    return Notice(
        "refused",
        "That is a control word, so the council will not see it. Mention the seat that it is for. "
        "An operator stops the council with `council pause` or `council cancel` after my name.",
    )


def no_approver() -> Notice:
    return Notice(
        "no-approver",
        "I needed an approval, and nobody can give one: `helix.toml` names no `operators`, and no "
        "`approvers` for me.",
    )


def approvers_only() -> Notice:
    return Notice("refused", "Only an operator, or one of my approvers, can decide that.")


def not_open(code: str) -> Notice:
    return Notice("refused", f"The request `{code}` is no longer open, so nothing was done.")


def hedged(code: str) -> Notice:
    return Notice(
        "refused",
        f"That request still waits, since an approval can have no other words. Write just "
        f"`allow {code}` or `always {code}`, or else `deny {code}` and what to do instead.",
    )


def which(word: str, codes: Sequence[str]) -> Notice:
    ways = " or ".join(f"`{word} {code}`" for code in codes)
    return Notice("refused", f"Say which request you mean, as in {ways}, or react to its post.")


def absent(seats: Sequence[str]) -> Notice:
    names = ", ".join(f"`@{seat}`" for seat in seats)
    return Notice(
        "absent-" + "+".join(seats),
        f"Not in this room, and so not asked: {names}. A seat answers only where it is a member.",
    )


def archived(node: str) -> Notice:
    return Notice(
        "archived",
        f"This room is in `{node}`, which is archived, so no seat works here. "
        f"An operator can write `workspace restore {node}` after my name.",
    )


def seat_stopped(seat: str) -> Notice:
    return Notice(
        "seat-stopped",
        f"An operator has stopped me. {_KEPT} after `helix seat start {seat}`.",
    )


def cannot_start(reason: str) -> Notice:
    return Notice(
        "cannot-start",
        f"I cannot start: {reason}. {_KEPT} once an operator has put that right (`helix status`).",
    )


def unreachable(reason: str) -> Notice:
    return Notice("unreachable", f"I {reason}. {_KEPT} when I can reach it.")


def checking_out() -> Notice:
    return Notice(
        "checking-out",
        f"I am still getting a copy of this project's repository. {_KEPT} when I have it.",
    )


def no_account(account: str, trouble: Trouble) -> Notice:
    if trouble.cause is Cause.LOGGED_OUT:
        return Notice(
            trouble.cause,
            f"My account `{account}` is logged out, or its key was refused. "
            f"{_KEPT} after an operator runs `helix account login {account}` or replaces the key.",
        )
    if trouble.cause is Cause.UNAVAILABLE:
        return Notice(
            trouble.cause,
            f"My model is not available (`helix status` says why). {_KEPT} when it is.",
        )
    when = "when the limit lifts"
    if trouble.resets_at:
        when += f", at {datetime.fromtimestamp(trouble.resets_at, UTC):%Y-%m-%d %H:%M} UTC"
    return Notice(trouble.cause, f"My account `{account}` has reached its limit. {_KEPT} {when}.")


def blocked(seat: str) -> Notice:
    return Notice(
        "blocked",
        "My program is showing a screen that I do not know, so I am typing nothing into it. "
        f"An operator can read it in `helix status` and answer it with `helix seat attach {seat}`. "
        "Your message is kept.",
    )


def loading() -> Notice:
    return Notice("loading", f"My model is still loading. {_KEPT} as soon as it is ready.")


def no_terminal() -> Notice:
    return Notice("no-terminal", f"Every terminal is in use. {_KEPT} as soon as one is free.")


def disk_full() -> Notice:
    return Notice("disk-full", f"My disk is full. {_KEPT} when an operator has made room.")


def cannot_post(seat: str) -> Notice:
    return Notice(
        f"cannot-post-{seat}",
        f"`@{seat}` has a response for you, but its token is refused. "
        "It will be posted after an operator runs `helix init` again.",
    )


def attached() -> Notice:
    return Notice("attached", f"An operator is at my terminal. {_KEPT} when they leave.")


def silent(seconds: float) -> Notice:
    return Notice(
        "silent",
        f"I am still on this, but have had nothing to report for {seconds:.0f} seconds. "
        "I may be thinking, running a long command or retrying my API.",
    )


def rerouted(channel: str) -> str:
    return f"I can no longer post in `{channel}`, so here is what I had for you there."


def moved_here(room: str, channel_id: str, history: str) -> Notice:
    text = f"The room `{room}` has moved here, and we remember it. Its history is attached."
    return Notice(f"arrived-{channel_id}", text, (f"{room}.md", history.encode()))


def moved_away(room: str, channel_id: str, chat: str) -> Notice:
    text = f"This room has moved to `{room}` ({chat}). Anything asked here now starts afresh."
    return Notice(f"left-{channel_id}", text)
