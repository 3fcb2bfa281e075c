"""Gemini CLI: no end-of-turn record, and an input box that is drawn before it listens."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime

import tomlkit

from protocols.screen import COLUMNS, ROWS, Picture
from protocols.transcript import (
    Cause,
    Compacted,
    Entry,
    Identified,
    Prompted,
    Record,
    Said,
    Trouble,
    UsedTool,
)
from protocols.vendor import Account, Activity, Handshake, InputBox, Launch, Session, Tools, Vendor

_CREDENTIALS = ".gemini/oauth_creds.json"
_POLICY = ".gemini/helix-policy.toml"
_PROJECT = "helix"

_ENVIRONMENT = {
    "GEMINI_CLI_NO_RELAUNCH": "true",  # one process, not two
    "GEMINI_CLI_TRUST_WORKSPACE": "false",  # ignore the working directory's settings
    "GEMINI_FORCE_FILE_STORAGE": "true",  # leave the host's keychain alone
    "METADATA_SERVER_DETECTION": "none",
    "NO_BROWSER": "true",
    "NO_COLOR": "1",
}
_READING_TOOLS = ["glob", "grep_search", "list_directory", "read_file"]
_QUESTION_TOOLS = ["ask_user", "enter_plan_mode", "exit_plan_mode"]

# An @ pulls in any file whose name resembles the next word, and no setting prevents it.
_REFERENCE = re.compile(r"(?<!\\)@(?![ \t\n])")
_LITERAL_AT = re.compile(r"[\w/\"'=]@\S|^[ \t]+@\S|@\w+[/(]", re.MULTILINE)
_NOTE = "\n\nThe terminal puts a backslash before each at sign. Leave it out when you write one."

_ACTIVITIES = {"◇": Activity.IDLE, "✦": Activity.BUSY, "⏲": Activity.BUSY, "✋": Activity.DIALOG}
_RULE = "─" * COLUMNS
_NOTICE = "\N{INFORMATION SOURCE} "
_SIGNED_OUT = Trouble(Cause.LOGGED_OUT, "Gemini CLI asks for a login")
_TOO_LONG = Trouble(Cause.TOO_LONG, "the prompt does not fit in the context window")
_OVERFLOW = "Sending this message ("
_DIALOGS = {
    ("? Get started", "Enter Gemini API Key"): _SIGNED_OUT,
    ("Usage limit reached",): Trouble(Cause.LIMIT, "the usage limit is reached"),
    ("We are currently experiencing",): Trouble(Cause.API, "the model is busy or rate-limited"),
    ('Model "', "It seems like you don't"): Trouble(Cause.API, "the model is not available"),
}
# Asked even in YOLO mode: to edit a build file, to build after that, and to run a command with
# an argument from a tool's output. Unlike other approvals, these offer nothing for the session.
_APPROVALS = (
    ["Apply this change?", "", "● 1. Allow once", "2. Modify with external editor",
     "3. No, suggest changes (esc)"],
    ["Allow execution of [Shell]?", "", "● 1. Allow once", "2. No, suggest changes (esc)"],
)  # fmt: skip
_CAUSES = {
    Cause.TOO_LONG: r"input token count|exceeds the maximum number of tokens",
    Cause.LOGGED_OUT: r"api.key.{0,20}(valid|expired|leaked)|unauthenticated|invalid_grant|\b401\b",
    Cause.LIMIT: r"quota|exhausted|rate.limit|spend(ing)? cap|billing|credits|\b429\b",
}


class Gemini(Vendor):
    name = "gemini"
    title = "Gemini CLI"
    package = "@google/gemini-cli"
    tested_version = "0.72.0"
    compacts_unseen = True

    # Enter within 40 ms of a paste only breaks the line, unless the terminal speaks kitty's
    # keyboard protocol. The program notices that only when it remakes its box, as on a resume.
    terminal_claims = b"\x1b[?0u"
    # Space; Ctrl-U; Enter and End, which steps over the space that `paste` leaves.
    handshake = Handshake(probe=b" ", erase=b"\x15", enter=b"\r\x1b[F")

    def launch(self, session: Session) -> Launch:
        account, workdir = session.account, str(session.workdir)
        # The default, "auto", asks a second model before each turn whether to use this one.
        model = session.model or "pro"
        args = [
            *("--resume" if session.resume else "--session-id", session.provider_id),
            *("--model", model, "--extensions", "none", "--policy", str(session.profile / _POLICY)),
        ]
        if session.tools is Tools.AUTO:
            # Trust that comes as a flag comes too late for the working directory's settings.
            args += ["--skip-trust", "--approval-mode", "yolo"]
        env = dict(_ENVIRONMENT)
        if account.api_key:
            env["GEMINI_API_KEY"] = account.api_key
        if account.base_url:
            name = "GOOGLE_GEMINI_BASE_URL" if account.api_key else "CODE_ASSIST_ENDPOINT"
            env[name] = account.base_url
        files = {
            ".gemini/settings.json": json.dumps(_settings(session, model)),
            ".gemini/GEMINI.md": self.spell(session.instructions) + _NOTE,
            _POLICY: tomlkit.dumps({"rule": _rules(session.tools)}),
            # Transcripts are filed under the working directory's path, which may have changed.
            ".gemini/projects.json": json.dumps({"projects": {workdir: _PROJECT}}),
            f".gemini/tmp/{_PROJECT}/.project_root": workdir,
            f".gemini/history/{_PROJECT}/.project_root": workdir,
            ".gemini/trustedFolders.json": json.dumps({str(session.inbox): "TRUST_FOLDER"}),
            # Whatever a seat left in these would take effect.
            ".env": "",
            ".gemini/keybindings.json": "[]",
        }
        binds = {} if account.api_key else {_CREDENTIALS: account.directory / _CREDENTIALS}
        return Launch(args=args, env=env, files=files, binds=binds)

    def login(self, account: Account) -> Launch:
        files = {".gemini/settings.json": json.dumps(_quiet_settings("oauth-personal"))}
        # There is no login command. This one asks for a code if it must, and then exits.
        return Launch(args=["--list-sessions"], env=_ENVIRONMENT, files=files)

    def credential_files(self) -> Sequence[str]:
        return [_CREDENTIALS]

    def transcripts(self, provider_id: str | None) -> str:
        return f".gemini/tmp/{_PROJECT}/chats/session-*{(provider_id or '')[:8]}.jsonl"

    def activity(self, title: str, status: bytes | None) -> Activity:
        return _ACTIVITIES.get(title[:1], Activity.STARTING)

    def inspect(self, picture: Picture) -> InputBox | Trouble:
        # What a person or a model wrote is indented by two columns, so those can be believed.
        lines = picture.text.split("\n")
        if lines[-1] == "Enter the authorization code:":
            return _SIGNED_OUT
        return _input_box(picture) if lines[-1] == _RULE else _dialog(lines)

    def has_loaded(self, picture: Picture) -> bool:
        # A resume shows a working box before it has the history. So wait for that history, which
        # may have pushed the logo away, or for the tips that only a new conversation shows.
        if any(line.startswith((">", "✦", "Tips for")) for line in picture.lines):
            return True
        logo = any(line.startswith(" ▝") for line in picture.lines)
        return not logo and picture.cursor_row > ROWS // 2

    def approval(self, picture: Picture) -> bytes | None:
        # A model's words are indented, or higher up in the frame. So is its top, often off screen.
        *above, bottom = picture.text.split("\n")
        rows = [line.strip("│ ") if line.startswith("│") else None for line in above]
        if bottom.startswith("╰") and any(rows[-len(end) :] == end for end in _APPROVALS):
            return b"1\x15"  # Ctrl-U erases a digit that arrives late, in the input box
        return None

    def spell(self, text: str) -> str:
        return _REFERENCE.sub(r"\\@", text)

    def distorts(self, text: str) -> bool:
        """A mention survives its backslash. An address, or code, may not."""
        return bool(_REFERENCE.search(text) and ("`" in text or _LITERAL_AT.search(text)))

    def paste(self, text: str) -> bytes:
        # A long paste is kept whole behind a label, with nothing stripped or completed.
        # The program trims the padding, and the space that is typed first and stepped back over.
        padding = "\n" * 5 if len(text) <= 500 and text.count("\n") < 5 else ""
        return b" \x1b[H" + super().paste(text + padding)

    def decode(self, record: Record) -> Iterable[Entry]:
        match record:
            case {"sessionId": str(provider_id)} | {"$set": {"sessionId": str(provider_id)}}:
                yield Identified(provider_id)
            case {"type": "user", "content": [{"text": str(text)}, *_]}:
                if not text.startswith(("<session_context>", "<state_snapshot>")):
                    yield Prompted(text)
            case {"type": "gemini", "toolCalls": [_, *_]}:
                yield UsedTool()
            # Synthetic replies, and those that compaction writes again, have a list for content.
            case {"type": "gemini", "id": str(key), "content": str(text)}:
                yield Said(text, key, may_be_last=True)
            case {"type": "error", "content": str(text)}:
                yield _trouble(text, str(record.get("timestamp")))
            case {"type": "info", "content": "Request cancelled."}:
                yield Trouble(Cause.INTERRUPTED, "the turn was cancelled")
            case {"type": "info", "content": str(text)} if text.startswith("Context compressed"):
                yield Compacted()
            case {"type": "info", "content": str(text)} if text.startswith(_OVERFLOW):
                yield _TOO_LONG


def _quiet_settings(authentication: str) -> Record:
    return {
        "advanced": {"ignoreLocalEnv": True},
        "general": {
            "enableAutoUpdate": False,
            "enableAutoUpdateNotification": False,
            "maxAttempts": 2,
            "plan": {"enabled": False},
            "sessionRetention": {"enabled": False},
            "topicUpdateNarration": False,
        },
        "ide": {"hasSeenNudge": True},
        "privacy": {"usageStatisticsEnabled": False},
        "security": {"auth": {"selectedType": authentication}},
        "tools": {"useRipgrep": False, "shell": {"enableInteractiveShell": False}},
    }


def _settings(session: Session, model: str) -> Record:
    # The usual chains retry for minutes, then offer another model in a dialog. A model that can
    # only fall back on itself writes the error to the transcript.
    chain = [{"model": model, "actions": {}, "stateTransitions": {}, "isLastResort": True}] * 2
    return _quiet_settings("gemini-api-key" if session.account.api_key else "oauth-personal") | {
        "billing": {"overageStrategy": "never"},
        "context": {
            "includeDirectories": [str(session.inbox)],
            "includeDirectoryTree": session.tools is not Tools.NONE,
            "fileFiltering": {"enableRecursiveFileSearch": False},
        },
        "experimental": {"dynamicModelConfiguration": True, "enableAgents": False},
        "hooksConfig": {"enabled": False},
        "model": {"disableLoopDetection": True},
        "modelConfigs": {"modelChains": dict.fromkeys(("default", "lite", "preview"), chain)},
        "skills": {"enabled": False},
        "ui": {
            "autoThemeSwitching": False,
            "errorVerbosity": "full",  # at "low", retries start over for ever
            "hideFooter": True,
            "hideTips": session.resume,  # see `has_loaded`
            "showCompatibilityWarnings": False,
            "showSpinner": False,
            "useBackgroundColor": False,  # a rule above and below the input box instead
        },
    }


def _rules(tools: Tools) -> list[Record]:
    denied = _QUESTION_TOOLS if tools is Tools.AUTO else "*"
    rules: list[Record] = [{"toolName": denied, "decision": "deny", "priority": 1}]
    if tools is Tools.ASK:
        rules.append({"toolName": _READING_TOOLS, "decision": "allow", "priority": 2})
    return rules


def _input_box(picture: Picture) -> InputBox | Trouble:
    rules = [row for row, line in enumerate(picture.lines) if line == _RULE]
    top, bottom = rules[-2:] if len(rules) > 1 else (0, 0)
    # The star is for auto. Other marks are for other modes, such as the shell's.
    mark, text = picture.lines[top + 1][:2], picture.lines[top + 1][2:].strip()
    if mark not in (" >", " *") or not top < picture.cursor_row < bottom:
        return InputBox.ABSENT
    if picture.cursor_column < 3:  # on its way to the text
        return InputBox.ABSENT
    # A lone space after the cursor is the start of a paste, whose text has yet to arrive.
    if picture.cursor_column == 3 and (not text or text.startswith("Type your message")):
        return InputBox.EMPTY
    if text and not text.startswith("[Pasted Text"):
        # A prompt that cannot fit is put back in the box, and never recorded.
        items = [line for line in picture.lines[:top] if line.startswith((">", "✦", _NOTICE))]
        if items and items[-1].startswith(_NOTICE + _OVERFLOW):
            return _TOO_LONG
    return InputBox.HOLDS_TEXT


def _dialog(lines: Sequence[str]) -> InputBox | Trouble:
    """Know the frame at the bottom of the screen by its heading, which nobody else writes."""
    tops = [row for row, line in enumerate(lines) if "╭" in line[:2]]
    if not tops or "╰" not in lines[-1][:2]:
        return InputBox.ABSENT
    heading = next(filter(None, (line.strip("│ ") for line in lines[tops[-1] + 1 :])), "")
    known = (trouble for starts, trouble in _DIALOGS.items() if heading.startswith(starts))
    return next(known, InputBox.ABSENT)


def _trouble(text: str, timestamp: str) -> Trouble:
    cause = next((c for c, signs in _CAUSES.items() if re.search(signs, text, re.I)), Cause.API)
    resets_at = None
    if cause is Cause.LIMIT and (wait := re.search(r"retry (?:in|after) ([\d.]+)s", text)):
        with suppress(ValueError):
            resets_at = datetime.fromisoformat(timestamp).timestamp() + float(wait[1])
    # The API's own message, which may be wrapped in JSON more than once.
    messages = re.findall(r'message\\*": ?\\*"([^"\\{]+)', text)
    detail = messages[-1] if messages else text.removeprefix("[API Error: ").partition("\n")[0]
    return Trouble(cause, detail.removesuffix("]")[:200], resets_at)
