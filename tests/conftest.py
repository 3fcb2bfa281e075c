import os
import signal
from collections import defaultdict

import pytest
from hypothesis import settings

from tests.support.helix import Helix
from tests.support.model.server import ModelServer
from tests.support.offline import can_go_offline, go_offline, is_offline

pytest_plugins = ["tests.support.mattermost.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    Helix.forks = True
    # A shell ignores this in a background job, and so would all that the tests start.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if "HELIX_TEST_MATTERMOST_URL" not in os.environ:
        go_offline()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    cases = defaultdict(list)
    for item in items:
        if (sweep := item.get_closest_marker("sweep")) and not item.get_closest_marker(
            "exhaustive"
        ):
            cases[item.path, item.originalname, *sweep.args].append(item)
    for (_, name, stride), same in cases.items():
        # Each test begins elsewhere, so that every vendor and chat has its share.
        for number, item in enumerate(same, start=len(name) % min(stride, len(same))):
            if number % min(stride, len(same)):
                item.add_marker("exhaustive")


def pytest_collection_finish(session):
    """With a real server given, it is for the caller to keep the vendors' programs offline."""
    runs_programs = any(item.path.parent.name != "contract" for item in session.items)
    if runs_programs and not is_offline() and can_go_offline():
        pytest.exit("run these tests, and the server, in a network namespace with only loopback", 1)


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server
