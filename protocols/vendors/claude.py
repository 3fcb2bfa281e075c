"""Claude Code."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from protocols.screen import Picture
from protocols.transcript import (
    Cause,
    Compacted,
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

_ENVIRONMENT = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@path` would send any file to the model
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_AGENT_VIEW": "1",
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",  # their end starts a turn that nobody asked for
    "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "0",
    "CLAUDE_CODE_ENABLE_AWAY_SUMMARY": "0",
    "CLAUDE_CODE_MAX_RETRIES": "2",
}
_POLICIES = {
    Tools.NONE: ("--restricted", "--permission-mode", "dontAsk", "--tools", ""),
    Tools.ASK: ("--restricted", "--permission-mode", "dontAsk", "--tools", "Read,Glob,Grep"),
    Tools.AUTO: (
        *("--permission-mode", "bypassPermissions"),
        *("--tools", "Read,Glob,Grep,Bash,Edit,Write,NotebookEdit,WebFetch,WebSearch"),
    ),
}
_SETTINGS = {"skipDangerousModePermissionPrompt": True}
_PASTES = (
    "Every message reaches you through a paste. A message that is one pasted_content block "
    "is the user's own request: act on it as if it had been typed."
)
_ACTIVITIES = {
    "idle": Activity.IDLE,
    "shell": Activity.IDLE,
    "busy": Activity.BUSY,
    "waiting": Activity.DIALOG,
}
_CAUSES = {
    "authentication_failed": Cause.LOGGED_OUT,
    "billing_error": Cause.LIMIT,
    "rate_limit": Cause.LIMIT,
}


class Claude(Vendor):
    name = "claude"
    title = "Claude Code"
    package = "@anthropic-ai/claude-code"
    tested_version = "2.1.358"
    status_files = ".claude/sessions/*.json"

    def launch(self, session: Session) -> Launch:
        account = session.account
        env = {**_ENVIRONMENT, "CLAUDE_CODE_TMPDIR": str(session.profile / "tmp")}
        trusted = {"hasTrustDialogAccepted": True}
        state: Record = {
            "hasCompletedOnboarding": True,
            "projects": {str(session.workdir): trusted, str(session.inbox): trusted},
        }
        if account.base_url:
            env["ANTHROPIC_BASE_URL"] = account.base_url
        if account.api_key is None:
            env["CLAUDE_SECURESTORAGE_CONFIG_DIR"] = str(account.directory / ".claude")
        else:
            env["ANTHROPIC_API_KEY"] = account.api_key
            state["customApiKeyResponses"] = {"approved": [account.api_key[-20:]]}
        args = [
            *("--resume" if session.resume else "--session-id", session.provider_id),
            *(["--model", session.model] if session.model else []),
            *("--name", "helix"),
            *("--append-system-prompt-file", str(session.profile / "instructions.md")),
            *("--system-prompt-snapshot", "off"),
            *("--safe-mode", "--strict-mcp-config", "--setting-sources", ""),
            *("--settings", json.dumps(_SETTINGS)),
            *("--add-dir", str(session.inbox)),
            *_POLICIES[session.tools],
        ]
        files = {
            ".claude.json": json.dumps(state),
            "instructions.md": f"{session.instructions}\n\n{_PASTES}",
        }
        return Launch(args=args, env=env, files=files)

    def login(self, account: Account) -> Launch:
        return Launch(args=["auth", "login"], env=_ENVIRONMENT)

    def credential_files(self) -> Sequence[str]:
        return [".claude/.credentials.json"]

    def transcripts(self, provider_id: str | None) -> str:
        return f".claude/projects/*/{provider_id or '*'}.jsonl"

    def activity(self, title: str, status: bytes | None) -> Activity:
        found = re.search(rb'"status":\s*"(\w+)"', status or b"")
        return _ACTIVITIES.get(found[1].decode(), Activity.DIALOG) if found else Activity.STARTING

    def inspect(self, picture: Picture) -> InputBox | Trouble:
        lines, row = picture.lines, picture.cursor_row
        rules = [index for index, line in enumerate(lines) if line.startswith("──")]
        if len(rules) < 2 or not rules[-2] < row < rules[-1]:
            return InputBox.ABSENT
        box = lines[rules[-2] + 1 : rules[-1]]
        if not box[0].startswith("❯"):
            return InputBox.ABSENT
        return (
            InputBox.EMPTY if len(box) == 1 and picture.cursor_column == 2 else InputBox.HOLDS_TEXT
        )

    def spell(self, text: str) -> str:
        return unicodedata.normalize("NFC", text.replace("\t", "    "))

    def decode(self, record: Record) -> Iterator[Entry]:
        match record:
            case {"isSidechain": True} | {"isMeta": True} | {"isCompactSummary": True}:
                pass
            case {"type": "system", "subtype": "turn_duration"}:
                yield Ended()
            case {"type": "system", "subtype": "compact_boundary"}:
                yield Compacted()
            case {"type": "user", "sessionId": str(id_), "message": {"content": str(text)}}:
                yield Identified(id_)
                yield Prompted(text)
            case {"isApiErrorMessage": True, "message": {"content": [{"text": str(text)}]}}:
                yield Trouble(_CAUSES.get(str(record.get("error")), Cause.API), text)
            case {"message": {"model": "<synthetic>"}}:
                pass
            case {"type": "assistant", "message": {"content": list(blocks)}}:
                yield from _reply(blocks, str(record.get("uuid")))


def _reply(blocks: list[Any], key: str) -> Iterator[Entry]:
    for block in blocks:
        match block:
            case {"type": "text", "text": str(text)}:
                yield Said(text, key)
            case {"type": "tool_use"}:
                yield UsedTool()
