import json

import pytest

from protocols.vendors import VENDORS
from tests.support.helix import PROJECT
from tests.support.programs import INSTALLED


@pytest.mark.parametrize("vendor", VENDORS.values(), ids=VENDORS)
def test_the_version_called_tested_is_the_one_that_the_tests_run(vendor):
    installed = json.loads((INSTALLED.parent / vendor.package / "package.json").read_text())
    assert installed["version"] == vendor.tested_version
    manual = (PROJECT / "docs" / "vendors.md").read_text()
    assert f"`{vendor.package}` | {vendor.tested_version} |" in manual
