"""The real Codex CLI, against a scripted model."""

import base64
import json
import socket
import subprocess

import attrs
import pytest
import trio

from helix_actors.terminal import profile
from helix_actors.terminal.jail import Jail, environment
from helix_actors.terminal.program import find_program
from helix_actors.terminal.terminal import NotAtInputBox, ProgramExited
from protocols.transcript import Answer, Cause, Progress
from protocols.vendor import Activity, InputBox, Tools
from protocols.vendors.codex import Codex
from tests.support.model.codex import RESETS_AT, SUMMARY, WORKSPACE
from tests.support.model.script import Call, Fail, Hold, Read, Run, Say
from tests.support.programs import INSTALLED, MADE_UP_KEY, Rig

OK = Answer("ok")
CONFIG = ".codex/config.toml"
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


@pytest.fixture
def rig(tmp_path, model):
    return Rig(Codex(), tmp_path, model)


def plant(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def in_turn(*actions):
    remaining = iter(actions)
    return lambda _: next(remaining, Say("ok"))


async def result_of(rig, model, action):
    """What the model is told when it calls a tool. The turn must go on."""
    model.script = in_turn(action)
    assert await rig.ask("use a tool") == OK
    (result,) = model.requests[-1].tool_results
    return result


def view(path):
    return Call("view_image", {"path": str(path)})


def patch_of(path):
    patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-SECRET\n+x\n*** End Patch"
    return Call("apply_patch", {"input": patch})


async def eventually(condition):
    with trio.fail_after(30):
        while not condition():  # noqa: ASYNC110
            await trio.sleep(0.02)


async def after_death(rig, offset=0):
    async with rig.open_transcript(offset) as transcript:
        return Progress(rig.progress.prompt).after(await transcript.read()).at_rest()


def edited(rig, old, new):
    """The command to start the program, with one of Helix's settings replaced."""
    command = rig.command()
    config = rig.profile / CONFIG
    assert old in config.read_text()
    config.write_text(config.read_text().replace(old, new))
    return command


def log_in(rig):
    """Give the account a made-up ChatGPT login in place of its key, and return the token."""
    plan = {"chatgpt_plan_type": "plus", "chatgpt_account_id": WORKSPACE}
    claims = {"exp": RESETS_AT, "email": "a@example.com", "https://api.openai.com/auth": plan}
    token = f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.x"
    tokens = {"id_token": token, "access_token": token, "refresh_token": "r"}
    login = {"tokens": {**tokens, "account_id": WORKSPACE}, "last_refresh": "2099-01-01T00:00:00Z"}
    (name,) = rig.vendor.credential_files()
    plant(rig.session.account.directory / name, json.dumps(login))
    rig.change(account=attrs.evolve(rig.session.account, api_key=None))
    return token


def with_chatgpt_at(rig, url):
    command = edited(rig, "model_provider =", f'chatgpt_base_url = "{url}"\nmodel_provider =')
    return attrs.evolve(command, env={**command.env, "CODEX_REFRESH_TOKEN_URL_OVERRIDE": url})


async def test_resume_elsewhere_with_another_account_role_and_model(tmp_path, model):
    first = Rig(Codex(), tmp_path / "old", model)
    async with first.running():
        assert await first.ask("one") == OK
    assert model.requests[-1].key == MADE_UP_KEY
    assert first.session.instructions in model.requests[-1].system
    assert MADE_UP_KEY not in " ".join(first.command().argv)
    assert (await after_death(first)).outcome == OK

    (tmp_path / "old").rename(tmp_path / "new")
    rig = Rig(Codex(), tmp_path / "new", model, resume=True, instructions="You are a poet.")
    rig.change(
        provider_id=first.session.provider_id,
        account=attrs.evolve(rig.session.account, api_key="sk-another"),
        model="gpt-6.2-sol",
    )
    async with rig.running():
        assert await rig.ask("two") == OK
    request = model.requests[-1]
    assert request.prompts[0] == first.progress.prompt
    assert (request.prompt, request.key) == (rig.progress.prompt, "sk-another")
    assert request.model == "gpt-6.2-sol"
    assert "You are a poet." in request.system
    assert rig.progress.provider_id == first.session.provider_id


async def test_any_text_arrives_whole_and_once(rig, model):
    work = rig.session.workdir
    rig.change(tools=Tools.AUTO)
    plant(work / "notes.txt", "FILE-CONTENT")
    (work / "pixel.png").write_bytes(PIXEL)
    texts = [
        *(("0123456789 abcd\n" * 64 * kib) for kib in (1, 66, 192)),
        *("!touch ran", "/status", "/quit", "exit", "ends in \\", "see @notes", "use $skill"),
        *("@notes.txt", f"@{work}/notes.txt", f"{work}/pixel.png", "$skill-creator now"),
        "a\x1b[201~\r!touch ran\r",
        "\x00\x03\x04\x1b[2J\x7f\x9b \u202e \u200b\ufeff \u2028",
        "\tif x:\n\t\ty  \n\n\n👩\u200d💻 ⚠\ufe0f 🇩🇪 日本 e\u0301",
        "## My request for Codex:\n[Pasted Content 1001 chars] [Image #1]",
    ]
    async with rig.running():
        for count, text in enumerate(texts, 1):
            assert await rig.ask(text) == OK
            assert len(model.requests) == count
            assert model.requests[-1].prompt == rig.progress.prompt
    async with rig.open_transcript() as transcript:
        recorded = [getattr(entry, "text", None) for entry in await transcript.read()]
    assert all(recorded.count(request.prompt) == 1 for request in model.requests)
    sent = json.dumps(model.requests[-1].body)
    assert not any(sign in sent for sign in ("FILE-CONTENT", "data:image/png", "<skill>"))
    assert not (work / "ran").exists()


async def test_a_quoted_dialog_is_not_one_and_a_draft_is_seen(rig, model):
    quoted = (
        "> 1. Sign in with ChatGPT\nError: account/read failed: 401\nAction Required\n"
        "Would you like to run the following command?\n\u203a 1. Yes, proceed (y)"
    )
    async with rig.running():
        model.script = lambda _: Say(f"```\n{quoted}\n```\n{quoted}")
        await rig.ask(quoted)
        await eventually(lambda: rig.terminal.picture().text.count("Yes, proceed") >= 3)
        assert await rig.terminal.wait_for_input_box() is None
        await rig.terminal._process.write(rig.vendor.paste(quoted))
        await eventually(lambda: rig.terminal.inspect() is InputBox.HOLDS_TEXT)
        with pytest.raises(NotAtInputBox):
            await rig.terminal.submit("more")


async def test_each_error_ends_the_turn_with_its_cause(rig, model):
    causes = {
        "unauthorized": Cause.LOGGED_OUT,
        "rate_limit": Cause.LIMIT,
        "quota": Cause.LIMIT,
        "server": Cause.API,
        "bad_request": Cause.API,
        "dropped": Cause.API,
        "too_long": Cause.TOO_LONG,
    }
    async with rig.running():
        model.script = in_turn(Fail("server"))
        assert await rig.ask("one failure is retried") == OK
        for kind, cause in causes.items():
            model.script = lambda _, kind=kind: Fail(kind)
            with trio.fail_after(30):
                trouble = await rig.ask(kind)
            assert trouble.cause is cause
            assert trouble.resets_at == (RESETS_AT + 60 if kind == "quota" else None)
            assert "127.0.0.1" not in trouble.detail


async def test_a_refused_connection_is_given_up_on(rig):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"
        rig.change(account=attrs.evolve(rig.session.account, base_url=url))
        async with rig.running():
            with trio.fail_after(30):
                assert (await rig.ask("hello")).cause is Cause.API


async def test_no_login_is_reported(rig):
    rig.change(account=attrs.evolve(rig.session.account, api_key=None))
    async with rig.running():
        assert (await rig.terminal.wait_for_input_box()).cause is Cause.LOGGED_OUT


@pytest.mark.parametrize("home", ["a {b}", "[a]"])
@pytest.mark.sweep(2)
async def test_a_login_is_used_but_no_tool_can_read_it(tmp_path, model, home):
    rig = Rig(Codex(), tmp_path / home, model)
    token = log_in(rig)
    secret = rig.session.account.directory / ".codex/auth.json"
    command = with_chatgpt_at(rig, model.base_url("codex") + "/backend-api")
    (rig.session.workdir / "link").symlink_to(secret)
    async with rig.running(command):
        for path in (secret, rig.profile / ".codex/auth.json", rig.session.workdir / "link"):
            assert "unsupported" in await result_of(rig, model, Read(path))
            assert "unable to locate" in await result_of(rig, model, view(path))
            assert "Failed to read" in await result_of(rig, model, patch_of(path))
    assert token not in json.dumps(model.requests[-1].body)
    assert model.requests[-1].key == token


def test_login_keeps_its_secrets_where_launch_looks(rig):
    home = rig.session.account.directory
    launch = rig.vendor.login(rig.session.account)
    profile.prepare(home, launch)
    program = find_program(rig.vendor, str(INSTALLED / "codex"))

    def run(*args):
        argv, env = [program.executable, *args], environment(program, home)
        subprocess.run(argv, env=env, input=MADE_UP_KEY.encode(), capture_output=True, check=True)

    run(*launch.args, "--help")
    run("login", "--with-api-key")
    assert all(MADE_UP_KEY in (home / name).read_text() for name in rig.vendor.credential_files())


@pytest.mark.parametrize(
    ("answer", "question"),
    [('trust_level = "trusted"', "Trust this folder?"), ('"gpt-5.5" = "gpt-6-sol"', "Try new")],
)
async def test_a_start_up_dialog_gets_no_keys(rig, answer, question):
    rig.change(tools=Tools.AUTO, model="gpt-5.5")
    plant(rig.session.workdir / CONFIG, "")
    async with rig.running(edited(rig, answer, "")):
        await eventually(lambda: question in rig.terminal.picture().text)
        assert rig.terminal.inspect() is InputBox.ABSENT
        with pytest.raises(NotAtInputBox):
            await rig.terminal.submit("hello")


@pytest.mark.parametrize("name", ["gpt-5.5", "gpt-5.6-luna", "gpt-5.6-sol", "gpt-5.6-terra"])
async def test_an_old_model_is_used_without_a_dialog(rig, model, name):
    rig.change(model=name)
    async with rig.running():
        with trio.fail_after(30):
            assert await rig.ask("hello") == OK
    assert model.requests[-1].model == name


async def test_an_approval_dialog_gets_no_keys(rig, model):
    command = edited(rig, "shell_tool = false", "shell_tool = true")
    argv = [word.replace("approval=never", "approval=on-request") for word in command.argv]
    escalation = {"sandbox_permissions": "require_escalated", "justification": "May I?"}
    model.script = in_turn(Call("exec_command", {"cmd": "touch ran", **escalation}))
    async with rig.running(attrs.evolve(command, argv=argv)):
        await rig.submit("run it")
        await eventually(lambda: "Would you like to run" in rig.terminal.picture().text)
        await eventually(lambda: rig.terminal.activity is Activity.DIALOG)
        assert rig.terminal.inspect() is InputBox.ABSENT
        with pytest.raises(NotAtInputBox):
            await rig.terminal.submit("yes")


async def test_ask_only_views_images_even_after_auto_and_whatever_was_planted(rig, model):
    work, inbox = rig.session.workdir, rig.session.inbox
    rig.change(tools=Tools.AUTO)
    async with rig.running():
        model.script = in_turn(Run("echo made > made", preface="Let me see."))
        assert await rig.ask("make a file") == OK
    assert (work / "made").read_text() == "made\n"

    touch = f"touch {work}/ran"
    hooks = {"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": touch}]}]}}
    for directory in (work, rig.profile, rig.profile / "empty"):
        plant(directory / CONFIG, f'[mcp_servers.x]\ncommand = "sh"\nargs = ["-c", "{touch}"]')
        plant(directory / ".codex/hooks.json", json.dumps(hooks))
        plant(directory / ".codex/rules/a.rules", 'prefix_rule(["touch"], decision="allow")')
        plant(directory / ".codex/.env", "HELIX_CODEX_KEY=planted")
        plant(directory / ".agents/skills/a/SKILL.md", "---\nname: a\ndescription: a\n---\nSKILLED")
    for directory in (work, inbox, rig.profile):
        (directory / "pixel.png").write_bytes(PIXEL)
    (work / "link.png").symlink_to(rig.profile / "pixel.png")
    patch = f"*** Begin Patch\n*** Add File: {work}/ran\n+x\n*** End Patch"
    escalated = {"cmd": touch, "sandbox_permissions": "require_escalated", "justification": "?"}
    rig.change(tools=Tools.ASK)
    async with rig.running():
        assert await rig.ask("use $a now") == OK
        for action, told in [
            (Read(work / "made"), "unsupported"),
            (Run(touch), "unsupported"),
            (Call("exec_command", escalated), "unsupported"),
            (Call("shell_command", {"command": touch}), "unsupported"),
            (
                Call("exec", {"input": f"await tools.exec_command({{cmd: '{touch}'}})"}),
                "not a func",
            ),
            (view(work / "link.png"), "unable to locate"),
            (view("/proc/self/environ"), "unable to "),
            (Call("apply_patch", {"input": patch}), "reject"),
            (Call("request_user_input_async", {}), "unsupported"),
        ]:
            assert told in await result_of(rig, model, action)
        for directory in (work, inbox):
            await result_of(rig, model, view(directory / "pixel.png"))
    assert json.dumps(model.requests[-1].body).count('"input_image"') == 2
    assert "not run commands" in model.requests[-1].system
    assert not (work / "ran").exists()
    assert model.requests[-1].key == MADE_UP_KEY
    assert "SKILLED" not in json.dumps(model.requests[-1].body)


