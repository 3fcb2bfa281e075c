"""Profiles and MCP servers, through the daemon and the vendors' real programs."""

import json
import re
import sys

import pytest

from helix_actors.backup.restore import restore
from helix_actors.errors import HelixError
from helix_actors.home import Home, write_private
from helix_actors.profiles.shelf import Shelf
from tests.support import mcp_server
from tests.support.asking import code_of, pending
from tests.support.helix import VENDORS, eventually
from tests.support.model.script import Hold, Run, Use
from tests.support.sshd import HOST, open_sshd
from tests.support.talk import new_tag, open_team

WORDS = dict(zip(VENDORS, ("aardvark", "bandicoot", "capybara"), strict=True))
MODELS = {
    "claude": "claude-sonnet-4-6",
    "codex": "gpt-6-luna",
    "gemini": "gemini-3-flash-preview",
    "local": "other-model",
}
AWKWARD_TEXT = "Read @../instructions.md and @./settings.json for $& ${AgentSkills}"
EXHAUSTIVE = pytest.mark.exhaustive


def server(word, **settings):
    return {"command": sys.executable, "args": [mcp_server.__file__, word], **settings}


def secret(word):
    return f"made-up-secret-of-{word}"


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    seats = {name: {"account": name, "approvers": ["alice"]} for name in MODELS}
    with open_team(tmp_path_factory.mktemp("profiles"), seats, chat="built-in") as team:
        servers = {}
        for word in WORDS.values():
            save(team, f"{word}.token", secret(word))
            servers[word] = server(word, env_files={"API_TOKEN": f"{word}.token"})
        team.configure(mcp_servers=servers)
        yield team


def save(team, name, text):
    path = team.helix.home.settings / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)


def project(team, seat, profile, *servers, name=None, host=None):
    """The room of a new project, and the name that the project and its profile share."""
    name, room = name or new_tag().replace("tag", "p"), team.room(seat)
    save(team, f"profiles/{name}.yaml", profile)
    team.helix.call("workspace.create", name=name, host=host)
    eventually(lambda: room.id in [each["id"] for each in team.helix.call("room.list")])
    team.helix.call("workspace.attach", name=name, room=room.id)
    team.helix.call("workspace.set", name=name, mcp_servers=servers, profiles={seat: name})
    return room, name


def define(team, name, settings):
    team.configure(mcp_servers=team.helix.config["mcp_servers"] | {name: settings})


def request(team, seat, room):
    team.answer(question := team.ask(f"@{seat}", channel=room))
    return team.requests(question)[-1]


def thinking(request):
    body = request.body
    match request.vendor:
        case "claude":
            return body["thinking"]["type"], body["output_config"]["effort"]
        case "codex":
            return body["reasoning"]["effort"]
        case "gemini":
            return body["generationConfig"]["thinkingConfig"]["thinkingLevel"]
    return body.get("chat_template_kwargs"), body.get("reasoning_effort")


def test_three_workspaces_at_once_show_nothing_of_each_other(team):
    look = f"env; cat /proc/*/environ /proc/*/cmdline; find {team.helix.home.state} -name '*.mark'"
    questions, holds = {}, []
    for seat, word in WORDS.items():
        save(team, f"skills/{word}.md", f"The skill of {word}")
        profile = f"tools: auto\nsystem_prompt: The prompt of {word}\nskills: [{word}]"
        room, _ = project(team, seat, profile, word, name=word)
        holds.append(hold := Hold(Run(f"({look}) | tr '\\0' '\\n' | cut -c-300 | sort -u")))
        served = Use(f"{word}_shell", {"text": look})
        odd = Use(f"{word}_odd_na_me", {"_filter": f"{word}.mark", "ids": [1]})
        plan = Run(f"touch {word}.mark"), hold, served, odd
        questions[word] = team.ask(f"@{seat}", *plan, channel=room)
    assert all(hold.reached.wait(120) for hold in holds), team.helix.log
    for hold in holds:
        hold.released.set()
    for word, question in questions.items():
        team.answer(question)
        last = team.requests(question)[-1]
        *_, by_seat, by_server, odd = last.tool_results
        assert f"The prompt of {word}" in last.system
        assert f"The skill of {word}" in last.system
        assert f"/{word}.mark" in by_seat
        assert "API_TOKEN" not in by_seat
        assert f"/{word}.mark" in by_server
        assert "API_TOKEN=[redacted]" in by_server
        assert "$filter" in odd
        assert not [tool for tool in last.tools if re.search("(?i)agent|task|thread_", tool)]
        log = json.dumps([each.body for each in team.requests(question)])
        assert [each for each in WORDS.values() if each in log] == [word]
        assert secret(word) not in log + team.helix.log


