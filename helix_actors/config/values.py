"""The kinds of value that a setting may hold, each with its complaint about a wrong one."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    StringConstraints,
)

from protocols.hints import nearest
from protocols.mentions import RESERVED, is_username
from protocols.vendors import PROVIDERS


def _web_address(text: str) -> str:
    is_this_machine = re.match(r"(localhost|127\.0\.0\.1|\[::1\])(:\d|/|$)", text, re.IGNORECASE)
    url = HttpUrl(f"http://{text}" if is_this_machine else text)
    if url.username or url.query or url.fragment:
        raise ValueError("give the address alone, without a login, `?` or `#`")
    return str(url).rstrip("/")


def _wildcard_address(text: str) -> str:
    url = _web_address(re.sub(r"(^|(?<=://))\*\.", "", text))
    if not re.fullmatch(r"https?://([\w-]+\.)*[a-z][\w-]*(:\d+)?", url):
        raise ValueError(
            "each preview gets a host under this name, so give a domain, with no path, "
            "like `https://preview.example.net`"
        )
    return url


def _seat_name(name: str) -> str:
    if name in RESERVED:
        raise ValueError("Mattermost reserves that name; choose another")
    if not is_username(name):
        raise ValueError("a seat's name is its chat username: lower-case letters, digits and ._-")
    return name


def _plain_name(whose: str, name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError(f"{whose} name is made of letters, digits and ._-")
    return name


def _chat_name(text: str) -> str:
    name = text.lstrip("@~#").lower()
    if not re.fullmatch(r"[\w.-]+", name):
        raise ValueError(
            "give each name as a mention or an address spells it: `alice`, `off-topic`"
        )
    return name


def _not_each(name: str) -> str:
    if name.lower() in ("each", "*"):
        raise ValueError('to give each a budget of its own, write `each = "person"` or the like')
    return name


def _path(text: object) -> str:
    if not (isinstance(text, str | Path) and (name := str(text).strip())):
        raise ValueError("this must be a file's name, in quotes")
    if re.search(r"^[A-Za-z]:|[\\\0-\x1f]", name):
        raise ValueError("that is a Windows path; give the file's place on this machine, with /")
    if re.fullmatch(r"(sk-|AIza)[\w-]{30,}", name):  # later errors would print it as a path
        raise ValueError("that looks like the key itself; save it in a file, and name the file")
    try:
        return str(Path(name).expanduser()) if name.startswith("~") else name
    except RuntimeError:
        raise ValueError("the `~` names no user's home; give the whole path") from None


def _server_name(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_-]{,23}", name):
        raise ValueError(
            "a server's name is a lower-case letter, then up to 23 more, or digits, _ and -"
        )
    return name


def _variable(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise ValueError("a variable's name is made of letters, digits and _")
    return name


def _argument(text: str) -> str:
    if "\0" in text:
        raise ValueError("no program can be given a NUL character; remove it")
    return text


def _provider(name: str) -> str:
    if name not in PROVIDERS:
        raise ValueError(f"there is no provider `{name}`; {nearest(name, PROVIDERS)}")
    return name


OneOrMore = BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value)
AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
ChatName = Annotated[str, AfterValidator(_chat_name)]
AccountName = Annotated[str, AfterValidator(lambda name: _plain_name("an account's", name))]
BudgetName = Annotated[str, AfterValidator(lambda name: _plain_name("a budget's", name))]
Charged = Annotated[str, AfterValidator(_not_each)]
ChargedNames = Annotated[
    tuple[Annotated[Charged, AfterValidator(_chat_name)], ...], OneOrMore, Field(min_length=1)
]
File = Annotated[Path, BeforeValidator(_path)]
Variable = Annotated[str, AfterValidator(_variable)]
Argument = Annotated[str, StringConstraints(strip_whitespace=False), AfterValidator(_argument)]
WebAddress = Annotated[str, AfterValidator(_web_address)]
WildcardAddress = Annotated[str, AfterValidator(_wildcard_address)]
SeatName = Annotated[str, AfterValidator(_seat_name)]
ServerName = Annotated[str, AfterValidator(_server_name)]
ProviderName = Annotated[str, AnyCase, AfterValidator(_provider)]
Executable = Annotated[str, BeforeValidator(_path)]
