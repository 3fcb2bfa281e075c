"""Where previews are. Each has a door, and each browser that is let in has a host of its own.

    http://DOOR.localhost:7412          the link. It runs Helix's code alone
    http://DOOR-GUEST.localhost:7412    the app

A cookie goes to every port of its host, where a seat with tools can listen. So the host that has
the cookie is not the one that is posted in the channel.
"""

from urllib.parse import urlsplit

from attrs import frozen

_PUBLIC_SECOND_LEVELS = {"ac", "co", "com", "edu", "go", "gov", "ne", "net", "or", "org"}


@frozen
class Place:
    door: str
    guest: str = ""


@frozen
class Origins:
    url: str
    """That of the domain under which they all are."""

    @property
    def domain(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def scheme(self) -> str:
        return urlsplit(self.url).scheme

    def of(self, place: Place) -> str:
        label = "-".join(filter(None, (place.door, place.guest)))
        return self.url.replace("://", f"://{label}.", 1)

    def place_of(self, host_header: str) -> Place | None:
        label, _, domain = host_header.lower().partition(":")[0].partition(".")
        door, _, guest = label.partition("-")
        return Place(door, guest) if domain == self.domain else None

    def share_cookies_with(self, url: str) -> bool:
        """Whether a browser may take a preview and that address for one site."""
        return _site(f"preview.{self.domain}") == _site(urlsplit(url).hostname or "")


def _site(host: str) -> list[str]:
    """What was registered. A suffix that is not known here makes more hosts one site, not fewer."""
    labels = host.rstrip(".").split(".")
    is_national = len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in _PUBLIC_SECOND_LEVELS
    return labels[-3:] if is_national else labels[-2:]
