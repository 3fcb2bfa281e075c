"""All that Helix needs to know about a vendor's program. A new vendor is one subclass."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from enum import Enum, StrEnum, auto
from pathlib import PurePath
from typing import ClassVar

from attrs import field, frozen

from protocols.provider import Provider
from protocols.requests import Decision, Permission, Question
from protocols.screen import Picture
from protocols.transcript import Record, Trouble


class Tools(StrEnum):
    """What a seat's program may do besides talk."""

    NONE = "none"
    ASK = "ask"
    AUTO = "auto"


@frozen(kw_only=True)
class Account:
    """Capacity and authentication. Without a key, the vendor's own login is in `directory`."""

    directory: PurePath
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)


@frozen
class Link:
    """How a program reaches Helix: its tools at `{url}/mcp`, and its hooks at `{url}/hook`."""

    url: str
    token: str = field(repr=False)
    patience: int
    """The seconds for which a hook or a call may wait for its answer."""


@frozen(kw_only=True)
class Session:
    """One run of a program for one conversation. Paths are the same inside the jail as outside."""

    profile: PurePath
    """Private to the conversation, and the program's HOME."""
    workdir: PurePath
    inbox: PurePath
    """Where Helix puts a turn's files. Read-only to the program."""
    account: Account
    provider_id: str
    """The conversation to resume; for a new one, a fresh UUID that the program may ignore."""
    resume: bool
    instructions: str
    model: str | None
    tools: Tools
    thinking: bool | None = None
    """None leaves it to the program."""
    link: Link | None = None
    """Without one, nobody can be asked, so `Tools.ASK` only reads."""


@frozen(kw_only=True)
class Launch:
    """How to start the program. The keys of `files`, `links` and `binds` are profile paths."""

    args: Sequence[str]
    env: Mapping[str, str] = field(factory=dict, repr=False)
    files: Mapping[str, str] = field(factory=dict, repr=False)
    """Written afresh before each start, in order. Each replaces whatever has its name."""
    links: Mapping[str, PurePath] = field(factory=dict)
    """Symbolic links, such as one to the account's credential."""
    binds: Mapping[str, PurePath] = field(factory=dict)
    """Account files mounted in place, for a program that would replace a link."""
    hidden: Sequence[str] = ()
    """Directories, within the working directory, that the jail shows empty and read-only."""


class Activity(Enum):
    """What the program says that it is doing."""

    STARTING = auto()
    IDLE = auto()
    BUSY = auto()
    DIALOG = auto()


class InputBox(Enum):
    """What the screen shows where keys would go."""

    EMPTY = auto()
    HOLDS_TEXT = auto()
    ABSENT = auto()


@frozen(kw_only=True)
class Handshake:
    """Keys whose effect on the input box proves that a program has read them."""

    probe: bytes
    """Makes an empty box hold text. Repeated at start-up until it does."""
    erase: bytes
    """Empties the box of any number of probes."""
    enter: bytes
    """Submits the text or, where the program ignores that, moves the cursor."""
    deaf_seconds: float = 0
    """For how long after a paste it may ignore `enter`."""


class Vendor(Provider):
    package: ClassVar[str]
    """The npm package that installs the program."""
    tested_version: ClassVar[str]

    status_files: ClassVar[str | None] = None
    """A glob, within the profile, for the file in which the program reports its activity."""
    compacts_unseen: ClassVar[bool] = False
    """Whether it can compact before it records a prompt, and write nothing meanwhile."""
    terminal_claims: ClassVar[bytes] = b""
    """What to tell this program about its terminal, ahead of the usual answers to its queries."""
    handshake: ClassVar[Handshake | None] = None
    """Set for a program that can lose keys, so that each step waits for the screen to show it."""
    tool_handshake: ClassVar[Handshake | None] = None
    """Set for a program that would take a first prompt before it has taken in Helix's tools."""
    asks_natively: ClassVar[bool] = True
    """Whether its own tool for asking the user comes through the hook, as a `Question`."""
    reads_natively: ClassVar[bool] = True
    """Whether it can read a text file without running a command."""

    @abstractmethod
    def launch(self, session: Session) -> Launch:
        """Start or resume a conversation, from a profile that raises no dialog."""

    @abstractmethod
    def login(self, account: Account) -> Launch:
        """The vendor's interactive login. The account's directory serves as its profile."""

    @abstractmethod
    def credential_files(self) -> Sequence[str]:
        """The files, within an account's directory, in which a login leaves its secrets."""

    @abstractmethod
    def activity(self, title: str, status: bytes | None) -> Activity:
        """Read the terminal's title and the status file. Runs on every change: keep it cheap."""

    @abstractmethod
    def inspect(self, picture: Picture) -> InputBox | Trouble:
        """Read the screen. `Trouble` is a known dialog that ends the turn."""

    @abstractmethod
    def request_in(self, hook: Record) -> Permission | Question | None:
        """What a hook's call asks of people. None leaves it to the program's own rules."""

    @abstractmethod
    def respond(self, hook: Record, decision: Decision | None) -> Record:
        """The answer to a hook's call. The decision is None where it held no request."""

    def has_loaded(self, picture: Picture) -> bool:
        """Whether start-up is over, for a `handshake` with a program that shows its box early."""
        return True

    def approval(self, picture: Picture) -> bytes | None:
        """The keys for "allow once", at a dialog that follows what Helix has already allowed."""
        return None

    def distorts(self, text: str) -> bool:
        """Whether `spell` could change what this text means, so that it needs a file too."""
        return self.spell(text) != text

    def paste(self, text: str) -> bytes:
        """The keys that put spelled text in the input box."""
        return b"\x1b[200~" + text.encode() + b"\x1b[201~"
