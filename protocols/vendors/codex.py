"""OpenAI's Codex CLI."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

import tomlkit

from protocols.screen import Picture
from protocols.transcript import (
    Cause,
    Compacted,
    Compacting,
    Ended,
    Entry,
    Identified,
    Prompted,
    Record,
    Said,
    Trouble,
    UsedTool,
)
from protocols.vendor import Account, Activity, InputBox, Launch, Session, Tools, Vendor

_AUTH = ".codex/auth.json"
_CONFIG = ".codex/config.toml"
_KEY_VARIABLE = "HELIX_CODEX_KEY"
_EMPTY_DIRECTORY = "empty"
# A seat could have planted rules, hooks, skills or variables here. Only `sessions` must last.
_CLEARED = (".codex", ".agents", _EMPTY_DIRECTORY)
_UNWANTED_FEATURES = (
    "api_key_model_discovery", "apps", "browser_use", "computer_use", "goals", "hooks",
    "image_generation", "plugins", "shell_snapshot", "skill_mcp_dependency_install",
    "tool_suggest", "unbounded_connection_retries",
)  # fmt: skip
# Codex offers each of these moves in a dialog, unless it is on record as seen.
_MIGRATIONS = {
    **dict.fromkeys(("gpt-5.5", "gpt-5.6-sol", "gpt-5.6-terra"), "gpt-6-sol"),
    "gpt-5.6-luna": "gpt-6-luna",
}

_CARET = "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}"
_PLACEHOLDER = f"{_CARET} Ask Codex to do anything"
# The login menu, or Codex's last words when a login has expired.
_LOGGED_OUT = re.compile(
    r"^> 1\. Sign in with ChatGPT|^Error: account/read failed.*(?:401|access token)", re.MULTILINE
)
_ACTIVITIES = {"": Activity.STARTING, "Starting": Activity.STARTING, "Ready": Activity.IDLE}

# Looked for in an error's `codex_error_info`, which is a name or an object with an HTTP status.
_CAUSES = {
    Cause.LOGGED_OUT: re.compile("unauthorized|401"),
    Cause.LIMIT: re.compile("usage_limit|rate_limit|402|429"),
    Cause.TOO_LONG: re.compile("context_window|413"),
}
_RESET = re.compile(r"again at (?:(\w{3} \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)")


class Codex(Vendor):
    name = "codex"
    title = "Codex CLI"
    package = "@openai/codex"
    tested_version = "0.177.4"

    def launch(self, session: Session) -> Launch:
        key = session.account.api_key
        permissions = ":danger-full-access" if session.tools is Tools.AUTO else "read"
        # Only arguments outrank a project's settings and those that a conversation last had.
        args = [
            "--no-daemon",
            f"--cd={_directory(session)}",
            "--ask-for-approval=never",
            f'--config=default_permissions="{permissions}"',
            '--config=tui.terminal_title=["activity","run-state"]',
            *(f"--disable={feature}" for feature in _UNWANTED_FEATURES),
            *([f"--model={session.model}"] if session.model else []),
        ]
        return Launch(
            args=["resume", *args, session.provider_id] if session.resume else args,
            # A limit's end is given in local time, without the zone.
            env={"TZ": "UTC", **({_KEY_VARIABLE: key} if key else {})},
            files={
                **dict.fromkeys(_CLEARED, ""),  # first: each file replaces a whole tree
                ".agents/.keep": "",
                f"{_EMPTY_DIRECTORY}/.git": "",  # or Codex would run git in a repository above
                "sessions/.keep": "",
                _CONFIG: tomlkit.dumps(_settings(session)),
                # Unlike `developer_instructions`, this is read again on resume.
                ".codex/AGENTS.md": _instructions(session),
            },
            links={
                ".codex/sessions": session.profile / "sessions",
                **({} if key else {_AUTH: session.account.directory / _AUTH}),
            },
        )

    def login(self, account: Account) -> Launch:
        return Launch(
            args=["login", "--device-auth"],
            files={_CONFIG: tomlkit.dumps({"cli_auth_credentials_store": "file"})},
        )

    def credential_files(self) -> Sequence[str]:
        return [_AUTH]

    def transcripts(self, provider_id: str | None) -> str:
        return f"sessions/*/*/*/rollout-*{provider_id or ''}.jsonl"

    def activity(self, title: str, status: bytes | None) -> Activity:
        if "Action Required" in title:
            return Activity.DIALOG
        return _ACTIVITIES.get(title, Activity.BUSY)

    def inspect(self, picture: Picture) -> InputBox | Trouble:
        # What a person or a model wrote is indented, so the first column is Codex's own.
        lines, row = picture.lines, picture.cursor_row
        if lines[row] == _PLACEHOLDER and picture.cursor_column == 2:
            return InputBox.EMPTY
        if _LOGGED_OUT.search(picture.text):
            return Trouble(Cause.LOGGED_OUT, "Codex CLI is not logged in")
        head = next((line for line in lines[row::-1] if line[:1].strip()), "")
        above_footer = row == len(lines) - 4 and not lines[row + 1]
        if above_footer and re.match(rf"{_CARET} (?!\d+\. )", head):  # a number makes it a menu
            return InputBox.HOLDS_TEXT
        return InputBox.ABSENT

    def spell(self, text: str) -> str:
        # Commands are read only at a prompt's start, and popups open only at its end.
        return text

    def decode(self, record: Record) -> Iterable[Entry]:
        # Messages come from events: response items also hold injected context and summaries.
        match record.get("type"), record.get("payload"):
            case "event_msg", {"type": "task_started"}:
                yield Compacting()  # nothing else is written before a compaction ends
            case "event_msg", {"type": "item_completed", "thread_id": str(thread), "item": item}:
                yield from _messages(thread, item)
            case "response_item", {"type": "function_call" | "custom_tool_call"}:
                yield UsedTool()
            case "compacted", _:
                yield Compacted()
            case "event_msg", {"type": "task_complete", "error": dict(error)}:
                yield _trouble(error, str(record.get("timestamp")))
            case "event_msg", {"type": "task_complete"}:
                yield Ended()
            case "event_msg", {"type": "turn_aborted"}:
                yield Trouble(Cause.INTERRUPTED, "the turn was interrupted")


def _directory(session: Session) -> PurePath:
    # Codex either asks about its directory, or trusts it and runs what the settings there name.
    return session.workdir if session.tools is Tools.AUTO else session.profile / _EMPTY_DIRECTORY


def _instructions(session: Session) -> str:
    if session.tools is Tools.ASK:
        return (
            f"{session.instructions}\n\nYour working directory is {session.workdir}. "
            "You can view images, but not run commands, read other files or write any."
        )
    return session.instructions


def _settings(session: Session) -> dict[str, Any]:
    account, tools = session.account, session.tools
    provider = {
        "name": "Helix",
        "request_max_retries": 1,
        "stream_max_retries": 2,
        **({"env_key": _KEY_VARIABLE} if account.api_key else {"requires_openai_auth": True}),
        **({"base_url": account.base_url} if account.base_url else {}),
    }
    return {
        "model_provider": "helix",
        "model_providers": {"helix": provider},
        "cli_auth_credentials_store": "file",
        # Tools
        "default_permissions": "read",
        "permissions": {"read": {"filesystem": _readable(session)}},
        "shell_environment_policy": {"exclude": [_KEY_VARIABLE]},
        "features": {"shell_tool": tools is Tools.AUTO, "view_image": tools is not Tools.NONE},
        "web_search": "disabled",
        "agents": {"enabled": False},
        "mcp_servers": {"codex_tui": {"command": "false", "enabled": False}},  # opens threads
        "skills": {"bundled": {"enabled": False}, "include_instructions": False},
        "tools": {"experimental_request_user_input": {"enabled": False}},
        # Dialogs and side requests
        "project_root_markers": [],
        "projects": {str(_directory(session)): {"trust_level": "trusted"}},
        "notice": {"model_migrations": _MIGRATIONS, "hide_rate_limit_model_nudge": True},
        "check_for_update_on_startup": False,
        "analytics": {"enabled": False},
        "history": {"persistence": "none"},
        "tui": {
            "status_line": ["model-name"],
            **dict.fromkeys(("animations", "auto_recap", "show_tooltips"), False),
        },
    }


def _readable(session: Session) -> dict[str, str]:
    """All that the image viewer and the patch tool can see, from Codex's own sandbox."""
    places = [str(session.workdir), str(session.inbox)] if session.tools is Tools.ASK else []
    # Codex will not start with a path that looks like a pattern.
    return dict.fromkeys([":minimal", *(p for p in places if not set(p) & set("[]*?"))], "read")


