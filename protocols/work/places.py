"""A line as people name it, and a repository as their clones do. It is quick to import."""

import posixpath
import re
from collections.abc import Sequence

REACH = 10
"""The lines on each side of one that are kept with it, to show it and to know it again."""

_PLACE = re.compile(r"(.+?)(?::|#L)(-?[0-9]{1,12})(?::[0-9]{1,12})?:?", re.DOTALL)
_ADDRESS = re.compile(
    r"(?:[\w+]+://(?:[^/]*@)?(?P<host>[^/:]*)(?::[0-9]*)?|(?:[^/:]*@)?(?P<scp>[^/:]+):)?(?P<path>.*)",
    re.DOTALL,
)


def split(place: str) -> tuple[str, int] | None:
    """The file and the line. Compilers add a column, grep a colon, and git hosts write `#L`."""
    found = _PLACE.fullmatch(place.strip())
    return (found[1], int(found[2])) if found else None


def ending_in(typed: str, paths: Sequence[str]) -> list[str]:
    ending = "/" + typed.replace("\\", "/")
    return [path for path in paths if f"/{path}".endswith(ending)]


def namesakes(typed: str, paths: Sequence[str]) -> list[str]:
    """The paths that share the most of its end, in any case."""
    parts, name = (
        typed.lower().replace("\\", "/").split("/"),
        {path: path.lower() for path in paths},
    )
    best: list[str] = []
    for start in reversed(range(len(parts))):
        ending = "/" + "/".join(parts[start:])
        if not (paths := [path for path in paths if f"/{name[path]}".endswith(ending)]):
            break
        best = paths
    return best


def identity(address: str) -> str:
    """Its host and path, without the protocol, the login, the port or `.git`."""
    found = _ADDRESS.fullmatch(address)
    assert found
    host, path = found["host"] or found["scp"], posixpath.normpath(found["path"]).strip("/")
    path = path.removesuffix(".git").rstrip("/")
    return f"{host}/{path}".lower() if host else f"/{path}"
