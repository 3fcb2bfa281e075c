"""HTTP straight to a server: a client would add cookies, and the environment's proxy."""

import ssl
from functools import cache
from pathlib import Path

import httpx2


@cache
def _verifying() -> ssl.SSLContext:
    return ssl.create_default_context()


def tls_for(url: str) -> ssl.SSLContext | None:
    return _verifying() if url.startswith("https:") else None


def transport(
    url: str, limits: httpx2.Limits, socket: Path | None = None
) -> httpx2.AsyncHTTPTransport:
    # Given no context, httpx2 would spend 20 ms on loading certificates that it will not use.
    tls = tls_for(url) or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return httpx2.AsyncHTTPTransport(tls, limits=limits, uds=str(socket) if socket else None)
