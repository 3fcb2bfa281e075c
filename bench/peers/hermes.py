"""Hermes's gateway, from its own environment, with a fresh home and a scripted model."""

import json
import subprocess
import sys
from contextlib import contextmanager

from tests.support.helix import PROJECT, eventually
from tests.support.model.local import MODEL
from tests.support.model.script import Say
from tests.support.model.server import ModelServer
from tests.support.offline import is_offline
from tests.support.programs import MADE_UP_KEY
from tests.support.talk import TAG

PROGRAM = PROJECT / ".cache" / "hermes" / "bin" / "hermes"
# Of its commands, only `chat`, `version` and the dashboard look for updates.
NO_CALLS_HOME = {
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    "model_catalog": {"enabled": False},
    "computer_use": {"cua_telemetry": False},
}
# These would run in the next contender's time. Leaving them out can only favour Hermes.
NO_AFTERTHOUGHTS = {
    "auxiliary": {"title_generation": {"enabled": False}},
    "memory": {"nudge_interval": 0},
    "skills": {"creation_nudge_interval": 0},
    "curator": {"enabled": False},
}
READY = "WebSocket connected and authenticated", "Press Ctrl+C to stop"


class Gateway:
    def __init__(self, team, bot, model):
        self.home = team.helix.directory / "hermes"
        self.home.mkdir()
        self.process = None
        self._log = self.home / "logs" / "gateway.log"
        self._env = {
            "HOME": str(self.home),
            "HERMES_HOME": str(self.home),
            "HERMES_DISABLE_LAZY_INSTALLS": "1",
            "PATH": "/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "MATTERMOST_URL": team.site.url,
            "MATTERMOST_TOKEN": bot.token,
            "MATTERMOST_ALLOWED_USERS": team.alice.id,
            "MATTERMOST_HOME_CHANNEL": team.room(bot).id,  # or it asks for one in every thread
            "MATTERMOST_REPLY_MODE": "thread",  # or each mention in a room interrupts the last
        }
        account = {"provider": "custom", "base_url": model.base_url("hermes")}
        account |= {"api_key": MADE_UP_KEY, "default": MODEL, "context_length": 1_000_000}
        config = {"model": account, **NO_CALLS_HOME, **NO_AFTERTHOUGHTS}
        (self.home / "config.yaml").write_text(json.dumps(config))

    def up(self):
        # No setting stops the download of this list, but a fresh copy does.
        (self.home / "models_dev_cache.json").write_text('{"custom": {"models": {}}}')
        self._log.unlink(missing_ok=True)
        output = self.home / "output.log"
        with output.open("w") as log:
            self.process = subprocess.Popen(
                [PROGRAM, "gateway", "run"],
                env=self._env,
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

        def is_ready():
            assert self.process.poll() is None, output.read_text()
            return self._log.exists() and all(line in self._log.read_text() for line in READY)

        eventually(is_ready, what=output.read_text)

    def stop(self):
        self.process.terminate()
        self.process.wait(60)


def answer(request):
    return Say(f"answer to {TAG.findall(request.prompt)[-1]}")


@contextmanager
def open_gateway(team, bot):
    if not PROGRAM.exists():
        sys.exit("Hermes is not installed: run `make .cache/hermes/installed`")
    if not is_offline():
        sys.exit("Hermes runs only in a network namespace: leave it out with --contenders")
    with ModelServer(answer) as model:
        gateway = Gateway(team, bot, model)
        try:
            gateway.up()
            yield gateway
        finally:
            gateway.process.kill()
            gateway.process.wait()
