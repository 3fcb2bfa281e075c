"""An agent profile: its keys, and what each may hold."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, ValidationError, field_validator

from helix_actors.config import Table
from helix_actors.config.errors import Mistake, first_mistake
from helix_actors.config.values import AnyCase, OneOrMore
from helix_actors.errors import HelixError
from helix_actors.profiles.document import Document
from protocols.hints import nearest
from protocols.vendor import Tools
from protocols.vendors import PROVIDERS

_NEEDS_LIST = "this must be a list of names, such as [one, two]"
_PLAINER = {
    "string_type": "this must be text; put it in quotes, or below `key: |`, indented",
    "tuple_type": _NEEDS_LIST,
    "bool_parsing": "this must be true or false",
    "bool_type": "this must be true or false",
}


def _model_name(name: object) -> str:
    if not (isinstance(name, str) and re.fullmatch(r"[\w/][!-~]*", name.strip())):
        raise ValueError("give a model's name, or one for each provider, as in {claude: opus}")
    return name.strip()


def _skill_name(name: object) -> object:
    return name.strip().lower().removesuffix(".md") if isinstance(name, str) else name


_Distinct = AfterValidator(lambda names: tuple(dict.fromkeys(names)))
_Servers = Annotated[tuple[Annotated[str, AnyCase], ...], OneOrMore, _Distinct]
_Skills = Annotated[tuple[Annotated[str, BeforeValidator(_skill_name)], ...], OneOrMore, _Distinct]


class Profile(Table):
    name: Annotated[str, AnyCase]
    model: str | dict[str, str] | None = None
    """For the seat's usual provider, or else by provider."""
    system_prompt: str = ""
    thinking_enabled: bool | None = None
    mcp_servers: _Servers | None = None
    """None is all that the workspace has."""
    tools: Annotated[Tools, AnyCase] | None = None
    skills: _Skills = ()

    @field_validator("model", mode="before")
    @classmethod
    def _check_models(cls, model: object) -> object:
        if not isinstance(model, dict):
            return _model_name(model)
        for provider in model:
            if provider.lower() not in PROVIDERS:
                hint = nearest(provider, PROVIDERS)
                raise Mistake(f"there is no provider `{provider}`; {hint}", provider)
        return {provider.lower(): _model_name(name) for provider, name in model.items()}


def parse_profile(path: Path, text: str) -> tuple[Profile, Document]:
    document, name = Document(path, text), path.stem.lower()
    if document.data is None:
        raise HelixError(f"{path} is empty; give it a `system_prompt`, or delete it")
    if not isinstance(document.data, dict):
        raise document.fault((), "a profile is made of `key: value` lines, such as `model: opus`")
    # A key with nothing after it is unset. But to unset this one would grant every server.
    given = {"name": name} | {
        key: () if value is None and key == "mcp_servers" else value
        for key, value in document.data.items()
        if value is not None or key == "mcp_servers" or key not in Profile.model_fields
    }
    try:
        profile = Profile.model_validate(given)
    except ValidationError as error:
        raise document.fault(*first_mistake(error, _PLAINER)) from None
    if profile.name != name:
        problem = f"name: the file's name makes this `{name}`; change one to match the other"
        raise document.fault(["name"], problem)
    return profile, document
