"""Where previews are. Each has a host of its own, since a cookie goes to every port of its host."""

from urllib.parse import urlsplit

_PUBLIC_SECOND_LEVELS = {"ac", "co", "com", "edu", "go", "gov", "ne", "net", "or", "org"}


def origin_of(key: str, base: str) -> str:
    return base.replace("://", f"://{key}.", 1)


def is_host_of(origin: str, host_header: str) -> bool:
    return host_header.lower().partition(":")[0] == urlsplit(origin).hostname


def may_share_cookies(base: str, url: str) -> bool:
    """Whether a browser may take a preview and that address for one site."""
    return _site(origin_of("preview", base)) == _site(url)


def _site(url: str) -> list[str]:
    """What was registered. A suffix that is not known here makes more hosts one site, not fewer."""
    labels = (urlsplit(url).hostname or "").rstrip(".").split(".")
    is_national = len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in _PUBLIC_SECOND_LEVELS
    return labels[-3:] if is_national else labels[-2:]
