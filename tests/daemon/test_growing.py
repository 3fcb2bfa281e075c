"""From the built-in room to a team, one command a step: `helix seat add`, then `helix init`."""

import json
import shutil
from pathlib import Path

import pytest

from helix_actors.config import load_config
from tests.support.growing import LOGS_IN, converse, dead_address, listing, script
from tests.support.helix import Helix, eventually
from tests.support.mattermost.client import unique
from tests.support.programs import INSTALLED, MADE_UP_KEY
from tests.support.talk import open_team


@pytest.fixture
def helix(tmp_path, site, model):
    """With no helix.toml, and no vendor's program on its PATH."""
    with Helix(tmp_path, site, model) as helix:
        helix.home.config_file.unlink()
        (tmp_path / "bin").mkdir()
        for name in ("node", "bwrap", "unshare", "setpriv"):
            (tmp_path / "bin" / name).symlink_to(Path(shutil.which(name)).resolve())
        helix.env |= {"PATH": str(tmp_path / "bin"), "HF_HUB_OFFLINE": "1"}
        yield helix


def install(helix, *vendors):
    for vendor in vendors:
        (helix.directory / "bin" / vendor).symlink_to(INSTALLED / vendor)


def real(helix, vendor):
    """The options for a seat on the real program and the scripted model."""
    return (
        *("--provider", vendor, "--command", INSTALLED / vendor),
        *("--base-url", helix.model.base_url(vendor)),
        *("--api-key-file", helix.home.state / f"{vendor}.key"),
    )


def start_in_the_built_in_room(helix):
    """The default seat, whose model is never downloaded, and free ports."""
    helix.home.config_file.write_text("# mine\n[http]\nport = 0\n[web]\nport = 0\n")
    helix.up()


def init_args(helix, channel=None):
    return *helix.init_args(channel or helix.site.channel()), "--url", helix.site.url


def accounts_by_seat(helix):
    return {name: seat.account[0] for name, seat in load_config(helix.home).seats.items()}


def account_in_use(helix, seat):
    return helix.call("status")["seats"][seat]["account"]


def test_one_command_logs_in_and_adds_the_seat_and_is_safe_to_repeat(helix):
    program = script(helix.directory / "bin" / "claude", LOGS_IN)
    assert "is logged in" in helix.cli("seat", "add", "@Claude", "--model", "opus")
    assert accounts_by_seat(helix) == {"helix": "cpu", "claude": "claude"}
    assert load_config(helix.home).model_of("claude", "claude") == "opus"
    written = helix.home.config_file.read_text()
    script(program, "exit 1")
    for options in ([], ["--model", "opus", "--provider", "Claude"]):
        assert "already a seat" in helix.cli("seat", "add", "claude", *options)
    assert "another `model`" in helix.refusal("seat", "add", "claude", "--model", "haiku")
    assert "another `provider`" in helix.refusal("seat", "add", "claude", "--provider", "codex")
    assert helix.home.config_file.read_text() == written
    helix.cli("seat", "add", "ada", "--account", "claude", "--tools", "auto")
    assert accounts_by_seat(helix)["ada"] == "claude"
    assert load_config(helix.home).seats["ada"].tools == "auto"


def test_a_persons_name_is_refused_before_it_can_stop_the_daemon_from_starting(helix):
    start_in_the_built_in_room(helix)
    written, add = helix.home.config_file.read_text(), ("seat", "add", "sam", "--account", "cpu")
    helix.cli("person", "invite", "sam")
    assert "a person is already called `sam`" in helix.refusal(*add)
    helix.stop()
    assert "a person is already called `sam`" in helix.refusal(*add)
    assert helix.home.config_file.read_text() == written

    by_hand = '[accounts.cpu]\nprovider = "local"\n[seats.sam]\naccount = "cpu"\n'
    helix.home.config_file.write_text(written + by_hand)
    assert "a person is already called `sam`" in helix.run("doctor").stdout
    assert "a person is already called `sam`" in helix.refusal(*init_args(helix), "--brain", "cpu")


