"""Knowing a person's clone for a project's, however each spells the repository's address."""

import re

_ADDRESS = re.compile(
    r"(?:[\w+]+://(?:[^/]*@)?(?P<host>[^/:]*)(?::[0-9]*)?|(?:[^/:]*@)?(?P<scp>[^/:]+):)?(?P<path>.*)",
    re.DOTALL,
)


def identity(address: str) -> str:
    """Its host and path, without the protocol, the login, the port or `.git`."""
    found = _ADDRESS.fullmatch(address)
    assert found
    host, path = found["host"] or found["scp"], found["path"].strip("/")
    path = path.removesuffix(".git").rstrip("/")
    return f"{host}/{path}".lower() if host else f"/{path}"
