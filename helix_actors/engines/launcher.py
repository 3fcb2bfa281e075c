"""Turns a seat's configuration into the command that runs one of its conversations."""

from pathlib import PurePath

from attrs import evolve, frozen

from helix_actors.errors import HelixError
from helix_actors.machines import staging
from helix_actors.machines.machine import Machine
from helix_actors.machines.staging import Casting, Past, Stage
from helix_actors.services import Services
from helix_actors.store.conversations import Conversation
from protocols.persona import Persona
from protocols.vendor import Link, Tools, Vendor
from protocols.vendors import VENDORS


@frozen
class Start:
    machine: Machine
    vendor: Vendor
    stage: Stage
    tools: Tools
    has_key: bool


def past_of(conversation: Conversation, provider: str, *, resume: bool) -> Past:
    may_resume = resume and conversation.provider == provider
    return Past(conversation.berth, conversation.generation, conversation.provider_id, may_resume)


async def prepare(
    services: Services,
    conversation: Conversation,
    account: str,
    persona: Persona,
    link: Link,
    *,
    resume: bool,
) -> Start:
    settings, workspace = services.config.accounts[account], conversation.workspace
    casting = Casting(
        vendor=settings.provider,
        command=settings.command,
        account=account,
        base_url=settings.base_url,
        api_key=services.credentials.account(account, settings).api_key,
        persona=persona,
        link=link,
    )
    if workspace and workspace.host:
        port = await services.lines.to(workspace).tools_port()
        casting = evolve(
            casting,
            command=settings.command and PurePath(settings.command).name,
            link=evolve(link, url=f"http://127.0.0.1:{port}"),
        )
        if not (casting.api_key or await learn_login(services, conversation, account)):
            raise HelixError(login_cure(account, workspace.host))
    machine, past = (
        services.machine(workspace),
        past_of(conversation, casting.vendor, resume=resume),
    )
    stage = await machine.run(staging.stage, past, casting)
    return Start(machine, VENDORS[casting.vendor], stage, persona.tools, bool(casting.api_key))


def login_host(services: Services, conversation: Conversation, account: str) -> str | None:
    """The other host, if the account has a login of its own there."""
    settings = services.config.accounts.get(account)
    has_login = settings and settings.vendor and not settings.api_key_file
    return conversation.workspace.host if has_login and conversation.workspace else None


async def learn_login(services: Services, conversation: Conversation, account: str) -> bool:
    """Know another host's login, to keep it out of all output. Say whether there is one."""
    provider = services.config.accounts[account].provider
    machine = services.machine(conversation.workspace)
    secrets = await machine.run(staging.login_secrets, provider, account)
    services.credentials.learn(secrets)
    return bool(secrets)


def login_cure(account: str, host: str) -> str:
    return (
        f"the account `{account}` is not logged in on `{host}`; "
        f"run `helix account login {account} --host {host}`"
    )
