"""A backup carries a team's work to another home, and carries no credential."""

import gzip
import io
import json
import os
import shutil
import tarfile
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import trio

from helix_actors.backup.masking import Mask, shareable_config
from helix_actors.backup.restore import restore
from helix_actors.config import DatabaseConfig
from helix_actors.errors import HelixError
from helix_actors.home import Home
from helix_actors.store import access, schema
from tests.support.helix import VENDORS, Helix
from tests.support.model.script import Fail, Hold, Say
from tests.support.postgres import external_server
from tests.support.programs import MADE_UP_KEY
from tests.support.talk import open_team

KEY = MADE_UP_KEY.encode()
LOGIN = "made-up-refresh-token-0123456789"
MEBIBYTE, HUGE = 1 << 20, 1 << 40
ODD_NAME = os.fsdecode(b"caf\xe9\n" + b"x" * 200)


def plant(home, work):
    """What a seat with tools might leave in its working directory."""
    login = home.account("codex") / ".codex" / "auth.json"
    login.parent.mkdir(parents=True)
    login.write_text(json.dumps({"refresh_token": LOGIN}))
    (work / "copied").write_text(f"{home.tokens_file.read_text()} {LOGIN}")
    (work / "across").write_bytes(b"a" * (MEBIBYTE - 9) + KEY + b"z")
    (work / MADE_UP_KEY).symlink_to(MADE_UP_KEY)
    (work / ODD_NAME).write_text("#!/bin/sh")
    (work / ODD_NAME).chmod(0o4755)
    (work / "home").symlink_to(home.state)
    (work / "tokens").symlink_to(home.tokens_file)
    os.mkfifo(work / "fifo")
    work.joinpath(*["deep"] * 150).mkdir(parents=True)
    with (work / "sparse").open("wb") as file:
        file.seek(HUGE // 2)
        file.write(b"middle " + KEY)
        file.truncate(HUGE)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A team that was backed up while it ran, talked on, and then stopped."""
    directory = tmp_path_factory.mktemp("old")
    with open_team(directory) as team:
        helix, everyone = team.helix, "@claude @codex @gemini"
        before = team.ask(everyone, lambda _: Say(f"the key is {MADE_UP_KEY}"))
        team.answers(before, 3)
        helix.quiet()
        work = next(helix.home.conversations.glob("*/work"))
        plant(helix.home, work)
        archive = directory / "backup.tar.gz"
        output = helix.cli("backup", archive)
        while_running = helix.refusal("restore", archive)
        after = team.ask(everyone)
        team.answers(after, 3)
        ids = {turn["seat"]: turn["provider_id"] for turn in helix.trace(before)["turns"]}
        helix.stop()
        yield SimpleNamespace(
            team=team,
            helix=helix,
            archive=archive,
            output=output,
            while_running=while_running,
            work=work.relative_to(helix.home.state),
            before=before,
            after=after,
            provider_ids=ids,
        )


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home", tmp_path / "home")


@pytest.fixture(scope="module")
def external_url(tmp_path_factory):
    with external_server(tmp_path_factory.mktemp("server")) as server:
        yield server.url


@pytest.fixture
def external(saved, home, external_url):
    """Configures the home for an empty external database, and runs queries there."""

    async def fetch(query):
        config = DatabaseConfig(url=external_url)
        async with access.visiting(home, config) as session:
            return [tuple(row) for row in await session.run(lambda db: db.fetch(query))]

    home.state.mkdir()
    settings = saved.helix.home.config_file.read_text()
    home.config_file.write_text(f'{settings}\n[database]\nurl = "{external_url}"\n')
    trio.run(fetch, "drop schema if exists helix, helix_chat cascade")
    return lambda query: trio.run(fetch, query)


@contextmanager
def altered(saved, path, **replacements):
    """A copy of the archive's database and settings, open for more members."""
    with tarfile.open(saved.archive) as old, tarfile.open(path, "w:gz") as new:
        for member in old:
            if not member.name.startswith("conversations"):
                change = replacements.get(member.name.split("/")[-1].split(".")[0], bytes)
                if (data := change(old.extractfile(member).read())) is not None:
                    member.size = len(data)
                    new.addfile(member, io.BytesIO(data))
        yield new


def left_in(home):
    return {path.name for path in home.state.iterdir()} - {"lock"}


@pytest.mark.exhaustive
def test_each_vendor_goes_on_in_a_new_home(saved, tmp_path):
    team = saved.team
    with Helix(tmp_path, team.site, team.model) as helix:
        helix.home.config_file.unlink()
        helix.cli("restore", saved.archive)
        assert helix.home.config_file.read_text() == saved.helix.home.config_file.read_text()
        team.helix = helix
        helix.init(team.channel)
        helix.up()
        question = team.ask("@claude @codex @gemini")
        team.answers(question, 3)
        helix.quiet()

        turns = helix.trace(question)["turns"]
        assert {turn["seat"]: turn["provider_id"] for turn in turns} == saved.provider_ids
        assert sorted(request.vendor for request in team.requests(question)) == list(VENDORS)
        for request in team.requests(question):
            assert any(saved.before["tag"] in prompt for prompt in request.prompts[:-1])
            assert f"answer to {saved.after['tag']}" in request.prompt
        for earlier in (saved.before, saved.after):
            assert len(team.responses(earlier)) == len(team.requests(earlier)) == 3


def test_what_was_under_way_and_then_answered_is_not_repeated(standin, fragile_site, tmp_path):
    seats, archive = {"ada": {"account": "claude"}}, tmp_path / "backup"
    with open_team(tmp_path / "old", seats, site=fragile_site) as team:
        jam, hold = standin.hold_next(bots_only=True), Hold(Say("at last"))
        sending, unsent = team.ask("@ada"), team.ask("@ada")
        running, queued = team.ask("@ada", hold), team.ask("@ada")
        assert hold.reached.wait(60)
        team.helix.trace(queued)
        team.helix.cli("backup", archive)
        jam.release()
        hold.released.set()
        team.answer(queued)
        team.helix.stop()
        with Helix(tmp_path / "new", team.site, team.model, seats) as team.helix:
            team.helix.cli("restore", archive)
            team.helix.init(team.channel)
            sends = standin.hold_next(bots_only=True)
            team.helix.up()
            team.helix.until(
                lambda now: (
                    sends.hits or now["chat"]["unsent"] == now["seats"]["ada"]["mailbox"] == 0
                )
            )
            assert not sends.hits
        for question in (sending, unsent, running, queued):
            assert len(team.responses(question)) == len(team.requests(question)) == 1


@pytest.mark.exhaustive
def test_what_was_retried_stopped_or_failed_after_the_backup_stays_so(fragile_site, tmp_path):
    seats, archive = {"ada": {"account": "codex"}}, tmp_path / "backup"
    with open_team(tmp_path / "old", seats, site=fragile_site) as team:
        retried = team.ask("@ada", Fail("bad_request"))
        team.notice(retried, "failed")
        team.helix.cli("backup", archive)
        team.alice.post(team.channel, "@ada retry", root=retried)
        team.answer(retried)
        stopped, _ = team.under_way("ada")
        team.helix.call("turn.stop", turn=team.helix.trace(stopped)["turns"][0]["id"])
        failed = team.ask("@ada", Fail("bad_request"))
        team.notice(failed, "failed")
        team.helix.stop()
        with Helix(tmp_path / "new", team.site, team.model, seats) as team.helix:
            team.helix.cli("restore", archive)
            team.helix.init(team.channel)
            team.helix.up()
            team.answer(team.ask("@ada"))
            assert [len(team.requests(each)) for each in (retried, stopped, failed)] == [2, 1, 1]
            team.alice.post(team.channel, "@ada retry", root=failed)
            team.answer(failed)


def test_the_archive_is_private_and_holds_no_credential(saved):
    assert saved.archive.stat().st_mode & 0o777 == 0o600
    everything = gzip.decompress(saved.archive.read_bytes())
    bots = json.loads(saved.helix.home.tokens_file.read_text())
    for secret in (MADE_UP_KEY[-20:], LOGIN, *(bot["token"] for bot in bots.values())):
        assert secret.encode() not in everything
    with tarfile.open(saved.archive) as archive:
        files = [member.name for member in archive if not member.isdir()]
        assert not [name for name in files if "/inbox" in name or name == "tables/holder"]
        transcripts = [name for name in files if "/profile-" in name]
        assert len(transcripts) == 3
        for name in transcripts:
            copy, original = archive.extractfile(name).read(), saved.helix.home.state / name
            assert b"the key is " + b"*" * len(KEY) in copy
            assert original.read_bytes().replace(KEY, b"*" * len(KEY)).startswith(copy)


def test_a_working_directory_comes_back_as_it_was(saved, home, external):
    settings = home.config_file.read_text()
    restore(home, saved.archive)
    work, stars = home.state / saved.work, b"*" * len(KEY)
    assert (work / "across").read_bytes() == b"a" * (MEBIBYTE - 9) + stars + b"z"
    assert (work / ODD_NAME).stat().st_mode & 0o7777 == 0o755
    assert (work / "home").readlink() == saved.helix.home.state
    assert (work / "sparse").stat().st_size == HUGE
    assert (work / "sparse").stat().st_blocks < 1000
    with (work / "sparse").open("rb") as file:
        file.seek(HUGE // 2)
        assert file.read(100).rstrip(b"\0") == b"middle " + stars
    assert not (work / "fifo").exists()
    assert "/fifo'" in saved.output
    assert "/deep'" in saved.output
    assert home.config_file.read_text() == settings
    assert left_in(home) == {"helix.toml", "conversations", "workspaces"}
    assert external("select count(*) from turns where state = 'posted'") == [(3,)]
    assert external("select nextval('revisions') > max(revision) from posts") == [(True,)]
    assert external("select count(*) from holder") == [(0,)]


def test_rows_go_from_a_stopped_home_to_a_server_and_back(saved, home, external, external_url):
    def tables(archive):
        with tarfile.open(archive) as members:
            rows = (m for m in members if m.name.startswith("tables/"))
            return {m.name: sorted(members.extractfile(m)) for m in rows}

    first, second = home.state.with_name("first"), home.state.with_name("second")
    saved.helix.cli("backup", first)
    restore(home, first)
    helix = Helix(home.state.parent, saved.team.site, saved.team.model)
    helix.config["database"] = {"url": f"{external_url}&password=made-up"}
    helix.save()
    helix.cli("backup", second)
    assert tables(first) == tables(second)
    assert len(tables(first)["tables/turns"]) == 6
    assert b"password=" not in gzip.decompress(second.read_bytes())

    (helix.home.state / "codex.key").unlink()
    assert "cannot read the key file" in helix.refusal("backup", second)


def test_an_older_schema_is_migrated(saved, home, external, monkeypatch):
    scripts = [*schema.migrations(), "alter table turns rename why to cause"]
    monkeypatch.setattr(schema, "migrations", lambda: scripts)
    restore(home, saved.archive)
    assert external("select count(cause) from turns") == [(3,)]
    assert external("select max(version) from migrations") == [(len(scripts),)]


def test_only_an_empty_home_and_database_are_filled(saved, home, external):
    assert "another Helix is using" in saved.while_running
    assert "conversations is not empty" in saved.helix.refusal("restore", saved.archive)
    restore(home, saved.archive)
    shutil.rmtree(home.conversations)
    home.workspaces.rmdir()
    with pytest.raises(HelixError, match="the database is not empty"):
        restore(home, saved.archive)
    assert left_in(home) == {"helix.toml"}
    assert external("select count(*) from turns") == [(3,)]


def with_fields(**fields):
    return lambda manifest: json.dumps(json.loads(manifest) | fields).encode()


def test_the_first_format_is_restored(saved, home, external, tmp_path):
    with altered(saved, tmp_path / "old", manifest=with_fields(format=1)):
        pass
    restore(home, tmp_path / "old")
    assert external("select count(*) from turns") == [(3,)]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"manifest": with_fields(schema_version=999)}, "newer Helix .schema 999"),
        ({"manifest": with_fields(format=999)}, "newer Helix .format 999"),
        ({"manifest": lambda _: b"[]"}, "not a Helix backup"),
        ({"manifest": lambda _: None}, "not a Helix backup"),
        ({"turns": lambda _: None}, "cut short or damaged"),
        ({"turns": lambda rows: rows + b"nonsense\n"}, "rows do not fit"),
        ({"posts": lambda _: b""}, "rows do not fit"),
    ],
)
def test_wrong_contents_leave_nothing(saved, home, external, tmp_path, change, complaint):
    with altered(saved, tmp_path / "bad", **change):
        pass
    with pytest.raises(HelixError, match=rf"\A.*{complaint}.*\Z"):
        restore(home, tmp_path / "bad")
    assert left_in(home) == {"helix.toml"}
    assert external("select to_regnamespace('helix')") == [(None,)]


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda whole: whole[: len(whole) // 2], "cut short"),
        (lambda whole: whole[:-1], "cut short"),
        (lambda whole: whole[:-8] + bytes(8), "damaged"),
        (lambda _: b"", "not a Helix backup"),
        (lambda _: b"some text", "not a Helix backup"),
    ],
)
def test_a_damaged_file_leaves_nothing(saved, home, tmp_path, damage, complaint):
    (tmp_path / "bad").write_bytes(damage(saved.archive.read_bytes()))
    with pytest.raises(HelixError, match=complaint):
        restore(home, tmp_path / "bad")
    assert not left_in(home)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("../../escaped", tarfile.REGTYPE),
        ("{outside}/escaped", tarfile.REGTYPE),
        ("conversations/c/work/../../../../../escaped", tarfile.REGTYPE),
        ("conversations/c/work/link/escaped", tarfile.REGTYPE),
        ("conversations/c/work/link", tarfile.REGTYPE),
        ("conversations/c/work/hard", tarfile.LNKTYPE),
        ("conversations/c/work/fifo", tarfile.FIFOTYPE),
        ("conversations/c/profile-1", tarfile.SYMTYPE),
        ("tokens.json", tarfile.REGTYPE),
    ],
)
def test_nothing_is_written_out_of_place(saved, home, tmp_path, name, kind):
    with altered(saved, tmp_path / "bad") as archive:
        for path, how in [
            ("conversations/c", tarfile.DIRTYPE),
            ("conversations/c/work", tarfile.DIRTYPE),
            ("conversations/c/work/link", tarfile.SYMTYPE),
            (name.format(outside=tmp_path), kind),
        ]:
            member = tarfile.TarInfo(path)
            member.type, member.linkname = how, str(tmp_path)
            archive.addfile(member)
    with pytest.raises(HelixError, match=r"which no backup does|File exists"):
        restore(home, tmp_path / "bad")
    assert not left_in(home)
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize(
    ("url", "bare"),
    [
        ("postgresql://me:helix-2024@db/helix-2024", "postgresql://me@db/helix-2024"),
        ("postgresql:///helix?password=p&user=me", "postgresql:///helix?user=me"),
        ("postgresql://me@db:5/helix?sslpassword=p", "postgresql://me@db:5/helix"),
    ],
)
def test_the_settings_lose_only_their_password(url, bare):
    shared = shareable_config(f'[database]\nurl = "{url}" # helix-2024\n', Mask(["helix-2024"]))
    assert shared == f'[database]\nurl = "{bare}" # **********\n'
