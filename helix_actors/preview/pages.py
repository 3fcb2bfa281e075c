"""What Helix itself answers on the previews' port."""

from html import escape

from attrs import frozen

from protocols.preview.headers import Headers

KNOCK = "/.helix-preview"
"""Where the login page asks whether its browser has been let in."""

_HEADERS = [
    (b"content-type", b"text/html; charset=utf-8"),
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
        b"connect-src 'self'; frame-ancestors 'none'",
    ),
    (b"cache-control", b"no-store"),
]
_TOP = """<!doctype html><html lang="en"><title>Helix preview</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><style>
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 34rem; margin: 20vh auto 0; padding: 0 1rem }
code { display: block; padding: 1em; border-radius: 0.5em; background: #8882; user-select: all }
</style>"""
_KNOCKING = f"""<script type="module">
while ((await fetch("{KNOCK}").catch(() => null))?.status === 401) {{
  await new Promise((wake) => setTimeout(wake, 500));
}}
location.reload();
</script>"""


@frozen
class Answer:
    status: int
    headers: Headers
    body: bytes


def door(command: str, cookie: tuple[bytes, bytes]) -> Answer:
    text = (
        "Write this in the work order's channel, and this page goes on by itself. "
        "Never write a code that somebody else gives you: it would let their browser in."
    )
    more = f"<code>{escape(command)}</code>{_KNOCKING}"
    return _page(401, "This preview needs a login", text, [cookie], more)


def admitted() -> Answer:
    return _page(200, "You are logged in", "")


def ended() -> Answer:
    return _page(404, "There is no preview here", "If it has ended, an operator can start another.")


def starting() -> Answer:
    refresh = [(b"refresh", b"1")]
    return _page(503, "This preview is starting", "This page goes on by itself.", refresh)


def silent() -> Answer:
    return _page(502, "The app did not answer", "It may be restarting. Try again.")


def forbidden(why: str) -> Answer:
    return _page(403, "Helix refused this request", why)


def _page(
    status: int, title: str, text: str, headers: Headers | None = None, more: str = ""
) -> Answer:
    body = f"{_TOP}<h1>{escape(title)}</h1><p>{escape(text)}</p>{more}"
    return Answer(status, [*_HEADERS, *(headers or ())], body.encode())
