"""Whether the plugin is this Helix's, and a browser could reach the daemon from it."""

from importlib.metadata import version
from urllib.parse import urlsplit

import httpx2

from helix_actors.chat.mattermost.rest import Rest
from helix_actors.credentials import Credentials
from helix_actors.doctor.findings import Note
from helix_actors.errors import HelixError
from helix_actors.plugin.bundle import ID, ONLY_FROM, PATH
from helix_actors.transport import transport

_INSTALL = "`helix plugin install`"


async def check(rest: Rest, credentials: Credentials, web_host: str) -> str:
    """It never fails, since no seat depends on it."""
    token = next((bot.token for bot in credentials.bots().values()), "none")
    try:
        enabled = await rest.call(token, "GET", "/plugins/webapp")
        site = (await rest.call(token, "GET", "/config/client", format="old")).get("SiteURL")
    except HelixError:
        return "Mattermost does not say whether it is enabled"
    found = next((each["version"] for each in enabled if each["id"] == ID), None)
    if found is None:
        return f"not enabled; {_INSTALL} adds it"
    if found != version("helix-actors"):
        raise Note(f"it is of Helix {found}; run {_INSTALL}")
    address = urlsplit(site := site or rest.url)
    if address.scheme == "http" and address.port and not address.path:  # as the plugin decides
        if _is_loopback(web_host) and not _is_loopback(address.hostname or ""):
            raise Note(f"browsers at {site} cannot reach Helix on {web_host}; set `[web] host`")
    elif not await _leads_to_helix(site):
        raise Note(f"{site}{PATH}/ does not lead to a running Helix; have the proxy pass it on")
    return f"enabled, for people who open {site}"


def _is_loopback(host: str) -> bool:
    return host in ("localhost", "::1") or host.startswith("127.")


async def _leads_to_helix(site: str) -> bool:
    async with httpx2.AsyncClient(transport=transport(site, httpx2.Limits())) as client:
        try:
            return ONLY_FROM in (await client.get(f"{site}{PATH}/api/overview")).text
        except httpx2.HTTPError:
            return False
