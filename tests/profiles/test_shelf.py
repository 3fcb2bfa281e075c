"""Profiles and skills, as people save them."""

import os
from types import SimpleNamespace

import pytest

from helix_actors.config import parse_config
from helix_actors.credentials import Credentials
from helix_actors.errors import HelixError
from helix_actors.home import Home
from helix_actors.profiles.listing import listing
from helix_actors.profiles.personas import faults, persona_of
from helix_actors.profiles.shelf import Shelf
from protocols.workspace import Workspace

CONFIG = """
accounts.claude.provider = "claude"
accounts.claude2.provider = "claude"
accounts.codex.provider = "codex"
accounts.cpu.provider = "local"
accounts.near = {provider = "local", base_url = "localhost:1"}
accounts.far = {provider = "local", base_url = "localhost:2"}
seats.ada.account = "claude"
seats.bo.account = "near"
mcp_servers.docs.command = "docs"
mcp_servers.tickets.command = "tickets"
"""
BOMB = "a: &a [x, x]\n" + "".join(f"{b}: &{b} [*{a}, *{a}]\n" for a, b in ("ab", "bc", "cd"))


@pytest.fixture
def services(tmp_path):
    home = Home(tmp_path, tmp_path)
    for name in ("profiles", "skills"):
        (tmp_path / name).mkdir()
    config = parse_config(CONFIG, home.config_file)
    return SimpleNamespace(home=home, config=config, credentials=Credentials(home))


def save(services, text, name="profiles/p.yaml"):
    (services.home.settings / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def workspace(profile="p", servers=()):
    profiles = dict.fromkeys(("ada", "bo"), profile)
    return Workspace(id=1, name="shop", key="k", profiles=profiles, mcp_servers=servers)


def persona(services, seat="ada", account="claude", **choices):
    return persona_of(services, seat, workspace(**choices), account)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("name: p\n\nsystem_promt: x", "line 3: system_promt: unknown key.*`system_prompt`"),
        ("name: p\nskils:", "line 2: .*`skills`"),
        ("model: a\ntools: ask\nmodel: b", "line 3: `model` is also on line 1"),
        ("skills:\n\t- review", "line 2: .*not tabs"),
        ("system_prompt: Note: be kind", r"line 1: .*`key: \|`"),
        ("system_prompt:\n  Note: be kind", "line 1: system_prompt: this must be text"),
        ("", "is empty"),
        ("# nothing\n", "is empty"),
        ("- a", "`key: value`"),
        ("name: p\n---\nname: p", "line 2: .*another document"),
        ("name: q", "line 1: name: the file's name makes this `p`"),
        ("name: p\nskills: [revew]", "line 2: there is no skill `revew`; did you mean `review`"),
        ("skills: [../helix]", "there is no skill"),
        ("mcp_servers: [doc]", r"line 1: there is no \[mcp_servers.doc\].*`docs`"),
        ("model:\n  codex: a\n  cluade: b", "line 3: .*did you mean `claude`"),
        ("model: --help", "line 1: model: give a model's name"),
        ("model: {claude: [a]}", "line 1: model: give a model's name"),
        ("thinking_enabled: maybe", "true or false"),
        ("tools: [bash]", "'none', 'ask' or 'auto'"),
        (BOMB, "line 2: .*alias"),
        pytest.param("a: " + "[" * 60_000, "nested", id="deep"),
        pytest.param("#" * 70_000, "over 64 KiB", id="large"),
        ("name: p".encode("utf-16"), "not UTF-8"),
        ("name: p\nmodel: \x1b", "line 2: .*control character"),
    ],
)
def test_a_mistake_is_named_and_harms_no_other_profile(services, text, said):
    save(services, text)
    with pytest.raises(HelixError, match=rf"p\.yaml.*{said}"):
        persona(services)
    found = {each["name"]: each["problem"] for each in listing(services.home, services.config)}
    assert found.pop("p")
    assert found == dict.fromkeys(("architecture", "review", "security", "tests-first"))


def test_a_file_from_windows_is_the_same(services):
    text = "name: P\nmodel: 4.10\ntools: Auto\nthinking_enabled: no\nskills: s\n"
    text += "system_prompt: |\n  a\n  b\n"
    for name, each in (("profiles/P.YML", text), ("skills/s.md", "---\nname: s\n---\nc\nd\n")):
        save(services, "\ufeff" + each.replace("\n", "\r\n"), name)
    found = persona(services)
    assert (found.model, found.tools, found.thinking) == ("4.10", "auto", False)
    assert found.instructions == "a\nb\n\n# Skill: s\n\nc\nd"


def test_a_users_file_wins_and_each_edit_is_seen(services):
    shipped = persona(services, profile="review")
    assert "smallest cure" in shipped.instructions
    for text in ("one", "three"):
        save(services, text, "skills/review.md")
        assert persona(services, profile="review").instructions.endswith(f"review\n\n{text}")
    save(services, "system_prompt: mine", "profiles/review.yml")
    assert persona(services, profile="review").instructions == "mine"
    save(services, "system_prompt: mine", "profiles/review.yaml")
    with pytest.raises(HelixError, match="both `review`"):
        persona(services, profile="review")


def test_what_is_no_file_is_refused(services):
    os.mkfifo(services.home.settings / "profiles/p.yaml")
    (services.home.settings / "profiles/review.yaml").symlink_to("gone")
    for name, said in (("p", "not a file"), ("review", "cannot read")):
        with pytest.raises(HelixError, match=said):
            Shelf(services.home).load(name, ())


@pytest.mark.parametrize(
    ("model", "seat", "expected"),
    [
        ("m", "ada", {"claude": "m", "claude2": "m"}),
        ("m", "bo", {"near": "m"}),
        ("{codex: c, local: l}", "ada", {"codex": "c", "near": "l", "far": "l"}),
        ("{codex: c, local: l}", "bo", {"codex": "c", "near": "l"}),
    ],
)
def test_a_model_goes_only_where_it_means_something(services, model, seat, expected):
    save(services, f"model: {model}")
    models = {name: persona(services, seat, name).model for name in services.config.accounts}
    assert {name: each for name, each in models.items() if each} == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("name: p", ["docs", "tickets"]),
        ("mcp_servers: [tickets]", ["tickets"]),
        ("mcp_servers: []", []),
        ("mcp_servers:\n# - docs", []),
        ("tools: none", []),
    ],
)
def test_a_profile_picks_among_the_workspaces_servers(services, text, expected):
    save(services, text)
    assert [s.name for s in persona(services, servers=["docs", "tickets"]).mcp_servers] == expected


def test_a_profile_cannot_grant_a_server(services):
    save(services, "mcp_servers: [tickets]")
    (lacked,) = set(faults(services, workspace(servers=["docs"])).values())
    assert "`tickets`, which the project `shop` lacks" in lacked
    (unknown,) = faults(services, workspace("review", ["doc"])).values()
    assert "did you mean `docs`" in unknown


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("{}", "either the `command`"),
        ('{command = "a", token_file = "t"}', "for a server with a `url`"),
        ('{url = "localhost:1", args = ["a"]}', "for a server with a `command`"),
        ('{command = "a", args = "-y b"}', "must be a list"),
        ('{command = "a", env = {GITHUB_TOKEN = "hunter2"}}', "`env_files`"),
    ],
)
def test_a_servers_settings_are_checked(services, settings, said):
    with pytest.raises(HelixError, match=f"line 12: .*{said}") as raised:
        parse_config(f"{CONFIG}mcp_servers.x = {settings}\n", services.home.config_file)
    assert "hunter2" not in str(raised.value)
