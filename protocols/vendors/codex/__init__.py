"""OpenAI's Codex CLI."""

import re
from collections.abc import Iterable, Sequence

from protocols.requests import Decision, Permission, Question
from protocols.screen import Picture
from protocols.transcript import Cause, Entry, Record, Trouble
from protocols.vendor import Account, Activity, InputBox, Launch, Session, Vendor
from protocols.vendors.codex import records, requests, settings
from protocols.vendors.hook import allow_or_block

_CARET = "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}"
_PLACEHOLDER = f"{_CARET} Ask Codex to do anything"
# The login menu, or Codex's last words when a login has expired.
_LOGGED_OUT = re.compile(
    r"^> 1\. Sign in with ChatGPT|^Error: account/read failed.*(?:401|access token)", re.MULTILINE
)
_ACTIVITIES = {"": Activity.STARTING, "Starting": Activity.STARTING, "Ready": Activity.IDLE}


class Codex(Vendor):
    name = "codex"
    title = "Codex CLI"
    package = "@openai/codex"
    tested_version = "0.177.4"
    reads_natively = False

    def launch(self, session: Session) -> Launch:
        return settings.launch(session)

    def login(self, account: Account) -> Launch:
        return settings.login()

    def credential_files(self) -> Sequence[str]:
        return [settings.AUTH]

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
        return records.decode(record)

    def request_in(self, hook: Record) -> Permission | Question | None:
        return requests.request_in(hook)

    def respond(self, hook: Record, decision: Decision | None) -> Record:
        return allow_or_block(self.request_in(hook), decision)
