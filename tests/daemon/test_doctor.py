"""Each of `helix doctor`'s checks, with its link whole and then really broken."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
import trio

from helix_actors.cpu.weights import DEFAULT, FALLBACK, HubModel, fallback_record
from helix_actors.doctor.findings import Level, run_check
from protocols.vendors import VENDORS
from tests.support.growing import LOGIN_TOKEN, LOGS_IN, dead_address, listing, script
from tests.support.helix import PROJECT, Helix
from tests.support.postgres import external_server
from tests.support.programs import MADE_UP_KEY
from tests.support.talk import open_team

ADA = {"ada": {"account": "claude"}}


class Report:
    def __init__(self, helix):
        units = helix.env.setdefault("SYSTEMD_UNIT_PATH", str(helix.directory / "units"))
        Path(units).mkdir(exist_ok=True)
        done = helix.run("doctor", "--json")
        assert not done.stderr
        self.text, self.checks = done.stdout, json.loads(done.stdout)["checks"]
        self.failed = {(c["seat"], c["check"]) for c in self.checks if c["level"] == "failed"}
        assert done.returncode == bool(self.failed)
        assert MADE_UP_KEY not in self.text

    def on(self, check, seat=None):
        (found,) = (c for c in self.checks if (c["seat"], c["check"]) == (seat, check))
        return f"{found['level']}: {found['detail']}"

    def only_failure(self, check, seat=None):
        assert self.failed == {(seat, check)}, self.text
        return self.on(check, seat)


@pytest.fixture
def helix(tmp_path, site, model):
    """One seat, in the built-in room."""
    with Helix(tmp_path, site, model, {"ada": {"account": "claude"}}) as helix:
        del helix.config["mattermost"]
        helix.save()
        yield helix


@pytest.fixture
def team(tmp_path, site):
    seats = {**ADA, "bo": {"account": "claude"}}
    with open_team(tmp_path, seats, site=site, up=False) as team:
        yield team


def use(helix, **account):
    helix.config["accounts"]["claude"] = {key: str(value) for key, value in account.items()}
    helix.save()


def contents(home):
    """But for the database's files, which a start and a stop rewrite."""
    files = (path for path in home.state.rglob("*") if not path.is_relative_to(home.postgres))
    return {path: path.is_file() and path.read_bytes() for path in files}


@pytest.mark.exhaustive
def test_a_whole_team_passes_with_the_daemon_down_or_up(tmp_path, site):
    with open_team(tmp_path, site=site, up=False) as team:
        helix, before = team.helix, contents(team.helix.home)
        report = Report(helix)
        assert not report.failed, report.text
        assert contents(helix.home) == before
        assert "start it with `helix up`" in report.on("daemon")
        for name, vendor in VENDORS.items():
            assert (
                report.on("program", name)
                == f"ok: {vendor.title} {vendor.tested_version}, as tested"
            )
            assert report.on("membership", name) == f"ok: it is in ~{team.channel.name}"
        helix.up()
        report = Report(helix)
        assert not report.failed, report.text
        assert str(helix.process.pid) in report.on("daemon")
        assert report.on("daemon", "codex") == "ok: it is ready"
        shown = helix.cli("doctor")
        assert "@gemini" in shown
        assert not [
            bot
            for bot in json.loads(helix.home.tokens_file.read_text()).values()
            if bot["token"] in shown
        ]


def test_no_home_is_made(helix):
    shutil.rmtree(helix.home.state)
    report = Report(helix)
    assert not report.failed
    assert "the defaults" in report.on("configuration")
    assert not helix.home.state.exists()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a directory away")
def test_another_users_home_is_left_alone(helix):
    os.chown(helix.home.state, 12345, 12345)
    assert "another user's" in helix.refusal("doctor")


def test_a_wrong_configuration(helix):
    helix.home.config_file.write_text("\n[seets]\n")
    report = Report(helix)
    assert "line 2: seets: unknown key" in report.only_failure("configuration")
    assert report.on("confinement").startswith("ok")