def _messages(thread: str, item: object) -> Iterable[Entry]:
    match item:
        case {"type": "UserMessage", "content": list(parts)}:
            yield Identified(thread)
            yield Prompted(_text(parts))
        case {"type": "AgentMessage", "phase": "commentary"}:
            pass
        case {"type": "AgentMessage", "id": str(key), "content": list(parts)}:
            yield Said(_text(parts), key)


def _text(parts: list[object]) -> str:
    texts = (part.get("text") for part in parts if isinstance(part, dict))
    return "".join(text for text in texts if isinstance(text, str))


def _trouble(error: Record, timestamp: str) -> Trouble:
    kind = str(error.get("codex_error_info"))
    cause = next((cause for cause, sign in _CAUSES.items() if sign.search(kind)), Cause.API)
    # A gateway's address is not for the room to see.
    message = str(error.get("message") or "the request failed")[:1000]
    detail = " ".join(re.sub(r", url: \S+| for url \(\S+", "", message).split())[:300]
    return Trouble(cause, detail, _resets_at(detail, timestamp) if cause is Cause.LIMIT else None)


def _resets_at(message: str, timestamp: str) -> float | None:
    """The end of the minute that the message names. It leaves out the date if that is today's."""
    if not (found := _RESET.search(message)):
        return None
    day, year, time = found.groups()
    try:
        date = f"{day} {year}" if day else f"{datetime.fromisoformat(timestamp):%b %d %Y}"
        minute = datetime.strptime(f"{date} {time}", "%b %d %Y %I:%M %p")
        return minute.replace(tzinfo=UTC).timestamp() + 60
    except ValueError:
        return None
