"""Turns a seat's configuration into the command that runs one of its conversations."""

import uuid
from pathlib import Path

from attrs import frozen

from helix_actors.services import Services
from helix_actors.store.conversations import Conversation
from helix_actors.terminal.folder import Folder
from helix_actors.terminal.jail import Command
from helix_actors.terminal.profile import remove
from helix_actors.terminal.program import Program, find_program
from helix_actors.terminal.transcript import Transcript
from protocols.persona import Persona
from protocols.prompt import INSTRUCTIONS
from protocols.provider import Provider
from protocols.vendor import Link, Session, Tools, Vendor
from protocols.vendors import VENDORS


@frozen
class Start:
    vendor: Vendor
    program: Program
    command: Command
    profile: Path
    provider_id: str | None
    """The provider's conversation that is resumed, if one is."""
    tools: Tools
    has_key: bool


def folder_of(services: Services, conversation: Conversation) -> Folder:
    return services.here.site.folder(conversation.berth)


def place(
    services: Services, conversation: Conversation, provider: Provider, *, resume: bool
) -> tuple[Path, str | None]:
    """The profile to use, and the provider's conversation to resume, if asked to and able to.

    Otherwise the profile is a new one, and the old is left as it is.
    """
    folder, provider_id = folder_of(services, conversation), conversation.provider_id
    profile = folder.profile(conversation.generation)
    if provider_id:
        with Transcript(provider, profile, provider_id) as transcript:
            if resume and conversation.provider == provider.name and transcript.exists:
                return profile, provider_id
        profile = folder.profile(conversation.generation + 1)
    remove(profile)
    return profile, None


def prepare(
    services: Services,
    conversation: Conversation,
    account: str,
    persona: Persona,
    link: Link,
    *,
    resume: bool,
) -> Start:
    settings = services.config.accounts[account]
    vendor, folder = VENDORS[settings.provider], folder_of(services, conversation)
    program = find_program(vendor, settings.command)
    profile, provider_id = place(services, conversation, vendor, resume=resume)
    session = Session(
        profile=profile,
        workdir=folder.workdir,
        inbox=folder.inbox,
        account=services.credentials.account(account, settings),
        provider_id=provider_id or str(uuid.uuid4()),
        resume=provider_id is not None,
        instructions=f"{INSTRUCTIONS}\n\n{persona.instructions}".strip(),
        thinking=persona.thinking,
        model=persona.model,
        tools=persona.tools,
        link=link,
    )
    command = services.jail.command(program, session, vendor.launch(session), folder.borrowed)
    has_key = session.account.api_key is not None
    return Start(vendor, program, command, profile, provider_id, session.tools, has_key)
