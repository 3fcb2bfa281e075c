"""OpenAI's Codex CLI."""

from collections.abc import Iterable, Sequence
from typing import Any

import tomlkit

from protocols.screen import Picture
from protocols.transcript import (
    Cause,
    Ended,
    Entry,
    Identified,
    Prompted,
    Record,
    Said,
    Trouble,
)
from protocols.vendor import Account, Activity, InputBox, Launch, Session, Tools, Vendor

_AUTH = ".codex/auth.json"
_KEY_VARIABLE = "HELIX_CODEX_KEY"
_UNWANTED = [
    "apps",
    "browser_use",
    "computer_use",
    "goals",
    "hooks",
    "image_generation",
    "multi_agent",
    "plugins",
    "shell_snapshot",
    "unbounded_connection_retries",
]
_TOOLS = ["shell_tool", "unified_exec", "view_image"]


class Codex(Vendor):
    name = "codex"
    title = "Codex CLI"
    package = "@openai/codex"
    tested_version = "0.177.4"

    def launch(self, session: Session) -> Launch:
        key = session.account.api_key
        sandbox = "danger-full-access" if session.tools is Tools.AUTO else "read-only"
        args = ["--no-daemon", "-C", str(session.workdir), "-a", "never", "-s", sandbox]
        if session.model:
            args.append(f"--model={session.model}")
        return Launch(
            args=["resume", *args, session.provider_id] if session.resume else args,
            env={_KEY_VARIABLE: key} if key else {},
            files={".codex/config.toml": tomlkit.dumps(_settings(session))},
            links={} if key else {_AUTH: session.account.directory / _AUTH},
        )

    def login(self, account: Account) -> Launch:
        return Launch(args=["login", "--device-auth"])

    def credential_files(self) -> Sequence[str]:
        return [_AUTH]

    def transcripts(self, provider_id: str | None) -> str:
        return f".codex/sessions/*/*/*/rollout-*{provider_id or ''}.jsonl"

    def activity(self, title: str, status: bytes | None) -> Activity:
        if "Action Required" in title:
            return Activity.DIALOG
        if title.startswith("Ready"):
            return Activity.IDLE
        return Activity.STARTING if not title or "Starting" in title else Activity.BUSY

    def inspect(self, picture: Picture) -> InputBox | Trouble:
        if picture.lines[picture.cursor_row].startswith("›") and picture.cursor_column == 2:
            return InputBox.EMPTY
        return InputBox.ABSENT

    def spell(self, text: str) -> str:
        return text

    def decode(self, record: Record) -> Iterable[Entry]:
        match record.get("type"), record.get("payload"):
            case "session_meta", {"id": str(thread)}:
                yield Identified(thread)
            case "event_msg", {
                "type": "item_completed",
                "item": {"type": "UserMessage", "content": parts},
            }:
                yield Prompted("".join(p.get("text", "") for p in parts))
            case "event_msg", {"type": "task_complete", "error": {"message": str(message)}}:
                yield Trouble(Cause.API, message)
            case "event_msg", {"type": "task_complete", "last_agent_message": text}:
                yield Said(text or "", "last")
                yield Ended()


def _settings(session: Session) -> dict[str, Any]:
    account = session.account
    provider: dict[str, Any] = {"name": "Helix", "request_max_retries": 1, "stream_max_retries": 1}
    provider |= {"env_key": _KEY_VARIABLE} if account.api_key else {"requires_openai_auth": True}
    if account.base_url:
        provider["base_url"] = account.base_url
    off = _UNWANTED if session.tools is Tools.AUTO else _UNWANTED + _TOOLS
    return {
        "model_provider": "helix",
        "model_providers": {"helix": provider},
        "developer_instructions": session.instructions,
        "check_for_update_on_startup": False,
        "analytics": {"enabled": False},
        "web_search": "disabled",
        "features": dict.fromkeys(off, False),
        "projects": {str(session.workdir): {"trust_level": "trusted"}},
        "tui": {"terminal_title": ["activity", "run-state", "thread-id"]},
    }
