"""The reference deployment's promises. No test runs a container."""

import json
import re

import pytest
import yaml

from helix_actors.doctor.service import Service
from helix_actors.home import Home
from tests.support.helix import PROJECT

DEPLOY = PROJECT / "deploy"
SERVICES = yaml.safe_load((DEPLOY / "mattermost" / "compose.yaml").read_text())["services"]


@pytest.mark.parametrize("service", SERVICES.values(), ids=SERVICES)
def test_an_image_is_pinned_unmodified_private_and_has_no_default_password(service):
    assert re.search(r":\d+\.\d+", service["image"])
    assert service["image"] in (PROJECT / "docs" / "deployment.md").read_text()
    assert not {"build", "command", "entrypoint", "network_mode"} & set(service)
    assert all(port.startswith("127.0.0.1:") for port in service.get("ports", ()))
    assert re.findall(r"\$\{POSTGRES_PASSWORD(..)", str(service["environment"])) == [":?"]


def test_mattermost_is_the_team_edition_with_bots_on_and_calls_ai_and_diagnostics_off():
    assert SERVICES["mattermost"]["image"].startswith("mattermost/mattermost-team-edition:")
    settings = SERVICES["mattermost"]["environment"]
    assert settings["MM_SERVICESETTINGS_ENABLEBOTACCOUNTCREATION"] == "true"
    assert settings["MM_SERVICESETTINGS_ENABLEUSERACCESSTOKENS"] == "true"
    assert settings["MM_LOGSETTINGS_ENABLEDIAGNOSTICS"] == "false"
    plugins = json.loads(settings["MM_PLUGINSETTINGS_PLUGINSTATES"])  # it ignores wrong JSON
    assert plugins["com.mattermost.calls"] == plugins["mattermost-ai"] == {"Enable": False}
    assert plugins["helix"] == {"Enable": True}


def test_what_the_doctor_assumes_of_the_service_is_what_is_shipped(monkeypatch, tmp_path):
    monkeypatch.setenv("SYSTEMD_UNIT_PATH", str(DEPLOY / "systemd"))
    monkeypatch.setenv("HELIX_HOME", "/var/lib/helix")
    shipped, assumed = Service.find(Home.find()), Service.find(Home(tmp_path, tmp_path))
    assert (shipped.is_installed, assumed.is_installed) == (True, False)
    assert (shipped.search_path, shipped.hidden) == (assumed.search_path, assumed.hidden)