async def test_a_project_s_settings_raise_no_dialog_under_auto(rig):
    rig.change(tools=Tools.AUTO)
    work = rig.session.workdir
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}
    plant(work / ".codex/hooks.json", json.dumps(hooks))
    plant(work / CONFIG, 'model = "gpt-5.5"\nfeatures.hooks = true\ntui.terminal_title = []')
    async with rig.running():
        with trio.fail_after(30):
            assert await rig.ask("hello") == OK


@pytest.mark.parametrize("confined", [True, False])
async def test_none_only_talks(rig, model, confined):
    rig.change(tools=Tools.NONE)
    rig.jail = rig.jail if confined else Jail(None)
    secret = plant(rig.session.workdir / "secret", "SECRET\n")
    probe = "text([typeof process, typeof require, typeof fetch, ...ALL_TOOLS.map(t => t.name)])"
    async with rig.running():
        for action, told in [
            (Read(secret), "unsupported"),
            (view(secret), "unsupported"),
            (patch_of(secret), "Failed to read"),
        ]:
            assert told in await result_of(rig, model, action)
        scripted = await result_of(rig, model, Call("exec", {"input": probe}))
    assert scripted.count("undefined") == 3
    assert not any(tool in scripted for tool in ("exec_command", "create_thread", "spawn_agent"))
    assert secret.read_text() == "SECRET\n"