def test_a_name_that_was_invited_by_mistake_can_be_freed(helix):
    start_in_the_built_in_room(helix)
    for name in ("ada", "sam"):
        helix.cli("person", "invite", name)
    helix.cli("say", "@sam", "for your eyes only")
    for name in ("ada", "sam"):
        helix.cli("person", "remove", name)
    helix.cli("seat", "add", "ada", "--account", "cpu")
    assert "already called" in helix.refusal("seat", "add", "sam", "--account", "cpu")


def test_the_owner_leaves_a_vendors_name_free_for_its_seat(helix):
    helix.env["USER"] = "claude"
    start_in_the_built_in_room(helix)
    assert helix.cli("open", "--json")["name"] == "operator"


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("codex", "npm install -g @openai/codex"),
        ("claude", "login did not finish"),
        ("cluade", "did you mean `claude`?"),
        ("ada --provider anthropic", "there is no provider `anthropic`"),
        ("all --provider claude", "reserves"),
        ("../x --provider claude", "name"),
        ("claude --tools yes", "'none', 'ask' or 'auto'"),
        ("claude --api-key-file nowhere.key", "cannot read the key file"),
        ("claude --api-key-file /tmp", "is not a file"),
        (f"claude --api-key-file {MADE_UP_KEY}", "looks like the key itself"),
        ("ada --account nobody", "no account `nobody` to share"),
        ("ada --account cpu --provider claude", "another `provider`"),
        ("llama --provider local", "needs --base-url"),
        ("llama --base-url gpu-box", "whole address"),
        ("llama --base-url http://127.0.0.1:1 --command ollama", "runs no program"),
    ],
)
def test_a_failure_leaves_no_half_of_a_seat(helix, options, complaint):
    script(helix.directory / "bin" / "claude", "exit 1")
    line = helix.refusal("seat", "add", *options.split())
    assert complaint in line
    assert MADE_UP_KEY not in line
    assert not helix.home.config_file.exists()
    assert not list(helix.home.state.glob("accounts/*"))


def test_nor_does_an_interrupted_login(helix):
    script(helix.directory / "bin" / "claude", "echo Paste the code:; exec sleep 100")
    status, shown = converse(helix, "seat", "add", "claude", answers=[("code:", "\x03")])
    assert status != 0
    assert "Traceback" not in shown
    assert not helix.home.config_file.exists()
    assert not helix.home.account("claude").exists()


def test_paths_are_saved_so_that_they_hold_from_any_directory(helix, monkeypatch):
    monkeypatch.chdir(helix.directory)
    program = script(helix.directory / "tools" / "claude", "exit 1")
    Path("my.key").write_text(MADE_UP_KEY)
    for _ in range(2):
        helix.cli("seat", "add", "claude", "--command", "tools/claude", "--api-key-file", "my.key")
    account = load_config(helix.home).accounts["claude"]
    assert (account.command, account.api_key_file) == (str(program), helix.directory / "my.key")


def test_a_local_seat_is_added_only_if_its_server_has_the_model(helix):
    add = "seat", "add", "llama", "--base-url"
    with dead_address() as url:
        assert "start that server" in helix.refusal(*add, url, "--model", "llama3.2")
    with listing("llama3.2:latest", "qwen3:8b") as url:
        assert "it lists llama3.2:latest, qwen3:8b" in helix.refusal(*add, url)
        assert "did you mean `qwen3:8b`?" in helix.refusal(*add, url, "--model", "qwen3")
        assert not helix.home.config_file.exists()
        for spelling in (url, url.removeprefix("http://") + "/"):
            helix.cli(*add, spelling, "--model", "llama3.2")
    account = load_config(helix.home).accounts["llama"]
    assert (account.provider, account.base_url, account.model) == ("local", url, "llama3.2")
    for name in ("llama", "cpu"):
        assert "needs no login" in helix.refusal("account", "login", name)


