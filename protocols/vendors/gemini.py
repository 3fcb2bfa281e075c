"""Gemini CLI."""

import json
import re
from collections.abc import Iterable, Sequence

from protocols.screen import Picture
from protocols.transcript import Cause, Entry, Identified, Prompted, Record, Said, Trouble, UsedTool
from protocols.vendor import Account, Activity, InputBox, Launch, Session, Tools, Vendor

_CREDENTIALS = ".gemini/oauth_creds.json"
_ENVIRONMENT = {
    "GEMINI_CLI_NO_RELAUNCH": "true",
    "GEMINI_CLI_TRUST_WORKSPACE": "false",
    "METADATA_SERVER_DETECTION": "none",
    "GEMINI_FORCE_FILE_STORAGE": "true",
    "NO_BROWSER": "true",
}
_ACTIVITIES = {"◇": Activity.IDLE, "✦": Activity.BUSY, "⏲": Activity.BUSY, "✋": Activity.DIALOG}


class Gemini(Vendor):
    name = "gemini"
    title = "Gemini CLI"
    package = "@google/gemini-cli"
    tested_version = "0.72.0"
    settle = 0.5
    enter_delay = 0.15

    def launch(self, session: Session) -> Launch:
        account = session.account
        env = dict(_ENVIRONMENT)
        if account.api_key:
            env["GEMINI_API_KEY"] = account.api_key
        if account.base_url:
            env["GOOGLE_GEMINI_BASE_URL"] = account.base_url
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {
                "enableAutoUpdate": False,
                "enableAutoUpdateNotification": False,
                "maxAttempts": 2,
            },
            "privacy": {"usageStatisticsEnabled": False},
            "tools": {"useRipgrep": False},
            "ui": {"errorVerbosity": "full"},
        }
        return Launch(
            args=[
                "--resume" if session.resume else "--session-id",
                session.provider_id,
                "--model",
                session.model or "pro",
            ],
            env=env,
            files={
                ".gemini/settings.json": json.dumps(settings),
                ".gemini/GEMINI.md": session.instructions,
            },
        )

    def login(self, account: Account) -> Launch:
        return Launch(args=[], env=_ENVIRONMENT)

    def credential_files(self) -> Sequence[str]:
        return [_CREDENTIALS]

    def transcripts(self, provider_id: str | None) -> str:
        return f".gemini/tmp/*/chats/session-*{(provider_id or '')[:8]}.jsonl"

    def activity(self, title: str, status: bytes | None) -> Activity:
        return _ACTIVITIES.get(title[:1], Activity.STARTING)

    def inspect(self, picture: Picture) -> InputBox | Trouble:
        for line in reversed(picture.lines):
            if line.startswith(" > "):
                return InputBox.EMPTY if "Type your message" in line else InputBox.HOLDS_TEXT
        return InputBox.ABSENT

    def spell(self, text: str) -> str:
        return re.sub(r"(?<!\\)@", r"\\@", text)

    def decode(self, record: Record) -> Iterable[Entry]:
        match record:
            case {"sessionId": str(provider_id)}:
                yield Identified(provider_id)
            case {"type": "user", "content": [{"text": str(text)}, *_]}:
                yield Prompted(text)
            case {"type": "gemini", "toolCalls": [_, *_]}:
                yield UsedTool()
            case {"type": "gemini", "id": str(key), "content": str(text)}:
                yield Said(text, key, may_be_last=True)
            case {"type": "error", "content": str(text)}:
                yield Trouble(Cause.API, text)
