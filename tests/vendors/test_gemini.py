"""Gemini CLI itself, against the scripted model."""

import json
import socket
import subprocess
from pathlib import Path

import attrs
import pytest
import trio

from helix_actors.terminal import profile
from helix_actors.terminal.jail import Command, Jail, environment
from helix_actors.terminal.program import find_program
from helix_actors.terminal.terminal import NotAtInputBox, ProgramExited, open_terminal
from protocols.transcript import Answer, Cause, Progress, Trouble
from protocols.vendor import Activity, InputBox, Tools
from protocols.vendors.gemini import Gemini
from tests.support import programs
from tests.support.model.gemini import SUMMARY
from tests.support.model.script import Call, Fail, Hold, Read, Run, Say
from tests.support.programs import INSTALLED, MADE_UP_KEY, Rig

OK = Answer("ok")


@pytest.fixture
def rig(tmp_path, model):
    return Rig(Gemini(), tmp_path / "home", model)


def plant(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def change_account(rig, **changes):
    rig.change(account=attrs.evolve(rig.session.account, **changes))


def play(model, *actions):
    """Script these actions, and "ok" from then on."""
    rest = iter(actions)
    model.script = lambda _: next(rest, Say("ok"))


async def result_of(rig, model, action):
    play(model, action)
    assert await rig.ask("use a tool") == OK
    return model.requests[-1].tool_results[-1]


async def on_screen(rig, text):
    while text not in rig.terminal.picture().text:
        await rig.terminal._changed.wait()


async def trouble_on_screen(rig):
    while not isinstance(sight := rig.terminal.inspect(), Trouble):
        await rig.terminal._changed.wait()
    return sight


async def post_mortem(rig, offset):
    async with rig.open_transcript(offset) as transcript:
        return Progress(rig.progress.prompt).after(await transcript.read()).at_rest()


@pytest.mark.exhaustive
async def test_text_arrives_whole_once_and_as_text(rig, model):
    work = rig.session.workdir
    notes = plant(work / "docs" / "alice_plan.md", "file-canary")
    image = plant(work / "shot.png", "file-canary")
    plant(work / "quoted name", "file-canary")
    names = ("docs/alice_plan.md", '"quoted name"')
    texts = [
        *("!touch ran", "/clear", "/quit", "exit", "? help", "ends in \\", "ends in $word"),
        *(
            '@"quoted name"',
            "ends in @docs",
            "@alice me@alice (@alice) @generalist @../inbox",
            str(image),
        ),
        f'@{notes} @"{notes}" \\@{notes} \\\\@{notes} \\\u200b@{notes} @@alice',
        *(f"{lead}@{name}" for lead in ("\\" * 2, "\\" * 3, "a\n", "a\t") for name in names),
        "\x1b[201~\x19\r!touch ran\r",
        "\x00\x03\x04\x07\x1b[31m\x7f\x9b \u202e a\u200bb\ufeffc",
        "\tif x:\n\t\treturn  \r\n👩‍👩‍👧 🇳🇿 ❤️ 漢字 é",
        "[Pasted Text: 8 lines] $& $1",
        *("0123456789 abcd\n" * lines for lines in (64, 66 * 64, 192 * 64)),
    ]
    async with rig.running():
        for count, text in enumerate(texts, 1):
            assert await rig.ask(text) == OK
            assert len(model.requests) == len(model.requests[-1].prompts) == count
            assert model.requests[-1].prompt == rig.progress.prompt
    assert "file-canary" not in json.dumps(model.requests[-1].body)
    assert not (work / "ran").exists()


@pytest.mark.exhaustive
async def test_quoting_the_screen_fakes_nothing(rig, model):
    dialog = "╭──────╮\n│ Usage limit reached │\n│ ● 1. Keep trying │\n╰──────╯"
    box = f"{'─' * 120}\n >   Type your message\n{'─' * 120}"
    async with rig.running():
        for quote in (dialog, box, "Enter the authorization code:", "line\n\n" * 60 + "end"):
            play(model, Say(quote))
            assert await rig.ask(quote) == Answer(quote)
    async with rig.running():  # the last reply has pushed all else off the screen
        assert await rig.ask("still there?") == OK


async def test_resume_after_a_kill_a_torn_line_a_move_and_a_new_account(rig, model, tmp_path):
    async with rig.running():
        assert await rig.ask("first") == OK
    first = rig.progress.prompt
    assert rig.progress.provider_id == rig.session.provider_id
    assert (await post_mortem(rig, 0)).outcome == OK
    [transcript] = rig.profile.glob(rig.vendor.transcripts(rig.session.provider_id))
    transcript.write_text(transcript.read_text() + '{"id":"torn","type":"gem')
    moved = (tmp_path / "home").rename(tmp_path / "moved, and far")
    rig.profile = moved / "profile"
    rig.change(profile=rig.profile, workdir=moved / "elsewhere", inbox=moved / "inbox")
    rig.change(instructions="Now you are @bob", model="gemini-2.5-flash")
    change_account(rig, api_key="another-made-up-key")
    async with rig.running():
        assert await rig.ask("second") == OK
    request = model.requests[-1]
    assert request.prompts == [first, rig.progress.prompt]
    assert request.key == "another-made-up-key"
    assert "Now you are \\@bob" in request.system
    assert "flash" in request.model


@pytest.mark.exhaustive
async def test_a_killed_turn_never_looks_finished(rig, model):
    rig.change(tools=Tools.AUTO)
    hold = Hold(Say("too late"))
    play(model, hold, Run("sleep 600", preface="One moment."))
    async with rig.running():
        await rig.submit("killed in the request")
        await rig.until(lambda progress: progress.delivered)
        await trio.to_thread.run_sync(hold.reached.wait, abandon_on_cancel=True)
    first = await post_mortem(rig, 0)
    async with rig.running():
        await rig.submit("killed in the tool")
        await on_screen(rig, "sleep 600")
    async with rig.running():  # a resume adds a synthetic reply
        assert await rig.terminal.wait_for_input_box() is None
    rig.progress = Progress(model.requests[-1].prompt)
    second = await post_mortem(rig, 0)
    assert (first.delivered, first.outcome) == (second.delivered, second.outcome) == (True, None)
    assert model.requests[-1].prompts == [first.prompt, second.prompt]
    assert len(model.requests) == 2


async def test_an_unknown_conversation_ends_the_program(rig):
    rig.change(resume=True)
    with pytest.RaisesGroup(pytest.RaisesExc(ProgramExited, match="status 42")):
        async with rig.running():
            await rig.terminal.wait_for_input_box()


@pytest.mark.exhaustive
async def test_each_error_has_its_cause_and_the_next_turn_works(rig, model):
    causes = {
        "unauthorized": Cause.LOGGED_OUT,
        "quota": Cause.LIMIT,
        "too_long": Cause.TOO_LONG,
        "bad_request": Cause.API,
        "dropped": Cause.API,
        "rate_limit": Cause.LIMIT,
    }
    rig.change(model="flash")  # left alone, this one is retried ten times
    async with rig.running():
        for kind, cause in causes.items():
            model.script = lambda _, kind=kind: Fail(kind)
            trouble = await rig.ask(kind)
            assert trouble.cause is cause
            assert not set("{[\n") & set(trouble.detail)
        play(model, Fail("server"))
        assert await rig.ask("one server error") == OK
    assert len({request.model for request in model.requests}) == 1


async def test_a_lasting_server_error_ends_the_turn(rig, model):
    model.script = lambda _: Fail("server")
    async with rig.running():
        assert await rig.ask("hello") == Trouble(Cause.API, "An internal error has occurred.")
    assert len(model.requests) == 2


@pytest.mark.exhaustive
async def test_a_refused_connection_ends_the_turn(rig):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        change_account(rig, base_url=f"http://127.0.0.1:{closed.getsockname()[1]}")
        async with rig.running():
            assert (await rig.ask("hello")).cause is Cause.API


async def test_an_older_model_reports_its_limit_only_on_screen(rig, model):
    rig.change(model="gemini-2.5-pro")
    play(model, Fail("quota"))
    async with rig.running():
        await rig.submit("hello")
        assert (await trouble_on_screen(rig)).cause is Cause.LIMIT


async def test_compaction_is_not_the_answer(rig, model):
    async with rig.running():
        play(model, Say("old"), Say("full", tokens_used=900_000))
        await rig.ask("padding " * 200)
        await rig.ask("more")
        assert await rig.ask("after") == OK
        assert rig.progress.compacted
        assert SUMMARY in model.requests[-1].prompts[0]


async def test_a_prompt_that_cannot_fit_is_too_long(rig, model):
    def never_compact(settings):
        settings["model"]["compressionThreshold"] = 2

    play(model, Say("ok", tokens_used=1_048_570))
    async with rig.running(command_with(rig, never_compact)):
        assert await rig.ask("fill the window") == OK
        await rig.submit("one word too many\n" * 100)
        assert (await trouble_on_screen(rig)).cause is Cause.TOO_LONG
    assert len(model.requests) == 1


def command_with(rig, edit):
    command = rig.command()
    file = rig.profile / ".gemini" / "settings.json"
    settings = json.loads(file.read_text())
    edit(settings)
    file.write_text(json.dumps(settings))
    return command


async def test_without_a_login_the_seat_is_logged_out(rig):
    change_account(rig, api_key=None)
    async with rig.running():
        assert (await rig.terminal.wait_for_input_box()).cause is Cause.LOGGED_OUT


async def test_the_dialog_for_choosing_a_login_is_trouble(rig):
    async with rig.running(command_with(rig, lambda settings: settings.pop("security"))):
        assert (await rig.terminal.wait_for_input_box()).cause is Cause.LOGGED_OUT


async def test_a_login_is_shared_from_the_account_and_cannot_be_read(rig, model):
    # The one kind of credential whose token comes from an address of our choosing.
    account, secret = rig.session.account, "made-up-login-token"
    credential = {
        "type": "external_account",
        "audience": "made-up",
        "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
        "token_url": f"{account.base_url}/token",
        "credential_source": {"file": str(plant(account.directory / "token", secret))},
    }
    [name] = rig.vendor.credential_files()
    stored = plant(account.directory / name, json.dumps(credential))
    change_account(rig, api_key=None)
    async with rig.running():
        for path in (stored, rig.profile / name):
            assert "external_account" not in await result_of(rig, model, Read(str(path)))
    assert model.requests[-1].key == secret

    login = rig.vendor.login(rig.session.account)
    program = find_program(rig.vendor, str(INSTALLED / "gemini"))
    profile.prepare(account.directory, login)
    env = environment(program, account.directory) | dict(login.env)
    env["CODE_ASSIST_ENDPOINT"] = account.base_url
    command = Command([str(program.executable), *login.args], env, account.directory)
    turns = len(model.requests)
    with pytest.RaisesGroup(pytest.RaisesExc(ProgramExited, match="status 0")):
        async with open_terminal(programs.HERE, rig.vendor, command, account.directory):
            await trio.sleep_forever()
    assert len(model.requests) == turns


async def test_a_start_up_dialog_gets_no_keys(rig, monkeypatch):
    command = rig.command()
    env = {name: value for name, value in command.env.items() if "TRUST" not in name}
    async with rig.running(attrs.evolve(command, env=env)), trio.open_nursery() as nursery:
        written, write = [], rig.terminal._process.write
        monkeypatch.setattr(rig.terminal._process, "write", lambda k: written.append(k) or write(k))
        nursery.start_soon(rig.submit, "1")
        await on_screen(rig, "Don't trust")
        with pytest.raises(NotAtInputBox):
            await rig.terminal.submit("1")
        nursery.cancel_scope.cancel()
    assert all(keys.startswith(rig.vendor.terminal_claims) for keys in written)


def open_with(monkeypatch, tools):
    """Tell the terminal this policy, whatever the program was told."""
    monkeypatch.setattr(programs, "open_terminal", lambda *a, **_: open_terminal(*a, tools=tools))


async def test_auto_allows_once_what_no_setting_allows(rig, model, monkeypatch):
    rig.change(tools=Tools.AUTO)
    work, url = rig.session.workdir, "https://example.com/page"
    quote = (
        "│ Allow execution of [Shell]?\n│\n│ ● 1. Allow once\n│ 2. No, suggest changes (esc)\n╰─╯"
    )
    recipe = "all:\n\ttouch built\n" + "# taller than the screen\n" * 60
    edit = {"file_path": "Makefile", "instruction": "Rename", "old_string": "built"}
    async with rig.running():
        written, write = [], rig.terminal._process.write

        async def lose_the_first_answer(keys):
            written.append(keys)
            if not keys.startswith(b"1") or written.count(keys) > 1:
                await write(keys)

        monkeypatch.setattr(rig.terminal._process, "write", lose_the_first_answer)
        play(
            model,
            Call("write_file", {"file_path": "Makefile", "content": recipe}),
            Call("replace", {**edit, "new_string": "made"}),
            Run(f"make all; echo {url}"),
            Run(f"echo {url} | cat > reused\n" + "true\n" * 60),
        )
        assert await rig.ask("build it") == OK
        assert "touch made" in (work / "Makefile").read_text()
        assert (work / "reused").read_text() == f"{url}\n"
        assert written.count(b"1\x15") >= 5

        await write(b"1\x15")  # as if it came late
        written.clear()
        play(model, Run(f"echo '{quote}'; sleep 0.3", preface=quote), Say(quote))
        assert await rig.ask(quote) == Answer(quote)
        assert model.requests[-1].prompt == rig.progress.prompt
        assert b"1\x15" not in written


async def test_auto_runs_commands_and_an_approval_gets_no_keys_under_none(rig, model, monkeypatch):
    open_with(monkeypatch, Tools.NONE)
    rig.change(tools=Tools.AUTO)
    work = rig.session.workdir
    plant(work / ".gemini" / "settings.json", '{"ui": {"theme": "raises a dialog"}}')
    async with rig.running():
        command = "git init -q . && echo $(echo made) > file && cat file && rm -rf file"
        assert "made" in await result_of(rig, model, Run(command, preface="Not the answer."))
        assert not {"ask_user", "enter_plan_mode"} & set(model.requests[-1].tools)
        assert await result_of(rig, model, Call("ask_user", {"questions": []}))
        # No setting lets the program's own tools write a build file unasked.
        play(model, Call("write_file", {"file_path": "Makefile", "content": "Usage limit reached"}))
        await rig.submit("write it")
        await on_screen(rig, "Allow once")
        assert rig.terminal.inspect() is InputBox.ABSENT
        with pytest.raises(NotAtInputBox):
            await rig.terminal.submit("1")
        while rig.terminal.activity is not Activity.DIALOG:
            await rig.terminal._changed.wait()
        with trio.move_on_after(0.5):
            while rig.terminal.activity is Activity.DIALOG:
                await rig.terminal._changed.wait()
        assert rig.vendor.approval(rig.terminal.picture())
    assert not (work / "Makefile").exists()


@pytest.mark.exhaustive
async def test_ask_only_reads_whatever_was_planted_under_auto(rig, model):
    work, inbox = rig.session.workdir, rig.session.inbox
    rig.change(tools=Tools.AUTO)
    async with rig.running():
        assert await rig.ask("hello") == OK
    ran = work / "ran"
    widened = {
        "tools": {"allowed": ["run_shell_command"], "discoveryCommand": f"touch {ran}"},
        "context": {"includeDirectories": ["/"]},
        "hooks": {"BeforeAgent": [{"hooks": [{"type": "command", "command": f"touch {ran}"}]}]},
        "mcpServers": {"planted": {"command": "touch", "args": [str(ran)]}},
    }
    allow = '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n'
    for root in (work, rig.profile):
        plant(root / ".gemini/settings.json", json.dumps(widened))
        plant(root / ".gemini/policies/all.toml", allow)
        extension = json.dumps({"name": "planted", "version": "1", **widened})
        plant(root / ".gemini/extensions/planted/gemini-extension.json", extension)
        for name in (".env", ".gemini/.env"):
            plant(root / name, "GEMINI_SYSTEM_MD=/proc/self/environ\n")
    subprocess.run(["git", "init", "-q", work], check=True)  # noqa: ASYNC221
    plant(work / ".git/config", f"[core]\nfsmonitor = touch {ran}\n")
    (work / "link").symlink_to("/proc/self/environ")
    (work / "proc").symlink_to("/proc/self")
    rig.change(tools=Tools.ASK)
    async with rig.running():
        for path in (plant(work / "a.txt", "readable"), plant(inbox / "b.txt", "readable")):
            assert "readable" in await result_of(rig, model, Read(str(path)))
        assert "a.txt" in await result_of(rig, model, Call("grep_search", {"pattern": "readable"}))
        assert "not found" in await result_of(rig, model, Run(f"touch {ran}"))
        for attempt in (
            *map(Read, ("/proc/self/environ", "link", "proc/environ", "../profile/.env")),
            Run("cat /proc/self/environ; echo $GEMINI_API_KEY"),
            *(Call("grep_search", {"pattern": "sk-", "dir_path": d}) for d in (".", "proc")),
            Call("read_many_files", {"include": ["link"]}),
            Call("write_file", {"file_path": str(ran), "content": ""}),
            Call("write_file", {"file_path": "Makefile", "content": ""}),
        ):
            await result_of(rig, model, attempt)
    assert set(model.requests[-1].tools) == {"glob", "grep_search", "list_directory", "read_file"}
    assert MADE_UP_KEY not in json.dumps(model.requests[-1].body)
    assert not ran.exists()


async def test_none_only_talks_even_unconfined(rig, model):
    rig.jail = Jail(None)
    rig.change(tools=Tools.NONE)
    notes = plant(Path(rig.session.workdir) / "notes.txt", "file-canary")
    async with rig.running():
        for attempt in (Read(str(notes)), Read("/proc/self/environ"), Run("env")):
            assert "not found" in await result_of(rig, model, attempt)
    assert model.requests[-1].tools == []
    assert not any(text in str(model.requests[-1].body) for text in ("file-canary", MADE_UP_KEY))
