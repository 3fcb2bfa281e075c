import pytest

from tests.support.helix import PAIRINGS, VENDORS
from tests.support.mattermost import Site


@pytest.fixture(scope="module", params=VENDORS)
def vendor(request):
    return request.param


@pytest.fixture(scope="module", params=["mattermost", "built-in"])
def chat(request):
    return request.param


@pytest.fixture(
    scope="module",
    params=PAIRINGS,
    ids="-".join,
)
def pairing(request):
    """Each provider, and each chat server, at least once."""
    return request.param


@pytest.fixture
def fragile_site(standin):
    """A team on a stand-in of the test's own, which it may break."""
    with Site(standin.url, standin.admin_token) as site:
        yield site