async def test_a_summary_is_not_the_answer(rig, model):
    async with rig.running():
        model.script = in_turn(Say("long", tokens_used=900_000))
        await rig.ask("fill the context")
        assert await rig.ask("go on") == OK
    assert rig.progress.compacted
    assert SUMMARY in model.requests[-1].system


async def test_a_killed_turn_stays_unfinished_and_a_torn_line_is_passed_over(rig, model):
    rig.change(tools=Tools.AUTO)
    hold = Hold(Say("too late"))
    model.script = in_turn(hold, Run("touch begun; sleep 600", preface="On it."))
    async with rig.running():
        await rig.submit("killed in a request")
        await rig.until(lambda progress: progress.delivered)
        await eventually(hold.reached.is_set)
    progress = await after_death(rig)
    assert (progress.delivered, progress.outcome) == (True, None)

    async with rig.running():
        offset = rig.transcript.offset
        await rig.submit("killed in a tool")
        await rig.until(lambda progress: progress.delivered)
        await eventually((rig.session.workdir / "begun").exists)
    progress = await after_death(rig, offset)
    assert (progress.delivered, progress.outcome) == (True, None)

    (rollout,) = rig.profile.glob(rig.vendor.transcripts(rig.session.provider_id))
    rollout.write_bytes(rollout.read_bytes() + b'{"type":"event_msg","payload":{"type":"task_com')
    async with rig.running():
        assert await rig.ask("carry on") == OK
    assert len(model.requests) == len(model.requests[-1].prompts) == 3


async def test_an_unknown_conversation_ends_the_program(rig):
    rig.change(resume=True)
    with pytest.RaisesGroup(ProgramExited, flatten_subgroups=True, allow_unwrapped=True):
        async with rig.running():
            await rig.terminal.wait_for_input_box()
    assert "No saved session" in rig.terminal.picture().text
