"""Commands of `helix` that are written in the chat: which there are, and who may give each."""

import re
import shlex
from collections.abc import Mapping, Sequence

from attrs import frozen

from protocols.control_words import LEADING_MENTIONS, ControlWord
from protocols.notices import Notice
from protocols.replies import fenced, inline_code
from protocols.work import places

TOPIC = "chore"
"""Of whatever is said about one, so that it is answered once."""


@frozen(kw_only=True)
class Rule:
    for_everybody: bool = False
    """Who may ask the seat at all. Otherwise it is for operators."""
    for_bystanders: bool = False
    """Also for those who may not ask the seat."""
    only_reads: bool = False
    """So it can be done again after a crash."""


_LOOK, _INSPECT, _CHANGE = Rule(for_everybody=True, only_reads=True), Rule(only_reads=True), Rule()

GROUPS: Mapping[str, Mapping[str, Rule]] = {
    "workspace": {
        **dict.fromkeys(("list", "show"), _LOOK),
        **dict.fromkeys(("create", "rename", "move", "archive", "restore"), _CHANGE),
        **dict.fromkeys(("attach", "detach", "set", "close"), _CHANGE),
        **dict.fromkeys(("branches", "diff"), _INSPECT),
        **dict.fromkeys(("merge", "push", "fetch"), _CHANGE),
    },
    "order": {
        **dict.fromkeys(("list", "show", "diff", "previews"), _LOOK),
        "preview": _CHANGE,
        "login": Rule(for_everybody=True, for_bystanders=True),
        **dict.fromkeys(("start", "stop", "resume", "revise", "merge", "push"), _CHANGE),
        "undo": _CHANGE,
    },
}
"""The words are the command line's, which parses the rest. Each of these must return a `Call`."""

_HELP = ("", "help", "--help")
_CHORE = re.compile(rf"({LEADING_MENTIONS})({'|'.join(GROUPS)})(?:\s++(\S++)|\Z)", re.IGNORECASE)
_AS_ON_A_KEYBOARD = str.maketrans("\u201c\u201d\u201e\u2018\u2019\u00a0", '"""\'\' ')
_ENDS_IN_PROSE = re.compile(
    r"order (?:start|revise\s++\d++)\s++(?:--(?:json|help|\w++[\s=]++\S++)\s*+)*+"
)
_WHY = re.compile(rf"({LEADING_MENTIONS})why(\s.*)", re.IGNORECASE | re.DOTALL)
_OPTIONS = r"((?:\s++--(?:(?:project|order)[\s=]++)?[\w.-]++)*+)"
_ONE_PLACE = re.compile(
    rf"""{_OPTIONS}(?:\s++((?:`[^`]*+`|"[^"]*+"|'[^']*+'|[^\s?])++))?{_OPTIONS}\s*+\??"""
)
_QUOTED = re.compile(r"""([`"'])(.*)\1""")
_NO_FILE = re.compile(r"[\d.:]*+|\w++://.*+")
_LONG_DASH = re.compile(r"(?<!\S)[\u2013\u2014](?=[a-z])")


def chore_in(text: str, *, is_direct: bool = False) -> str | None:
    """The command line in a message. Outside a direct message, it follows a mention."""
    found = _CHORE.match(text := text.strip()) or _WHY.match(text)
    if not (found and (found[1] or is_direct)):
        return None
    if found.re is _WHY:
        return _why_in(_as_typed(found[2]))
    group, word = found[2].lower(), _as_typed(found[3] or "").lower()
    rest = _as_typed(text[found.end() :])
    if word in _HELP:
        return None if rest else group
    return f"{group} {word}{rest}" if word in GROUPS.get(group, ()) else None


def rule_for(line: str) -> Rule:
    match line.split(maxsplit=2):
        case [group, word, *_] if group in GROUPS:
            return GROUPS[group][word]
    return _LOOK  # `why`, a group's help, or the control word `diff`


def words_of(line: str) -> Sequence[str]:
    """Quotes group, as in a shell, but nothing is expanded. Raise `ValueError` for an open one."""
    if (found := _ENDS_IN_PROSE.match(line)) and (prose := line[found.end() :]):
        is_quoted = prose[0] == prose[-1] == '"' and prose.count('"') == 2
        return [*shlex.split(found[0]), "--", prose[1:-1] if is_quoted else prose]
    return shlex.split(line)


def shown(text: str, limit: int) -> Notice:
    return _fitted("", text, "", "result.txt", limit)


def changes(branch: str, summary: str, patch: str, limit: int, *, is_cut: bool) -> Notice:
    heading = f"{inline_code(branch)}: {inline_code(summary)}"
    heading += "\n\nThis is only the beginning. An operator can push the branch." * is_cut
    if not patch:
        return Notice(TOPIC, heading)
    return _fitted(f"{heading}\n\n", patch, ControlWord.DIFF, "changes.diff", limit)


def interrupted() -> Notice:
    return Notice(
        TOPIC,
        "Helix was interrupted while doing this, so it may or may not have been done. "
        "Have a look, and write it again if need be.",
    )


def overdue() -> Notice:
    return Notice(TOPIC, "This was posted too long ago to be carried out. Write it again.")


def edited() -> Notice:
    return Notice("edited", "An edit gives no command. Write a new message.")


def _fitted(heading: str, text: str, language: str, file_name: str, limit: int) -> Notice:
    if len(text) < limit and len(post := heading + fenced(text, language)) <= limit:
        return Notice(TOPIC, post)
    return Notice(TOPIC, f"{heading}It is long, so it is attached.", (file_name, text.encode()))


def _why_in(rest: str) -> str | None:
    """Most messages that begin with "why" are questions for the seat."""
    if not (found := _ONE_PLACE.fullmatch(rest)):
        return None
    options = f"{found[1]}{found[3]}".split()
    if not found[2]:
        return "why --help" if options == ["--help"] else None
    place = _QUOTED.sub(r"\2", found[2], count=1)
    if not (named := places.split(place)) or _NO_FILE.fullmatch(named[0]):
        return None
    return shlex.join(["why", *options, "--", place])


def _as_typed(text: str) -> str:
    """Phones curl quotes, and join two hyphens into a dash."""
    return _LONG_DASH.sub("--", text.translate(_AS_ON_A_KEYBOARD))
