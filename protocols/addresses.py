"""What an operator may give as a workspace's host and source."""

import re

from protocols.refusal import Refused

# A token may stand in the place of an HTTP login, and no person's is so long.
_SECRET = re.compile(
    r"(?<=://)[^\s/:@]*+:[^\s/]+(?=@)|(?:(?<=http://)|(?<=https://))[^\s/:@]{32,}+(?=@)",
    re.IGNORECASE,
)


def without_passwords(text: str) -> str:
    """Each address that had one is still refused."""
    return _SECRET.sub("hidden:hidden", text)


def check_source(source: str) -> None:
    if _SECRET.search(source):
        raise Refused(
            "that address holds a password or a token, which Helix does not store; leave it out, "
            "and give git a credential helper or an SSH key. If you posted it, delete the post"
        )


def check_host(host: str) -> None:
    if _SECRET.search(host):
        raise Refused("that host holds a password; leave it out, and give ssh a key")
    if host.startswith("-") or " " in host or not host.isprintable():
        raise Refused(
            "a host is one word, as `ssh` takes it: an alias, `user@host` or "
            "`ssh://user@host:port`. Put any options in ~/.ssh/config"
        )
