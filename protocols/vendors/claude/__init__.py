"""Claude Code: a status file says what it is doing, and its transcript marks each turn's end."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from protocols.requests import Decision, Permission, Question
from protocols.screen import Picture
from protocols.transcript import Cause, Entry, Record, Trouble
from protocols.vendor import Account, Activity, InputBox, Launch, Session, Vendor
from protocols.vendors.claude import records, requests, settings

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
        return settings.launch(session)

    def login(self, account: Account) -> Launch:
        return settings.login()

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

    def decode(self, record: Record) -> Iterable[Entry]:
        return records.decode(record)

    def request_in(self, hook: Record) -> Permission | Question | None:
        return requests.request_in(hook)

    def respond(self, hook: Record, decision: Decision | None) -> Record:
        return requests.respond(hook, decision)