def test_the_program(helix):
    program, key = helix.directory / "bin" / "claude", "claude.key"
    use(helix, provider="claude", command=program, api_key_file=key)
    assert "npm install -g @anthropic-ai/claude-code" in Report(helix).only_failure(
        "program", "ada"
    )
    script(program, "echo 0.0.1")
    tested = VENDORS["claude"].tested_version
    assert Report(helix).on("program", "ada").endswith(f"claude-code@{tested}`")
    # A shim works in a shell, but what it leads to is not in the jail.
    script(program, f"exec {script(helix.directory / 'elsewhere', f'echo {tested}')}")
    assert "version manager's shim" in Report(helix).only_failure("program", "ada")


@pytest.fixture
def under_tmp():
    with tempfile.TemporaryDirectory(dir="/tmp") as directory:
        yield Path(directory)


def test_the_service(helix, under_tmp):
    units = helix.directory / "units"
    (units / "helix.service.d").mkdir(parents=True)
    program = script(under_tmp / "claude", "echo 0.0.1")
    helix.env["PATH"] = f"{program.parent}:{helix.env['PATH']}"
    use(helix, provider="claude", command=program, api_key_file="claude.key")

    def with_settings(*lines):
        home = f"Environment=HELIX_HOME={helix.home.state}"
        text = "\n".join(["[Service]", home, *lines])
        (units / "helix.service.d" / "override.conf").write_text(text)
        return Report(helix).on("systemd", "ada")

    assert with_settings().startswith("note: if you install the service: PrivateTmp hides")
    shutil.copy(PROJECT / "deploy" / "systemd" / "helix.service", units)
    assert with_settings().startswith(f"failed: PrivateTmp hides {program}")
    assert with_settings("Environment=HELIX_HOME=/srv/another").startswith("note")
    assert with_settings(f"BindReadOnlyPaths={program.parent}").startswith("ok")
    assert with_settings("PrivateTmp=no") == f"ok: the service finds {program}"

    use(helix, provider="claude", api_key_file="claude.key")
    empty, path = f"Environment=PATH={units}", f'Environment=A=b "PATH={program.parent}"'
    assert "`claude` is not on the service's PATH" in with_settings("PrivateTmp=no", empty)
    assert with_settings("PrivateTmp=no", path).startswith("ok")
    program.write_text("#!/usr/bin/env node\nconsole.log('0.0.1')\n")
    assert "`node` is not on the service's PATH" in with_settings("PrivateTmp=no", path)

    use(helix, provider="claude", command="/bin/true", api_key_file="/home/alice/claude.key")
    assert with_settings().startswith("failed: ProtectHome hides /home/alice/claude.key")


def test_the_login_or_key(helix):
    (helix.home.state / "claude.key").write_text(f"export KEY={MADE_UP_KEY}")
    assert "the secret alone" in Report(helix).only_failure("login", "ada")
    program = script(
        helix.directory / "claude", f'[ "$1" = --version ] && exec echo 0.0.1\n{LOGS_IN}'
    )
    use(helix, provider="claude", command=program)
    assert "helix account login claude" in Report(helix).only_failure("login", "ada")
    helix.cli("account", "login", "claude")
    report = Report(helix)
    assert not report.failed
    assert LOGIN_TOKEN not in report.text


def test_confinement(helix):
    script(
        helix.directory / "bin" / "bwrap", "echo 'No permissions to create a namespace' >&2; exit 1"
    )
    helix.env["PATH"] = f"{helix.directory / 'bin'}:{helix.env['PATH']}"
    assert "allow it to create user namespaces" in Report(helix).only_failure("confinement")


def test_an_external_database(helix):
    with external_server(helix.directory / "server") as server:
        helix.config["database"] = {"url": server.url}
        helix.save()
        before = contents(helix.home)
        assert Report(helix).on("database") == "ok: external; the first start sets it up"
        assert contents(helix.home) == before
        schemas = "select nspname from pg_namespace where nspname like 'helix%'"
        assert helix.sql(schemas, directory=server.directory) == []
        helix.up()
        helix.stop()
        assert "at schema" in Report(helix).on("database")
        helix.sql("insert into migrations (version) values (999)", directory=server.directory)
        assert "upgrade Helix" in Report(helix).only_failure("database")
    with dead_address() as url:
        helix.config["database"] = {"url": url.replace("http://", "postgresql://me:hunter2222@")}
        helix.save()
        report = Report(helix)
    assert "PostgreSQL cannot be used" in report.only_failure("database")
    assert "hunter2222" not in report.text


