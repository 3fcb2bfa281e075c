import os

import pytest
from hypothesis import settings

from tests.support.model.server import ModelServer
from tests.support.offline import go_offline

pytest_plugins = ["tests.support.mattermost.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    if "HELIX_TEST_MATTERMOST_URL" not in os.environ:
        go_offline()


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server
