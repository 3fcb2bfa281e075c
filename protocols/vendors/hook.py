"""The hook through which every program asks Helix before it uses a tool.

The programs' own hooks fail open: each takes an empty answer, or one that it does not understand,
for consent. This one refuses unless a whole answer comes, and begins as only Helix's do.
"""

import json
import shlex
from urllib.parse import urlsplit

from protocols.requests import Decision, Permission, Question
from protocols.transcript import Record
from protocols.vendor import Link, Session, Tools

TOKEN = "HELIX_TOKEN"
SCRIPT = "HELIX_HOOK"
# The script is in the environment, where no edit can reach it. Gemini CLI would expand a `$NAME`.
COMMAND = f'exec bash -c "$(printenv {SCRIPT})"'
# What a shell would run first, had a seat left it in the profile.
SHELL_FILES = dict.fromkeys((".bash_login", ".bash_profile", ".bashrc", ".profile", ".zshenv"), "")

CARRY_ON: Record = {"continue": True}
"""The start of every answer. Alone, it leaves the call to the program's own rules."""

_NO_DECISION = "Helix gave no decision, so this was not done."
# The refusal comes first, because Gemini CLI reads standard error if the hook is killed.
_BASH = r"""
echo {refusal} >&2
exec 2>/dev/null
LC_ALL=C
call=$(cat) && exec 3<>/dev/tcp/{host}/{port} || exit 2
printf '%s\r\n' 'POST /hook HTTP/1.0' "Authorization: Bearer ${token}" \
    "Content-Length: ${{#call}}" '' >&3 && printf %s "$call" >&3 || exit 2
IFS= read -rd '' -t {patience} reply <&3
answer=${{reply#*$'\r\n\r\n'}}
[[ $reply == HTTP/1.?' 200 '*$'\n'"content-length: ${{#answer}}"$'\r'* ]] || exit 2
[[ $answer == '{{"continue":true'[,}}]* ]] || exit 2
printf %s "$answer"
"""


def environment(session: Session) -> dict[str, str]:
    if (link := session.link) is None:
        return {}
    address = urlsplit(link.url)
    script = _BASH.format(
        refusal=shlex.quote(json.dumps({"decision": "block", "reason": _NO_DECISION})),
        host=address.hostname,
        port=address.port,
        token=TOKEN,
        patience=link.patience,
    )
    return {TOKEN: link.token, SCRIPT: script}


def tools_behind(session: Session, questions: list[str], guarded: list[str]) -> list[str]:
    """The tools that wait for Helix."""
    if session.link is None:
        return []
    return questions + guarded if session.tools is Tools.ASK else questions


def before(names: list[str], **settings: object) -> list[Record]:
    """The hook, in the shape that all three programs' settings share."""
    handler = {"type": "command", "command": COMMAND, **settings}
    return [{"matcher": f"^({'|'.join(names)})$", "hooks": [handler]}]


def mcp_server(link: Link) -> Record:
    """Helix's tools, as Claude Code and Gemini CLI both name a server."""
    return {
        "type": "http",
        "url": f"{link.url}/mcp",
        "headers": {"Authorization": f"Bearer ${{{TOKEN}}}"},
        "timeout": seconds(link) * 1000,
    }


def seconds(link: Link) -> int:
    """How long a program is to wait. The hook gives up before that, with a clearer message."""
    return link.patience + 10


def words_for(request: Permission | Question | None, decision: Decision) -> str:
    """What the model is told in place of the tool's result."""
    if isinstance(request, Question):
        if decision.allowed:
            return f"The question was put to the user, who answered: {decision.words}"
        return decision.words.strip() or "Nobody answered."
    return decision.words.strip() or "This was not allowed."


def allow_or_block(request: Permission | Question | None, decision: Decision | None) -> Record:
    """For a program whose hook cannot supply a result, so that an answer must come as a reason."""
    if decision is None or (decision.allowed and not isinstance(request, Question)):
        return CARRY_ON
    return {**CARRY_ON, "decision": "block", "reason": words_for(request, decision)}
