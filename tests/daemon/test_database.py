"""PostgreSQL going away, filling up, or being wanted by two daemons."""

import os
import signal
import subprocess
from contextlib import contextmanager

import pytest

from tests.support.helix import Helix, eventually, living
from tests.support.postgres import external_server
from tests.support.talk import open_team

SEATS = {"ada": {"account": "codex"}}


@pytest.fixture
def external(tmp_path):
    with external_server(tmp_path / "external") as server:
        yield server


@contextmanager
def rival(team, tmp_path):
    with Helix(tmp_path / "rival", team.site, team.model, SEATS) as second:
        second.config["database"] = team.helix.config["database"]
        second.save()
        second.home.tokens_file.write_text(team.helix.home.tokens_file.read_text())
        yield second


@pytest.mark.parametrize("victim", ["server", "backend"])
@pytest.mark.sweep(2)
def test_a_killed_embedded_server_is_restarted_and_nothing_is_lost(tmp_path, victim):
    with open_team(tmp_path, SEATS) as team:
        running, _ = team.under_way("ada")
        queued = team.ask("@ada")
        if victim == "server":
            team.helix.kill_postgres()
        else:
            ((pid,),) = team.helix.sql("select pid from pg_locks where locktype = 'advisory'")
            os.kill(pid, signal.SIGKILL)
        team.answered_once_in_order([running, queued, team.ask("@ada")])
        assert team.helix.trace(running)["turns"][0]["failures"] == 0
        assert team.helix.tree()["database"]["restarts"] >= 1


@pytest.mark.exhaustive
def test_an_outage_pauses_work_and_no_rival_slips_in(tmp_path, external):
    with open_team(tmp_path, SEATS, database={"url": external.url}) as team:
        helix = team.helix
        with rival(team, tmp_path) as second:
            assert "another Helix holds this database" in second.refusal("up")
            running, _ = team.under_way("ada")
            programs = helix.descendants()

            external.stop()
            helix.until(lambda now: not now["database"]["connected"] and not living(programs))
            assert "PostgreSQL" in helix.cli("status")
            meanwhile = team.ask("@ada")
            with helix.frozen():
                external.start()
                assert "another Helix holds this database" in second.refusal("up")
            team.answered_once_in_order([running, meanwhile])

            helix.stop()
            second.up()
            team.answer(team.ask("@ada"))


def test_a_daemon_that_loses_its_hold_to_another_ends_its_terminals(tmp_path, external):
    with open_team(tmp_path, SEATS, database={"url": external.url}) as team:
        helix = team.helix
        with rival(team, tmp_path) as second:
            running, hold = team.under_way("ada")
            programs = helix.descendants()
            with helix.frozen():
                cut = "select pg_terminate_backend(pid) from pg_locks where locktype = 'advisory'"
                helix.sql(cut, directory=external.directory)
                helix.sql("delete from holder", directory=external.directory)
                second.up()
                team.answer(running)
                hold.released.set()
            helix.until(lambda now: "another Helix holds" in str(now["database"]["problem"]))
            assert living(programs) == []
            team.helix = second
            team.answered_once_in_order([running, team.ask("@ada")])
            assert "outbox.duplicate" not in helix.log + second.log


def test_status_answers_while_the_database_is_frozen(tmp_path):
    with open_team(tmp_path, SEATS) as team:
        servers = team.helix.running("postgres")
        for process in servers:
            process.suspend()
        question, now = team.ask("@ada"), team.helix.call("status")
        for process in servers:
            process.resume()
        assert (now["healthy"], now["database"]["connected"]) == (False, False)
        team.answered_once_in_order([question])


def test_a_newer_schema_is_refused(tmp_path):
    with open_team(tmp_path, SEATS) as team:
        team.helix.sql("insert into migrations (version) values (999)")
        team.helix.stop()
        assert "from a newer Helix (schema 999" in team.helix.refusal("up")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can mount a small disk")
def test_a_full_disk_pauses_work_and_loses_nothing(tmp_path):
    disk = tmp_path / "home"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", disk], check=True)
    try:
        with open_team(tmp_path, SEATS, limits={"delivery_seconds": 8}) as team:
            running, hold = team.under_way("ada")
            with pytest.raises(OSError, match="No space"), (disk / "filler").open("wb") as filler:  # noqa: PT012
                while True:
                    filler.write(bytes(4096))
            hold.released.set()
            meanwhile = [team.ask("@ada " + os.urandom(7000).hex()) for _ in range(5)]
            eventually(lambda: "No space" in team.helix.log, what=lambda: team.helix.log)
            assert not team.helix.call("status")["healthy"]
            (disk / "filler").unlink()
            team.answered_once_in_order([running, *meanwhile])
            assert team.helix.sql("select max(failures) from turns")[0][0] <= 1
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
