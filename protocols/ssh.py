"""How `ssh` is run, and what its failures mean."""

import shlex

from protocols.text import plain

_NOT_FOUND = 127
_LONGEST_REASON = 300
_ALWAYS = (
    "StrictHostKeyChecking=yes",
    # What the user's configuration adds for their own sessions has no place in Helix's.
    *("RemoteCommand=none", "ClearAllForwardings=yes", "ForwardX11=no", "ControlMaster=no"),
    *("ConnectTimeout=15", "ServerAliveInterval=5", "ServerAliveCountMax=3"),
)
ATTENDED = ("-t", *(f"-o{option}" for option in _ALWAYS))
UNATTENDED = ("-T", "-oBatchMode=yes", *ATTENDED[1:])

_CURES = {
    "REMOTE HOST IDENTIFICATION HAS CHANGED": "its host key has changed; find out why before you "
    "replace it in known_hosts",
    "Host key verification failed": "its host key is not known; as the user that runs Helix, run "
    "`ssh {host}` once, and check the key",
    "Permission denied (": "it refused the login; give the user that runs Helix a key that it "
    "accepts, without a passphrase or in an agent",
}


def to_outpost(host: str, *words: str) -> list[str]:
    """A login shell, since the PATH of a bare command lacks what users install for themselves."""
    script = shlex.join(["exec", "helix", "outpost", *words])
    return ["--", host, shlex.join(["exec", "sh", "-lc", script])]


def why_it_ended(host: str, status: int, last_words: str) -> str:
    if status == _NOT_FOUND:
        return "`helix` is not on the PATH of a login shell there; install Helix on that host"
    for sign, cure in _CURES.items():
        if sign in last_words:
            return cure.format(host=host)
    lines = plain(last_words).strip().splitlines()
    return lines[-1][-_LONGEST_REASON:].rstrip(".") if lines else "the connection was cut"
