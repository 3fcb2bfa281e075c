"""Errands that make a conversation's program ready to start."""

import uuid
from pathlib import Path

from attrs import field, frozen

from helix_actors.machines.site import Site
from helix_actors.terminal.jail import Command
from helix_actors.terminal.profile import remove, secrets_of
from helix_actors.terminal.program import Program, find_program
from helix_actors.terminal.tail import Tail
from protocols.persona import Persona
from protocols.prompt import INSTRUCTIONS
from protocols.vendor import Account, Link, Session
from protocols.vendors import PROVIDERS, VENDORS
from protocols.workspace import Berth


@frozen
class Past:
    """Where a conversation has been so far."""

    berth: Berth
    generation: int
    provider_id: str | None
    may_resume: bool


@frozen(kw_only=True)
class Casting:
    vendor: str
    command: str | None
    account: str
    base_url: str | None
    api_key: str | None = field(repr=False)
    persona: Persona
    link: Link


@frozen
class Stage:
    program: Program
    command: Command
    profile: Path
    provider_id: str | None
    """The provider's conversation that is resumed, if one is."""


async def can_confine(site: Site) -> bool:
    return not site.jail.problem


async def login_secrets(site: Site, vendor: str, account: str) -> frozenset[str]:
    return secrets_of(site.home.account(account), VENDORS[vendor])


async def place(site: Site, past: Past, provider: str) -> tuple[Path, str | None]:
    """The profile to use, and the provider's conversation to resume, if it may and can be.

    Otherwise the profile is a new one, and the old is left as it is.
    """
    folder = site.folder(past.berth)
    profile = folder.profile(past.generation)
    if past.provider_id:
        with Tail(profile, PROVIDERS[provider].transcripts(past.provider_id)) as tail:
            if past.may_resume and await tail.size() is not None:
                return profile, past.provider_id
        profile = folder.profile(past.generation + 1)
    remove(profile)
    return profile, None


async def stage(site: Site, past: Past, casting: Casting) -> Stage:
    vendor, folder, persona = VENDORS[casting.vendor], site.folder(past.berth), casting.persona
    workspace = past.berth.workspace
    program = find_program(vendor, casting.command, workspace.host if workspace else None)
    profile, provider_id = await place(site, past, vendor.name)
    directory = site.home.account(casting.account)
    session = Session(
        profile=profile,
        workdir=folder.workdir,
        inbox=folder.inbox,
        account=Account(directory=directory, base_url=casting.base_url, api_key=casting.api_key),
        provider_id=provider_id or str(uuid.uuid4()),
        resume=provider_id is not None,
        instructions=f"{INSTRUCTIONS}\n\n{persona.instructions}".strip(),
        model=persona.model,
        thinking=persona.thinking,
        tools=persona.tools,
        link=casting.link,
    )
    command = site.jail.command(program, session, vendor.launch(session), folder.borrowed)
    return Stage(program, command, profile, provider_id)