@pytest.mark.parametrize(
    ("seat", "off", "on"),
    [
        ("claude", ("disabled", "low"), ("adaptive", "high")),
        ("codex", "low", "high"),
        pytest.param("gemini", "LOW", "HIGH", marks=EXHAUSTIVE),
        ("local", ({"enable_thinking": False}, "none"), ({"enable_thinking": True}, None)),
    ],
)
@pytest.mark.sweep(3)
def test_an_edit_takes_effect_on_the_next_turn(team, seat, off, on):
    room, name = project(team, seat, "tools: ask")
    first = request(team, seat, room)
    for enabled, expected in ((False, off), (True, on)):
        save(team, f"skills/{name}.md", f"Skill {enabled}. {AWKWARD_TEXT}")
        profile = {"model": MODELS, "thinking_enabled": enabled, "skills": [name]}
        save(team, f"profiles/{name}.yaml", json.dumps(profile))
        changed = request(team, seat, room)
        assert (changed.model, thinking(changed)) == (MODELS[seat], expected)
        # Codex keeps its earlier instructions, and tells the model that these replace them.
        current = changed.system.rpartition("replace all previously provided")[2]
        assert f"Skill {enabled}. {AWKWARD_TEXT}" in current.replace("\\@", "@")
        assert f"Skill {not enabled}" not in current
    team.helix.call("workspace.set", name=name, profiles={seat: ""})
    last = request(team, seat, room)
    assert (last.model, thinking(last)) == (first.model, thinking(first))
    assert "Skill True" not in last.system.rpartition("replace all previously provided")[2]
    assert first.prompt.strip() in "".join(last.prompts[:-1])


def test_a_broken_profile_holds_its_own_room_alone(team):
    room, name = project(team, "local", "system_prompt: fine")
    request(team, "local", room)
    save(team, f"profiles/{name}.yaml", "name: " + name + "\nmodle: x")
    question = team.ask("@local", channel=room)
    assert "line 2: modle: unknown key" in team.notice(question, "cannot-start")
    request(team, "local", team.channel)
    assert "did you mean `model`" in team.helix.refusal("profile", "check")
    assert "broken" in team.helix.cli("profile", "list")
    assert "modle" in team.helix.run("doctor").stdout
    save(team, f"profiles/{name}.yaml", "system_prompt: mended")
    assert "mended" in request(team, "local", room).system
    team.answer(question)
    assert team.helix.cli("profile", "show", name).endswith("mended\n")


def test_a_projects_faults_are_mended_one_at_a_time_and_none_is_added(team):
    def change(**choices):
        return team.helix.call("workspace.set", name=name, **choices)

    define(team, "passing", server("passing"))
    _, name = project(team, "local", "system_prompt: fine", "Passing")
    assert change(profiles={"claude": name.upper()})["settings"]["profiles"]["claude"] == name
    (team.helix.home.settings / f"profiles/{name}.yaml").unlink()
    del team.helix.config["mcp_servers"]["passing"]
    team.configure()
    with pytest.raises(HelixError, match=f"no profile `{name}`"):
        change(profiles={"codex": name})
    no_server, no_profile = change(profiles={"claude": ""})["warnings"]
    assert ("[mcp_servers.passing]" in no_server, f"`{name}`" in no_profile) == (True, True)
    assert change(mcp_servers=[])["warnings"] == [no_profile]
    assert change(profiles={"local": "review"})["warnings"] == []