def test_a_damaged_embedded_database(team):
    (team.helix.home.postgres / "data" / "global" / "pg_control").unlink()
    report = Report(team.helix)
    assert "the embedded PostgreSQL ended" in report.only_failure("database")
    assert report.on("token", "ada").startswith("ok")


@pytest.mark.exhaustive
def test_tokens_and_membership_and_their_cure(team):
    helix, site, archived = team.helix, team.site, team.site.channel()
    helix.init(archived)
    site.archive(archived)
    site.remove(team.channel, "bo")
    tokens = json.loads(helix.home.tokens_file.read_text())
    tokens["ada"]["token"] = "x" * 26
    helix.home.tokens_file.write_text(json.dumps(tokens))
    helix.config["seats"]["cy"] = {"account": "claude"}
    helix.save()
    report = Report(helix)
    assert report.failed == {("ada", "token"), ("bo", "membership"), ("cy", "token")}
    assert "rejected the bot's token" in report.on("token", "ada")
    assert f"not in ~{team.channel.name}; invite it" in report.on("membership", "bo")
    assert "helix seat add cy --admin-token-file" in report.on("token", "cy")
    for seat in helix.config["seats"]:
        helix.cli("seat", "add", seat, *helix.init_args(team.channel)[-2:])
    assert not Report(helix).failed

    with dead_address() as url:
        helix.config["mattermost"]["url"] = url
        helix.save()
        assert "cannot reach Mattermost" in Report(helix).on("token", "ada")


def test_a_local_server(helix):
    def verdict(url, **settings):
        use(helix, provider="local", base_url=url, **settings)
        return Report(helix).on("endpoint", "ada")

    with dead_address() as url:
        assert verdict(url).startswith("failed: cannot reach")
    with listing("llama3.2:latest", "qwen3") as url:
        assert verdict(url, model="llama3.2") == f"ok: {url} serves llama3.2"
        assert verdict(url, model="qwen").endswith("no model `qwen`; did you mean `qwen3`?")
        assert verdict(f"{url}/api", model="qwen3").startswith("note")
    with listing("one.gguf") as url:
        assert verdict(url, model="any").startswith("note")
    with listing(key="another") as url:
        assert "wants another key" in verdict(url, api_key_file="claude.key")


def test_the_model_on_the_cpu(helix):
    use(helix, provider="local")
    models = helix.home.models
    assert Report(helix).on("model", "ada").endswith("`helix up` downloads it")
    HubModel.named(FALLBACK).path(models).mkdir(parents=True)
    fallback_record(models).write_text("the disk was full")
    assert "too small to be useful" in Report(helix).on("model", "ada")
    HubModel.named(DEFAULT).path(models).mkdir(parents=True)
    assert Report(helix).on("model", "ada").startswith(f"ok: {DEFAULT}")
    (helix.directory / "sitecustomize.py").write_text("import sys; sys.modules['mistralrs'] = None")
    helix.env["PYTHONPATH"] = str(helix.directory)
    assert "`cpu` extra" in Report(helix).only_failure("model", "ada")


def test_what_the_daemon_reports(helix):
    helix.config["accounts"]["codex"]["command"] = "no-such-program"
    helix.config["seats"] |= {"bo": {"account": "claude"}}
    helix.save()
    helix.up()
    helix.cli("seat", "stop", "ada")
    helix.cli("seat", "switch", "bo", "codex")
    helix.config["seats"]["cy"] = {"account": "claude"}
    helix.save()
    report = Report(helix)
    assert report.on("daemon", "ada").endswith("run `helix seat start ada`")
    assert report.on("daemon", "bo").startswith("failed: it is parked")
    assert report.on("daemon", "cy").endswith("run `helix reload`")
    assert ("bo", "program") in report.failed  # of the account that it was switched to


async def test_a_check_that_hangs_or_crashes_is_a_finding(autojump_clock):
    async def crash():
        raise KeyError("x")

    for check, words in ((trio.sleep_forever, "no answer in"), (crash, "KeyError")):
        found = await run_check("daemon", check)
        assert found.level is Level.FAILED
        assert words in found.detail
