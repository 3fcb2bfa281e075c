"""The daemon's answers, as text for a person."""

from collections.abc import Container, Iterable, Iterator, Sequence
from datetime import datetime
from operator import call
from textwrap import indent
from typing import Any

from protocols.text import plain

Report = dict[str, Any]

safe = plain
"""People's and models' text must not drive the operator's terminal."""


def status(now: Report) -> str:
    database, jail, chat = now["database"], now["confinement"], now["chat"]
    seats: dict[str, Report] = now["seats"]
    problems = {s["connection_problem"] for s in seats.values() if not s["connected"]}
    for room, why in chat["failing_rooms"].items():
        problems.add(why if why in problems else f"the room {room} cannot catch up: {why}")
    page = now["web"]["problem"] or now["web"]["url"]
    connected = sum(seat["connected"] for seat in seats.values())
    summary = [
        ("daemon", f"{'healthy' if now['healthy'] else 'needs attention'}, pid {now['pid']}"),
        ("chat", f"{chat['url'] or 'built-in'}, {connected} of {len(seats)} seats connected"),
        *(("", problem) for problem in sorted(problems)),
        *([("page", page)] if page != chat["url"] else []),
        ("outbox", f"{_cell(chat['unsent'])} unsent, {_cell(chat['set_aside'])} set aside"),
        ("database", database["problem"] or ("embedded" if database["embedded"] else "external")),
        (
            "confinement",
            f"off, so seats are talk-only: {jail['problem']}" if jail["problem"] else "on",
        ),
        *([("disk", "full, so turns wait; make room")] if now["disk_full"] else []),
        ("terminals", f"{now['terminals']['open']} of {now['terminals']['limit']} open"),
    ]
    rows = [
        (
            name,
            s["state"],
            "up" if s["connected"] else "down",
            s["account"],
            s["model"],
            s["tools"],
            s["mailbox"],
        )
        for name, s in seats.items()
    ]
    heading = ("SEAT", "STATE", "CHAT", "ACCOUNT", "MODEL", "TOOLS", "MAILBOX")
    notes = "\n".join(note for name, seat in seats.items() for note in _notes(name, seat))
    return "\n\n".join(filter(None, [table(summary), table([heading, *rows]), notes]))


def seat(now: Report) -> str:
    reason = f": {now['reason']}" if now["reason"] else f", on the account {now['account']}"
    return f"{now['seat']} is {now['state']}{reason}"


def tree(node: Report) -> str:
    return "\n".join(_branch(node, "", ""))


def events(found: Sequence[Report]) -> str:
    return "\n".join(f"{_time(event['at'])}  {_event(event)}" for event in found) or "No events."


def turns(found: Sequence[Report]) -> str:
    columns = ("id", "seat", "state", "room", "asker", "post", "reason")
    rows = [[turn[column] for column in columns] for turn in found]
    return table([["TURN", *map(str.upper, columns[1:])], *rows]) if rows else "No turns."


def turn(now: Report) -> str:
    return f"Turn {now['turn']} is {now['state']}."


def requests(found: Sequence[Report]) -> str:
    shown = (
        f"{r['code']}  {r['seat']}, for {r['asker']} in {r['room']}:{block(r['detail'])}"
        for r in found
    )
    return "\n".join(shown) or "Nothing waits."


def ruling(made: Report) -> str:
    return f"{'Denied' if made['verdict'] == 'deny' else 'Allowed'} {made['code']}."


def rooms(found: Sequence[Report]) -> str:
    rows = [(r["name"], r["chat"], ",".join(r["seats"]), r["posts"], r["id"]) for r in found]
    return table([("ROOM", "CHAT", "SEATS", "POSTS", "ID"), *rows]) if rows else "No rooms."


def moved(move: Report) -> str:
    lines = [f"Moved {move['room']} to {move['target']} ({move['chat']}): {move['posts']} posts."]
    lines += (f"@{seat} goes on with the same conversation." for seat in move["seats"])
    lines += (f"@{seat} will go on with its own once it is invited." for seat in move["absent"])
    return "\n".join(lines)


def documents(found: Sequence[Report]) -> str:
    rows = [
        (
            *(v["name"], v["room"], v["version"], "removed" if v["removed"] else v["size"]),
            *(v["author"], v["turn"], _time(v["created_at"])[:16], v["sha256"][:12]),
        )
        for v in found
    ]
    heading = ("NAME", "ROOM", "VERSION", "BYTES", "AUTHOR", "TURN", "MADE", "SHA-256")
    return table([heading, *rows]) if rows else "No documents."


def fetched(saved: Report) -> str:
    return f"Saved version {saved['version']} as {saved['path']}."


def difference(compared: Report) -> str:
    return str(compared["diff"]).removesuffix("\n") or "They are the same."


def withdrawn(gone: Report) -> str:
    numbers = ", ".join(map(str, sorted(gone["versions"])))
    return f"Removed {gone['name']} from {gone['room']}. Versions erased: {numbers}."


def people(found: Sequence[Report]) -> str:
    rows = [
        (p["name"], "operator" if p["operator"] else "member", "yes" if p["joined"] else "not yet")
        for p in found
    ]
    return table([("NAME", "ROLE", "LOGGED IN"), *rows])


def link(invitation: Report) -> str:
    return str(invitation["link"])


def removed(person: Report) -> str:
    return f"{person['name']} is logged out everywhere."


def reloaded(result: Report) -> str:
    return f"Reloaded. Seats that changed: {', '.join(result['changed']) or 'none'}."