def test_a_profile_that_crowds_the_window_is_named(team):
    room, name = project(team, "local", "system_prompt: " + "1234567890" * 3000)
    question = team.ask("@local", channel=room)
    assert "of my model's 32,768 tokens" in team.notice(question, "cannot-start")
    assert not team.requests(question)
    team.helix.call("workspace.set", name=name, profiles={"local": "review"})
    assert "# Skill: review" in request(team, "local", room).system


@pytest.mark.parametrize("seat", ["local", *(pytest.param(v, marks=EXHAUSTIVE) for v in VENDORS)])
def test_under_ask_a_call_waits_unless_it_is_listed(team, seat):
    define(team, "desk", server("desk", unasked=["odd/na.me"]))
    room, name = project(team, seat, "tools: ask", "desk")
    assert "desk: {}" in team.use("desk_odd_na_me", seat, room)
    for reply, result in (("deny", "denied"), ("approve", "desk: 42")):
        question = team.ask(f"@{seat}", Use("desk_shell", {"text": "expr 6 \\* 7"}), channel=room)
        asked = pending(team, question)
        assert '"shell" of the MCP server desk' in asked["message"]
        team.say(f"{reply} {code_of(asked)}", root=question)
        assert result in team.results(question)
    save(team, f"profiles/{name}.yaml", "tools: none")
    assert "desk_shell" not in json.dumps(request(team, seat, room).tools)


def test_a_turn_outlives_its_servers_troubles(team):
    define(team, "flaky", {"command": "no-such-server"})
    room, _ = project(team, "local", "tools: auto", "flaky", "aardvark")
    question = team.ask("@local", Use("aardvark_crash", {}), channel=room)
    assert "`no-such-server` was not found" in team.notice(question, "mcp-flaky")
    assert "out of cheese, with [redacted]" in team.results(question)
    define(team, "flaky", server("mended"))
    assert team.use("flaky_odd_na_me", "local", room) == "mended: {}"


def test_a_remote_workspaces_server_runs_there(team, tmp_path):
    with open_sshd(tmp_path, team.helix) as far:
        room, name = project(team, "local", "tools: auto", "aardvark", host=HOST)
        assert "with [redacted]" in team.use("aardvark_crash", "local", room)
        assert str(far.state) in team.use("aardvark_shell", "local", room, text="pwd")
        team.helix.call("workspace.close", name=name)
        eventually(lambda: not far.sessions(), what=far.sessions)


def test_a_backup_carries_profiles_and_skills(team, tmp_path):
    save(team, "skills/kept.md", f"Never say {secret('aardvark')}")
    save(team, "profiles/kept.yml", "skills: [kept]")
    save(team, "profiles/mine.yaml", "system_prompt: old")
    team.helix.cli("backup", tmp_path / "backup.tar.gz")
    home = Home(tmp_path / "settings", tmp_path / "state")
    write_private(home.settings / "profiles/mine.yml", "system_prompt: new")
    restore(home, tmp_path / "backup.tar.gz")
    assert "Never say" in (text := Shelf(home).load("kept", ()).instructions)
    assert secret("aardvark") not in text
    assert Shelf(home).load("mine", ()).instructions == "new"


@EXHAUSTIVE
def test_a_server_that_comes_up_later_is_offered(team):
    script = team.helix.directory / "later.py"
    define(team, "later", {"command": sys.executable, "args": [str(script), "later"]})
    room, _ = project(team, "local", "tools: auto", "later")
    assert "later_shell" not in request(team, "local", room).tools
    script.symlink_to(mcp_server.__file__)
    eventually(lambda: "later_shell" in request(team, "local", room).tools)
