"""A wrong set-up gets one line that names the cause and the cure."""

import json
import shutil
import socket
from pathlib import Path

import pytest
from ptyprocess import PtyProcessUnicode

from tests.support.helix import Helix
from tests.support.model.script import Run
from tests.support.programs import INSTALLED
from tests.support.talk import open_team


@pytest.fixture
def helix(tmp_path, fragile_site, model):
    with Helix(tmp_path, fragile_site, model, {"ada": {"account": "claude"}}) as helix:
        yield helix


@pytest.fixture
def unused_port():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


def test_a_wrong_configuration(helix):
    helix.config["seats"]["ada"]["modle"] = "sonnet"
    helix.save()
    line = helix.home.config_file.read_text().splitlines().index('modle = "sonnet"') + 1
    assert helix.refusal("up").endswith(
        f"line {line}: seats.ada.modle: unknown key `modle`; did you mean `model`?"
    )


def test_a_missing_key_file(helix):
    (helix.home.state / "claude.key").unlink()
    assert "cannot read the key file of the account `claude`" in helix.refusal("up")


def test_an_unreachable_server(helix, standin):
    channel = helix.site.channel()
    helix.init(channel)
    standin.stop()
    for command in (helix.init_args(channel), ["up"]):
        assert f"cannot reach Mattermost at {standin.url}" in helix.refusal(*command)


def test_an_unreachable_database(helix, unused_port):
    helix.init(helix.site.channel())
    helix.config["database"] = {"url": f"postgresql://me:hunter2222@127.0.0.1:{unused_port}/x"}
    helix.save()
    line = helix.refusal("up")
    assert "PostgreSQL cannot be used" in line
    assert "hunter2222" not in line


def test_a_missing_or_bad_bot_token_and_its_cure(helix):
    assert "run `helix init`" in helix.refusal("up")
    channel = helix.site.channel()
    helix.init(channel)
    tokens = json.loads(helix.home.tokens_file.read_text())
    tokens["ada"]["token"] = "x" * 26
    helix.home.tokens_file.write_text(json.dumps(tokens))
    assert "rejected a bot's token; run `helix init` again" in helix.refusal("up")
    helix.init(channel)
    helix.up()


def test_what_init_refuses(helix, standin):
    site, channel = helix.site, helix.site.channel()
    args = helix.init_args(channel)
    assert "--team is missing" in helix.refusal("init")
    assert "no team `nowhere`" in helix.refusal(*args, "--team", "nowhere")
    assert "no channel `../x`" in helix.refusal(*args, "--channel", "../x")
    standin.bot_creation = False
    assert "Enable Bot Account Creation" in helix.refusal(*args)
    person = site.person("ada")
    assert "a person is already called `ada`" in helix.refusal(*args)
    for token, complaint in [
        ("x" * 26, "rejected the admin token"),
        (person.token, "system admin"),
    ]:
        args[-1].write_text(token)
        assert complaint in helix.refusal(*args)


def test_init_leaves_somebody_elses_bot_alone(helix):
    helix.site.bot("ada")
    assert "a bot that Helix did not make" in helix.refusal(*helix.init_args(helix.site.channel()))
    assert not helix.home.tokens_file.exists()


def test_a_seat_whose_program_cannot_run_is_parked_and_takes_nothing_down(tmp_path):
    seats = {"ada": {"account": "claude"}, "bo": {"account": "gemini"}, "cy": {"account": "codex"}}
    with open_team(tmp_path, seats, up=False) as team:
        helix, accounts = team.helix, team.helix.config["accounts"]
        accounts["claude"]["command"], accounts["gemini"]["command"] = "no-such-program", "false"
        helix.save()
        helix.up()
        missing, failing = team.ask("@ada"), team.ask("@bo")
        assert "npm install -g @anthropic-ai/claude-code" in team.notice(missing, "cannot-start")
        assert "Gemini CLI exited with status 1" in team.notice(failing, "cannot-start")
        team.answer(team.ask("@cy"))
        assert not helix.call("status")["healthy"]
        accounts["claude"]["command"] = str(INSTALLED / "claude")
        helix.save()
        helix.cli("reload")
        team.answer(missing)


@pytest.mark.sweep(3)
def test_without_bubblewrap_seats_only_talk(tmp_path, vendor):
    with open_team(tmp_path, {"ada": {"account": vendor, "tools": "auto"}}, up=False) as team:
        (tmp_path / "bin").mkdir()
        for name in ("node", "unshare", "setpriv"):
            (tmp_path / "bin" / name).symlink_to(Path(shutil.which(name)).resolve())
        team.helix.env["PATH"] = str(tmp_path / "bin")
        team.helix.up()
        assert "talk-only: bubblewrap is not installed" in team.helix.cli("status")
        team.answer(team.ask("@ada", Run(f"touch {tmp_path}/ran")))
        assert not (tmp_path / "ran").exists()


def test_account_login_runs_the_vendors_own_login_in_the_accounts_directory(helix, tmp_path):
    assert "uses the key in claude.key" in helix.refusal("account", "login", "claude")
    # The real logins need their vendors' servers.
    program = tmp_path / "login"
    program.write_text(
        '#!/bin/sh\n[ "$*" = "auth login" ] && [ -z "$LEAK" ] && mkdir -p ~/.claude &&\n'
        """echo '{"accessToken": "made-up-login-token"}' > ~/.claude/.credentials.json\n"""
    )
    program.chmod(0o755)
    helix.config["accounts"]["work"] = {"provider": "claude", "command": str(program)}
    helix.save()
    helix.env["LEAK"] = "from the operator's shell"
    assert "is logged in" in helix.cli("account", "login", "work")
    saved = helix.home.account("work") / ".claude/.credentials.json"
    assert saved.stat().st_mode & 0o077 == 0


@pytest.mark.sweep(3)
def test_account_login_starts_each_real_program(helix, vendor):
    """Offline, each gets as far as its link, or its first request."""
    helix.add_account("work", vendor, key=None)
    command = PtyProcessUnicode.spawn(helix.argv("account", "login", "work"), env=helix.env)
    shown = ""
    while "https://" not in shown:
        shown += command.read()
    command.close(force=True)
    assert "Traceback" not in shown