def usage(report: Report) -> str:
    total, since = report["total"], f"since {report['since']} (UTC)"
    rows = [
        (row["name"], *(f"{row[figure]:,}" for figure in total))
        for row in (*report["rows"], {"name": "total", **total})
    ]
    spent = table([[column.upper() for column in (report["by"], *total)], *rows], numbers=total)
    parts = [f"Usage {since}:\n{spent}" if report["rows"] else f"No turns {since}."]
    if gauges := [_gauge(gauge) for gauge in report["budgets"]]:
        heading = ("BUDGET", "FOR", "LIMIT", "USED", "RESERVED", "STATE", "RENEWS")
        parts.append(table([heading, *gauges], numbers=("used", "reserved")))
    return "\n\n".join(parts)


def _gauge(gauge: Report) -> Sequence[object]:
    limit = f"{gauge['limit']:,} {gauge['unit']}/{gauge['per']}"
    drawn = f"{gauge['used']:,}", f"{gauge['reserved']:,}"
    return gauge["name"], gauge["share"], limit, *drawn, gauge["state"], gauge["renews"]


def trace(story: Report) -> str:
    text = "(deleted)" if story["deleted"] else story["text"]
    steps = [
        (story["posted_at"], f"posted by {story['author']} in {story['room']}", text),
        (story["captured_at"], f"captured, and routed to {story['routing']}", ""),
        *(step for turn in story["turns"] for step in _turn_steps(turn)),
        *(_reply_step(reply) for reply in story["replies"]),
    ]
    ordered = sorted(
        (step for step in steps if step[0]), key=lambda s: datetime.fromisoformat(s[0])
    )
    lines = [f"{_time(at)}  {what}{block(body)}" for at, what, body in ordered]
    for turn in story["turns"]:
        reason = f" ({turn['reason']})" if turn["state"] in ("stopped", "failed") else ""
        lines.append(f"turn {turn['id']} of {turn['seat']} is now {turn['state']}{reason}")
        if tokens := _tokens(turn["attempts"]):
            lines.append(f"turn {turn['id']} spent {tokens}")
    return "\n".join(lines)


def _tokens(attempts: Sequence[Report]) -> str:
    spent = {k: sum(a[f"{k}_tokens"] for a in attempts) for k in ("input", "output", "cached")}
    told = "{input:,} input, {output:,} output and {cached:,} cached tokens".format(**spent)
    return told if any(spent.values()) else ""


def _turn_steps(turn: Report) -> Iterator[tuple[str, str, str]]:
    seat = turn["seat"]
    yield turn["queued_at"], f"{seat}: turn {turn['id']} queued ({turn['why']})", ""
    for attempt in turn["attempts"]:
        yield (
            attempt["began_at"],
            f"{seat}: typed, on the account {attempt['account']}",
            attempt["prompt"],
        )
        where = f"{turn['provider']} transcript, after byte {attempt['transcript_offset']}"
        yield attempt["delivered_at"], f"{seat}: the whole prompt was seen in the {where}", ""
        yield attempt["ended_at"], f"{seat}: {attempt['ending']}", ""
    for event in turn["events"]:
        if event["kind"] not in ("turn.answered", "turn.interrupted"):  # the attempt has said so
            yield event["at"], _event(event), ""


def _reply_step(reply: Report) -> tuple[str, str, str]:
    fate = f"posted as {reply['post']}" if reply["post"] else reply["refusal"] or "not yet posted"
    return reply["settled_at"] or reply["queued_at"], f"{reply['seat']}: {fate}", reply["text"]


def _notes(name: str, seat: Report) -> Iterator[str]:
    if seat["reason"]:
        yield f"{name} is {seat['state']}: {seat['reason']}"
    if seat["note"]:
        yield f"{name}: {seat['note']}"
    for conversation in seat["conversations"]:
        if (screen := conversation["blocked_by"]) is not None:
            yield f"{name} is blocked in {conversation['room']} by this screen:{block(screen)}"


def _branch(node: Report, first: str, rest: str) -> Iterator[str]:
    facts = [] if node["state"] == "running" else [node["state"]]
    for name, value in node["details"].items():
        if name not in ("blocked_by", "terminal") and value is not None:
            facts.append(f"{name}={','.join(value) if isinstance(value, list) else value}")
    if node["restarts"] or node["last_exit"]:
        facts.append(f"restarts={node['restarts']} (last: {node['last_exit']})")
    yield f"{first}{node['name']}  {' '.join(facts)}".rstrip()
    for child in node["children"]:
        last = child is node["children"][-1]
        yield from _branch(
            child, rest + ("└─ " if last else "├─ "), rest + ("   " if last else "│  ")
        )


def _event(event: Report) -> str:
    detail, _, more = event["detail"].partition("\n")
    return f"{event['kind']} {event['subject']}{': ' if detail else ''}{detail}{block(more)}"


def block(text: str) -> str:
    return "\n" + indent(plain(text).rstrip(), "    │ ", lambda _: True) if text else ""


def _time(stamp: str) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone():%Y-%m-%d %H:%M:%S.%f}"[:-3]


def table(rows: Iterable[Sequence[object]], numbers: Container[str] = ()) -> str:
    """The columns whose headings are among `numbers` are set to the right."""
    cells = [[_cell(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    pads = [str.rjust if heading.lower() in numbers else str.ljust for heading in cells[0]]
    return "\n".join("  ".join(map(call, pads, row, widths)).rstrip() for row in cells)


def _cell(value: object) -> str:
    return "-" if value is None else str(value)
