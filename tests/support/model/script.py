"""What the scripted model can be told to do, in no vendor's dialect."""

import threading
from dataclasses import dataclass, field


@dataclass
class Request:
    """One request for a turn of the main conversation."""

    vendor: str
    key: str
    model: str
    system: str
    prompts: list[str]
    """The text of every user message in the history, oldest first."""
    tool_results: list[str]
    """The results of the tool calls made since the last prompt."""
    tools: list[str]
    body: dict = field(repr=False)

    @property
    def prompt(self):
        return self.prompts[-1]


@dataclass
class Say:
    text: str
    tokens_used: int = 100
    """What the response reports as its input size. A large figure provokes compaction."""
    output_tokens: int = 10
    cached_tokens: int = 0
    """Reported on top of `tokens_used`."""


@dataclass
class Drip:
    """Start to stream an answer, and stall until the program hangs up."""

    text: str = "Half an ans"
    reached: threading.Event = field(default_factory=threading.Event)
    """Set once the start has been sent."""


@dataclass
class Run:
    """Call the vendor's shell tool."""

    command: str
    preface: str = ""


@dataclass
class Read:
    """Read a file, with whichever tool the vendor has for that."""

    path: str


@dataclass
class Write:
    """Write a new file with the vendor's own tool. Give the text a final line break."""

    path: str
    text: str


@dataclass
class Ask:
    """Ask the user with the vendor's own tool or, if it has none, with Helix's `ask_people`."""

    text: str


@dataclass
class Use:
    """Call one of Helix's tools by its bare name."""

    name: str
    arguments: dict


@dataclass
class Call:
    """Call a tool by the vendor's own name for it."""

    name: str
    arguments: dict


@dataclass
class Fail:
    kind: str
    """One of: unauthorized, rate_limit, quota, server, bad_request, too_long, dropped."""


@dataclass
class Hold:
    """Keep the request waiting until released, then do something else."""

    then: object
    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)
