"""What may pass between a browser and an app that nobody has vouched for. Names are lower-case."""

import re
from collections.abc import Iterable

Headers = list[tuple[bytes, bytes]]

_COOKIE = b"helix-preview"
# Mattermost's would come only if its domain were set up to cover the previews'.
_NOT_THE_APPS = {_COOKIE, b"__Host-" + _COOKIE, b"MMAUTHTOKEN", b"MMUSERID", b"MMCSRF"}
_FOR_ONE_HOP = {b"connection", b"keep-alive", b"proxy-authorization", b"te", b"upgrade"}
_KEPT_FROM_THE_APP = {*_FOR_ONE_HOP, b"cookie", b"x-forwarded-proto"}
_KEPT_FROM_THE_BROWSER = {
    *_FOR_ONE_HOP,
    # These would outlast the preview, or reach beyond its host.
    *(b"alt-svc", b"cache-control", b"clear-site-data", b"strict-transport-security"),
    *(b"nel", b"report-to", b"reporting-endpoints", b"referrer-policy"),
    b"cross-origin-opener-policy",
}
_WEBSOCKET = [(b"connection", b"Upgrade"), (b"upgrade", b"websocket")]
_DOMAIN = re.compile(rb";\s*domain\s*=[^;]*", re.IGNORECASE)
_LOOPBACK = re.compile(rb"\Ahttps?://(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\])(:\d+)?(/+|\Z)")
_RESTRAINTS = [
    # The page runs on the viewer's network. It may load a CDN's files, and talks only to its app.
    (
        b"content-security-policy",
        b"default-src 'self' https: data: blob: 'unsafe-inline' 'unsafe-eval'; "
        b"connect-src 'self' data: blob:; frame-src 'self' data: blob:; object-src 'self'; "
        b"form-action 'self'; frame-ancestors 'self'",
    ),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),  # no hold on the tab that opened it
    (b"cache-control", b"private, no-cache"),
]


def value_of(headers: Headers, name: bytes) -> str:
    return next((value.decode("latin-1") for key, value in headers if key == name), "")


def login_cookie(value: bytes, scheme: str) -> tuple[bytes, bytes]:
    secure = b"; Secure" if scheme == "https" else b""
    cookie = b"%s=%s; Path=/; HttpOnly; SameSite=Lax" % (_cookie_name(scheme), value)
    return b"set-cookie", cookie + secure


def logins_in(headers: Headers, scheme: str) -> list[bytes]:
    """There may be several, since a page can add one of that name for a longer path."""
    pairs = (cookie.partition(b"=") for cookie in _cookies(headers))
    return [value for name, _, value in pairs if name == _cookie_name(scheme)]


def is_from_elsewhere(method: bytes, headers: Headers, origin: str) -> bool:
    """Whether another origin's page made the request. Only following a link is let through."""
    if value_of(headers, b"origin") not in ("", origin):
        return True
    is_a_link = method == b"GET" and value_of(headers, b"sec-fetch-dest") == "document"
    return value_of(headers, b"sec-fetch-site") in ("same-site", "cross-site") and not is_a_link


def installs_a_worker(headers: Headers) -> bool:
    """A service worker would go on answering for its host after the preview's end."""
    return bool(value_of(headers, b"service-worker"))


def towards_app(headers: Headers, scheme: str) -> Headers:
    kept = [(name, value) for name, value in headers if name not in _KEPT_FROM_THE_APP]
    if cookies := [each for each in _cookies(headers) if _is_the_apps(each)]:
        kept.append((b"cookie", b"; ".join(cookies)))
    hop = _WEBSOCKET if _is_websocket(headers) else [(b"connection", b"close")]
    return [*kept, (b"x-forwarded-proto", scheme.encode()), *hop]


def towards_browser(status: int, headers: Headers) -> Headers:
    kept = []
    for name, value in headers:
        if name == b"set-cookie":
            kept += [(name, _DOMAIN.sub(b"", value))] if _is_the_apps(value) else []
        elif name == b"location":  # the app's own loopback is not the viewer's
            kept.append((name, _LOOPBACK.sub(b"/", value)))
        elif name not in _KEPT_FROM_THE_BROWSER:
            kept.append((name, value))
    return [*kept, *(_WEBSOCKET if status == 101 else _RESTRAINTS)]


def _cookie_name(scheme: str) -> bytes:
    return b"__Host-" + _COOKIE if scheme == "https" else _COOKIE


def _cookies(headers: Headers) -> Iterable[bytes]:
    lines = (value for name, value in headers if name == b"cookie")
    return filter(None, (cookie.strip() for line in lines for cookie in line.split(b";")))


def _is_the_apps(cookie: bytes) -> bool:
    return cookie.partition(b"=")[0].strip() not in _NOT_THE_APPS


def _is_websocket(headers: Headers) -> bool:
    return value_of(headers, b"upgrade").lower() == "websocket"
