"""What Helix itself answers on the previews' port."""

import json
from functools import cache
from html import escape
from pathlib import Path
from string import Template

from attrs import frozen

from protocols.preview.headers import Headers

_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
        b"connect-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


@frozen
class Answer:
    status: int
    headers: Headers
    body: bytes = b""


def door() -> Answer:
    return _page(200, _file("door.html"))


def data(**fields: str | None) -> Answer:
    headers = [*_HEADERS, (b"content-type", b"application/json")]
    return Answer(200, headers, json.dumps(fields).encode())


def onwards(url: str, cookie: tuple[bytes, bytes]) -> Answer:
    return Answer(303, [*_HEADERS, (b"location", url.encode()), cookie])


def log_in_at(url: str) -> Answer:
    link = f'<a href="{escape(url)}">Log in</a>'
    return _page(401, f"<h1>This preview needs a login</h1><p>{link}</p>")


def ended() -> Answer:
    return _saying(410, "This preview has ended", "An operator can start another.")


def starting() -> Answer:
    answer = _saying(503, "This preview is starting", "This page goes on by itself.")
    return Answer(answer.status, [*answer.headers, (b"refresh", b"1")], answer.body)


def silent() -> Answer:
    return _saying(502, "The app did not answer", "It may be restarting. Try again.")


def unsure() -> Answer:
    return _saying(503, "Your login cannot be checked now", "Try again.")


def misdirected() -> Answer:
    return _saying(421, "There is no preview at this address", "Use the link in its channel.")


def forbidden(why: str) -> Answer:
    return _saying(403, "Helix refused this request", why)


def _saying(status: int, title: str, text: str) -> Answer:
    return _page(status, f"<h1>{escape(title)}</h1><p>{escape(text)}</p>")


def _page(status: int, content: str) -> Answer:
    body = Template(_file("page.html")).substitute(content=content).encode()
    return Answer(status, [*_HEADERS, (b"content-type", b"text/html; charset=utf-8")], body)


@cache
def _file(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")