@pytest.mark.exhaustive
def test_a_running_helix_grows_to_a_team_with_no_restart(helix):
    start_in_the_built_in_room(helix)
    helix.cli("seat", "add", "ada", *real(helix, "claude"))
    assert "ok" in helix.cli("say", "general", "@ada hello", "--wait").split()

    alice, channel = helix.site.person("alice"), helix.site.channel()
    helix.site.add(channel, alice)
    written, args = helix.home.config_file.read_text(), init_args(helix, channel)
    assert "choose with --brain: cpu, ada, none" in helix.refusal(*args)
    assert helix.home.config_file.read_text() == written
    shown = helix.cli(*args, "--brain", "claude", "--operator")
    assert shown.endswith(f"helix room move general {channel.name}\n")
    assert accounts_by_seat(helix) == {"helix": "ada", "ada": "ada"}
    assert load_config(helix.home).mattermost.operators == (helix.site.admin.name,)
    assert helix.home.config_file.read_text().startswith("# mine\n")
    asked = alice.post(channel, "who is there?")
    eventually(lambda: [t["state"] for t in helix.trace(asked)["turns"]] == ["posted"])
    assert alice.posts(channel)[-1]["user_id"] == helix.site.user_id("helix")


def test_a_home_that_has_run_on_the_defaults_does_not_lose_its_helix_unasked(helix):
    install(helix, "claude")
    start_in_the_built_in_room(helix)
    helix.stop()
    helix.home.config_file.unlink()
    args = init_args(helix)
    assert "choose with --brain: cpu, claude, none" in helix.refusal(*args)
    assert "helix room move general" in helix.cli(*args, "--brain", "none")
    assert accounts_by_seat(helix) == {"claude": "claude"}


def test_an_operators_switch_neither_slips_the_cpu_past_init_nor_outranks_its_answer(helix):
    install(helix, "claude")
    helix.config.pop("mattermost")
    helix.config["accounts"]["cpu"] = {"provider": "local"}
    helix.config["seats"] = {"helix": {"account": "claude"}}
    helix.save()
    helix.up()
    helix.cli("seat", "switch", "helix", "cpu")
    args = init_args(helix)
    assert "choose with --brain" in helix.refusal(*args)
    helix.cli(*args, "--brain", "claude")
    assert account_in_use(helix, "helix") == "claude"

    helix.cli("seat", "switch", "helix", "cpu")
    helix.stop()
    helix.cli(*args, "--brain", "claude")
    helix.up()
    assert account_in_use(helix, "helix") == "claude"


def test_with_no_file_and_no_terminal_init_seats_the_installed_vendors_alone(helix):
    args = init_args(helix)
    assert "would have no seat" in helix.refusal(*args)
    install(helix, "claude", "gemini")
    shown = helix.cli(*args)
    assert accounts_by_seat(helix) == {"claude": "claude", "gemini": "gemini"}
    assert list(load_config(helix.home).accounts) == ["claude", "gemini"]
    assert load_config(helix.home).mattermost.operators == ()
    assert "helix account login gemini" in shown
    assert "room move" not in shown


@pytest.mark.parametrize(
    ("brain", "seats"),
    [
        ("cpu", {"helix": "cpu", "codex": "codex"}),
        ("Codex", {"helix": "codex", "codex": "codex"}),
        ("none", {"codex": "codex"}),
        ("{url}", {"helix": "local", "codex": "codex"}),
    ],
)
@pytest.mark.sweep(4)
def test_each_kind_of_brain(helix, brain, seats):
    install(helix, "codex")
    args = init_args(helix)
    with listing("the-only-one") as url:
        helix.cli(*args, "--brain", brain.format(url=url))
        written = helix.home.config_file.read_text()
        helix.cli(*args, "--brain", brain.format(url=url))
    helix.cli(*args)
    assert helix.home.config_file.read_text() == written
    assert accounts_by_seat(helix) == seats
    assert set(load_config(helix.home).accounts) == set(seats.values())
    assert set(json.loads(helix.home.tokens_file.read_text())) == set(seats)


