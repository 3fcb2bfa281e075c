"""Gemini CLI: no end-of-turn record, and an input box that is drawn before it listens."""

import re
from collections.abc import Iterable, Sequence

from protocols.requests import Decision, Permission, Question
from protocols.screen import COLUMNS, ROWS, Picture
from protocols.transcript import Cause, Entry, Record, Trouble
from protocols.vendor import Account, Activity, Handshake, InputBox, Launch, Session, Vendor
from protocols.vendors.gemini import records, requests, settings
from protocols.vendors.hook import allow_or_block

# An @ pulls in any file whose name resembles the next word, and no setting prevents it.
_REFERENCE = re.compile(r"(?<!\\)@(?![ \t\n])")
_LITERAL_AT = re.compile(r"[\w/\"'=]@\S|^[ \t]+@\S|@\w+[/(]", re.MULTILINE)
_NOTE = "\n\nThe terminal puts a backslash before each at sign. Leave it out when you write one."

_ACTIVITIES = {"◇": Activity.IDLE, "✦": Activity.BUSY, "⏲": Activity.BUSY, "✋": Activity.DIALOG}
_RULE = "─" * COLUMNS
_NOTICE = "\N{INFORMATION SOURCE} "
_SIGNED_OUT = Trouble(Cause.LOGGED_OUT, "Gemini CLI asks for a login")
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
    handshake = Handshake(probe=b" ", erase=b"\x15", enter=b"\r\x1b[F", deaf_seconds=0.04)

    def launch(self, session: Session) -> Launch:
        return settings.launch(session, self.spell(session.instructions) + _NOTE)

    def login(self, account: Account) -> Launch:
        return settings.login()

    def credential_files(self) -> Sequence[str]:
        return [settings.CREDENTIALS]

    def transcripts(self, provider_id: str | None) -> str:
        return f".gemini/tmp/{settings.PROJECT}/chats/session-*{(provider_id or '')[:8]}.jsonl"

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
        return records.decode(record)

    def request_in(self, hook: Record) -> Permission | Question | None:
        return requests.request_in(hook)

    def respond(self, hook: Record, decision: Decision | None) -> Record:
        return allow_or_block(self.request_in(hook), decision)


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
        if items and items[-1].startswith(_NOTICE + records.OVERFLOW):
            return records.TOO_LONG
    return InputBox.HOLDS_TEXT


def _dialog(lines: Sequence[str]) -> InputBox | Trouble:
    """Know the frame at the bottom of the screen by its heading, which nobody else writes."""
    tops = [row for row, line in enumerate(lines) if "╭" in line[:2]]
    if not tops or "╰" not in lines[-1][:2]:
        return InputBox.ABSENT
    heading = next(filter(None, (line.strip("│ ") for line in lines[tops[-1] + 1 :])), "")
    known = (trouble for starts, trouble in _DIALOGS.items() if heading.startswith(starts))
    return next(known, InputBox.ABSENT)
