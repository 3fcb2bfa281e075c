"""The checks of a local account. The commands that make one use them too."""

from contextlib import aclosing

import trio

from helix_actors.config import AccountConfig, Config
from helix_actors.cpu.children import installed
from helix_actors.cpu.weights import DEFAULT
from helix_actors.credentials import Credentials
from helix_actors.doctor.findings import Level, Note, run_check
from helix_actors.errors import HelixError
from helix_actors.home import Home
from helix_actors.local.endpoint import Endpoint
from protocols.hints import nearest
from protocols.local.wire import choose_model
from protocols.text import plain
from protocols.transcript import Cause, Trouble


async def endpoint(
    credentials: Credentials, name: str, settings: AccountConfig, model: str | None
) -> str:
    url, key = settings.base_url, credentials.account(name, settings).api_key
    assert url
    async with aclosing(Endpoint(url, key)) as server:
        listing = await server.models()
    if isinstance(listing, Trouble) and listing.cause is Cause.LOGGED_OUT:
        raise HelixError(f"{url} wants another key ({listing.detail}); give it in `api_key_file`")
    if isinstance(chosen := choose_model(listing, model), Trouble):
        raise HelixError(chosen.detail if url in chosen.detail else f"{url}: {chosen.detail}")
    if isinstance(listing, Trouble):
        raise Note(f"{url} lists no models ({listing.detail}); if turns fail, check `base_url`")
    names = [listed.name for listed in listing]
    if {chosen.name, f"{chosen.name}:latest"} & set(names):  # Ollama's tag may be left out
        return f"{url} serves {chosen.name}"
    if len(names) == 1:  # llama.cpp answers to any name
        raise Note(f"{url} lists only {names[0]}; if turns fail, set `model` to that")
    hint = nearest(chosen.name, names) if names else "it has none, so pull or load one there"
    raise HelixError(f"{url} has no model `{chosen.name}`; {hint}")


def require_endpoint(home: Home, name: str, settings: AccountConfig, model: str | None) -> None:
    credentials = Credentials(home)
    found = trio.run(run_check, "endpoint", lambda: endpoint(credentials, name, settings, model))
    detail = plain(credentials.redact(found.detail))
    if found.level is Level.FAILED:
        raise HelixError(detail)
    print(f"{detail}.")


async def weights(home: Home, config: Config, model: str | None) -> str:
    found = installed(home, model, may_fall_back=config.mattermost is None)
    if not found:
        raise Note(f"{model or DEFAULT} is not in {home.models} yet; `helix up` downloads it")
    if found.note:
        raise Note(found.note)
    return f"{found.name} is in {found.path}"