@pytest.mark.parametrize(("spare", "kept"), [("gpu2", ("gpu", "gpu2")), ("cpu", ("gpu",))])
def test_the_brains_spare_accounts_stay_unless_one_is_the_cpu(helix, spare, kept):
    with listing("model") as url:
        server = {"provider": "local", "base_url": url}
        helix.config = {
            "accounts": {"gpu": server, "gpu2": server, "cpu": {"provider": "local"}},
            "seats": {"helix": {"account": ["gpu", spare]}},
        }
        helix.save()
        helix.cli(*init_args(helix), "--brain", "gpu")
    assert load_config(helix.home).seats["helix"].account == kept


def test_init_writes_nothing_if_an_answer_is_wrong(helix):
    before, args = set(helix.home.state.iterdir()), (*init_args(helix), "--brain", "cpu")
    with dead_address() as url:
        assert "cannot reach Mattermost" in helix.refusal(*args, "--url", url)
        assert "start that server" in helix.refusal(*args, "--brain", url)
    assert "whole address" in helix.refusal(*args, "--url", "chat.example.com")
    assert "there is no brain `gpu`" in helix.refusal(*args, "--brain", "gpu")
    assert "npm install -g" in helix.refusal(*args, "--brain", "claude")
    (helix.directory / "admin.token").write_text("x" * 26)
    assert "rejected the admin token" in helix.refusal(*args)
    assert set(helix.home.state.iterdir()) == before


def test_on_a_terminal_init_asks_for_what_is_missing(helix):
    install(helix, "claude", "codex")
    site = helix.site
    status, shown = converse(
        helix,
        "init",
        answers=[
            ("address: ", site.url + "/"),
            ("Team: ", site.team.name),
            ("[town-square]: ", "~Town Square"),
            ("token: ", site.admin_token),
            ("Brain [claude]: ", "codx"),
            ("did you mean `codex`?", ""),
            ("[Y/n]: ", ""),
        ],
    )
    assert status == 0, shown
    assert accounts_by_seat(helix) == {"helix": "claude", "claude": "claude", "codex": "codex"}
    assert load_config(helix.home).mattermost.operators == (site.admin.name,)
    assert "helix account login codex" in shown
    assert site.admin_token not in shown


def test_on_a_terminal_the_cpu_is_never_the_default(helix):
    helix.cli("seat", "add", "ada", "--account", "cpu")
    status, shown = converse(helix, *init_args(helix), "--no-operator", answers=[("Brain [", "")])
    assert status == 0, shown
    assert list(accounts_by_seat(helix)) == ["ada"]


def test_in_a_team_a_new_seat_gets_a_bot_in_each_mapped_channel(tmp_path, site):
    with open_team(tmp_path, {"ada": {"account": "claude"}}, site=site) as team:
        helix, second, archived = team.helix, site.channel(team.alice), site.channel()
        helix.init(second)
        helix.init(archived)
        site.archive(archived)
        token_file, add = helix.init_args(second)[-1], ("seat", "add", "bo", "--account", "codex")

        person = site.person(unique("person")).name
        taken = "seat", "add", person, "--account", "codex", "--admin-token-file", token_file
        assert "a person is already called" in helix.refusal(*taken)
        assert list(accounts_by_seat(helix)) == ["ada"]

        assert "Next: helix seat add bo --admin-token-file FILE" in helix.cli(*add)
        helix.cli("seat", "add", "bo", "--admin-token-file", token_file)
        answers = [("later): ", site.admin_token)]
        assert converse(helix, "seat", "add", "cy", "--account", "codex", answers=answers)[0] == 0
        helix.config["seats"] |= {"bo": {}, "cy": {}}  # so that the team knows their posts
        for channel in (team.channel, second):
            team.answers(team.ask("@bo @cy", channel=channel), 2)
        assert "Next:" not in helix.cli(*add)
