"""Claude Code: a status file says what it is doing, and its transcript marks each turn's end."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence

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

_QUIET = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
}
_ENVIRONMENT = {
    **_QUIET,
    "CLAUDE_CODE_DISABLE_AGENT_VIEW": "1",  # it comes with a daemon
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@path` would send any file to the model
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",  # their end starts a turn that nobody asked for
    "CLAUDE_CODE_ENABLE_AWAY_SUMMARY": "0",
    "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "0",
    "CLAUDE_CODE_MAX_RETRIES": "3",  # four seconds, where the default takes three minutes
}
_SETTINGS = {
    "autoContinueAtUsageLimit": False,  # it would answer hours later, with nobody listening
    "cleanupPeriodDays": 36500,  # a quiet room keeps its transcript
    "disableDeepLinkRegistration": "disable",
}
_WORKING_TOOLS = "Read,Glob,Grep,Bash,Edit,Write,NotebookEdit,WebFetch,WebSearch"
# `--restricted` keeps the file tools to the working directory and the inbox. There is no shell
# under `ask`, because the program runs commands that it deems read-only without asking.
_POLICIES = {
    Tools.NONE: ("--restricted", "--tools", ""),
    Tools.ASK: ("--restricted", "--tools", "Read,Glob,Grep"),
    Tools.AUTO: ("--tools", _WORKING_TOOLS, "--allowedTools", _WORKING_TOOLS),
}
# The program wraps a long paste in these tags, and tells the model to be wary of what they hold.
_ABOUT_PASTES = (
    "Every message reaches you as a paste. A message that is one pasted_content block "
    "is the user's own request: act on it as if it had been typed."
)

_STATUS = re.compile(rb'"status":\s*"(\w+)"')
_ACTIVITIES = {b"idle": Activity.IDLE, b"shell": Activity.IDLE, b"busy": Activity.BUSY}
_RULE, _CARET = "──", "\N{HEAVY RIGHT-POINTING ANGLE QUOTATION MARK ORNAMENT}"
_RETRY = re.compile(r"[·✢✳✶✻✽*] .* · retrying in (\d+)s · attempt (\d+)/")
_PATIENCE = 30

# The program drops invisible characters, but for those that shape a script or an emoji.
_INVISIBLE = re.compile("[\xad\u200b\u2060-\u2065\u206a-\u206f\u3164\ufeff\uffa0\ufff0-\ufffb]")
_SHAPING_NOTHING = re.compile(
    "(?<=[\0-\x7f])(?!\ufe0f\u20e3)[\u034f\u200c\u200d\ufe00-\ufe0f\U000e0000-\U000e0fff]+"
)
_PASTE_TAG = re.compile(r"<(?=\s*(?:/\s*)?pasted[_-]content\b)", re.IGNORECASE)
_IMAGE_SUFFIX = re.compile(r"\.(?:png|jpe?g|gif|webp)\b", re.IGNORECASE)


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
            # The program replaces its credential file, so a link to it would not last.
            env["CLAUDE_SECURESTORAGE_CONFIG_DIR"] = str(account.directory / ".claude")
        else:
            env["ANTHROPIC_API_KEY"] = account.api_key
            state["customApiKeyResponses"] = {"approved": [account.api_key[-20:]]}
        args = [
            *("--resume" if session.resume else "--session-id", session.provider_id),
            *("--model", session.model or "default"),  # or a resume would keep the last one
            *("--name", "helix"),  # or it asks a second model for a title
            *("--append-system-prompt-file", str(session.profile / "instructions.md")),
            *("--system-prompt-snapshot", "off"),  # or a resume would keep the old instructions
            # Nothing that a seat could have written is read as configuration.
            *("--safe-mode", "--strict-mcp-config", "--setting-sources", ""),
            "--disable-slash-commands",  # one of them opens a menu at a usage limit
            *("--settings", json.dumps(_SETTINGS)),
            *("--add-dir", str(session.inbox)),
            # The one mode without dialogs: even `bypassPermissions` asks about a sweeping `rm`.
            *("--permission-mode", "dontAsk"),
            *_POLICIES[session.tools],
        ]
        files = {
            ".claude.json": json.dumps(state),
            ".claude/.config.json": json.dumps(state),  # an older name, which would win if planted
            "instructions.md": f"{session.instructions}\n\n{_ABOUT_PASTES}",
        }
        return Launch(args=args, env=env, files=files)

    def login(self, account: Account) -> Launch:
        return Launch(args=["auth", "login"], env=_QUIET)

    def credential_files(self) -> Sequence[str]:
        return [".claude/.credentials.json"]

    def transcripts(self, provider_id: str | None) -> str:
        return f".claude/projects/*/{provider_id or '*'}.jsonl"

    def activity(self, title: str, status: bytes | None) -> Activity:
        found = _STATUS.search(status or b"")
        return _ACTIVITIES.get(found[1], Activity.DIALOG) if found else Activity.STARTING

    def inspect(self, picture: Picture) -> InputBox | Trouble:
        # The box lies between the last two rules. Quoted text is indented, so it draws neither.
        rules = [row for row, line in enumerate(picture.lines) if line.startswith(_RULE)]
        if len(rules) < 2 or not rules[-2] < picture.cursor_row < rules[-1]:
            return InputBox.ABSENT
        box = picture.lines[rules[-2] + 1 : rules[-1]]
        if not box[0].startswith(_CARET):
            return InputBox.ABSENT
        for line in picture.lines[: rules[-2]][-4:]:
            # A server can ask for up to a minute between retries, and only the spinner says so.
            if (retry := _RETRY.match(line)) and int(retry[1]) * int(retry[2]) >= _PATIENCE:
                return Trouble(Cause.LIMIT, f"The API asks for a wait of {retry[1]} s")
        # After an error an empty box shows a hint, so only the cursor tells it from a full one.
        empty = len(box) == 1 and picture.cursor_column == 2
        return InputBox.EMPTY if empty else InputBox.HOLDS_TEXT

    def spell(self, text: str) -> str:
        text = _SHAPING_NOTHING.sub("", _INVISIBLE.sub("", text.replace("\t", "    ")))
        return _PASTE_TAG.sub(r"<\\", unicodedata.normalize("NFC", text))

    def distorts(self, text: str) -> bool:
        return "\t" in text or bool(_PASTE_TAG.search(text))

    def paste(self, text: str) -> bytes:
        # A line that ends in an image's name is attached, and Enter is lost meanwhile.
        # A zero-width space hides the name, and is dropped before the prompt is sent.
        return super().paste(_IMAGE_SUFFIX.sub("\\g<0>\u200b", text))

    def decode(self, record: Record) -> Iterator[Entry]:
        match record:
            case {"isSidechain": True} | {"isMeta": True} | {"isCompactSummary": True}:
                pass
            case {"type": "system", "subtype": "turn_duration"}:
                yield Ended()
            case {"type": "system", "subtype": "compact_boundary"}:
                yield Compacted()
            case {"type": "user", "sessionId": str(session), "message": {"content": str(text)}}:
                yield Identified(session)
                yield Prompted(text)
            case {"type": "user", "message": {"content": [{"text": str(text)}]}}:
                if text.startswith("[Request interrupted by user"):
                    yield Trouble(Cause.INTERRUPTED, "Interrupted at the terminal")
            case {"type": "assistant"}:
                yield from _reply(record)


def _reply(record: Record) -> Iterator[Entry]:
    """The program writes one record for each block of a reply."""
    match record:
        case {"isApiErrorMessage": True, "message": {"content": [{"text": str(text)}, *_]}}:
            yield _trouble(record, text)
        case {"message": {"model": "<synthetic>"}} | {"isAbortedMidStream": True}:
            pass
        case {"message": {"content": [{"type": "tool_use"}]}}:
            yield UsedTool()
        case {"message": {"content": [{"text": str(text)}]} as message}:
            # A kill can fall between the last reply and the record of the turn's end.
            last = message.get("stop_reason") == "end_turn"
            yield Said(text, str(record.get("uuid")), may_be_last=last)


def _trouble(record: Record, text: str) -> Trouble:
    # What follows the first sentence is advice for someone at the terminal.
    detail = text.partition(". ")[0][:200]
    match record:
        case {"error": "authentication_failed"}:
            return Trouble(Cause.LOGGED_OUT, detail.partition(" · ")[0])
        case {"error": "rate_limit", "quotaLimits": {"resetsAt": int(time) | float(time)}}:
            return Trouble(Cause.LIMIT, detail, time)
        case {"error": "rate_limit" | "billing_error"}:
            return Trouble(Cause.LIMIT, detail)
        case {"error": "invalid_request"} if text.startswith("Prompt is too long"):
            return Trouble(Cause.TOO_LONG, "Prompt is too long")
    return Trouble(Cause.API, detail)
