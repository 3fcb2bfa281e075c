"""Pytest fixtures. Two environment variables point `site` at a real, disposable server."""

import os
from contextlib import contextmanager

import pytest

from .client import Site
from .server import StandIn


def real_server():
    """The real server's URL and administrator token, if both are given."""
    url = os.environ.get("HELIX_TEST_MATTERMOST_URL")
    token = os.environ.get("HELIX_TEST_MATTERMOST_ADMIN_TOKEN")
    return (url, token) if url and token else None


@contextmanager
def open_site():
    if real := real_server():
        with Site(*real) as site:
            yield site
    else:
        with StandIn() as server, Site(server.url, server.admin_token) as site:
            yield site


@pytest.fixture
def standin():
    with StandIn() as server:
        yield server


@pytest.fixture(scope="module")
def site():
    with open_site() as opened:
        yield opened
