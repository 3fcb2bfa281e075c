"""One module for each vendor's program."""

from collections.abc import Mapping

from protocols.local.provider import Local
from protocols.provider import Provider
from protocols.vendor import Vendor
from protocols.vendors.claude import Claude
from protocols.vendors.codex import Codex
from protocols.vendors.gemini import Gemini

VENDORS: Mapping[str, Vendor] = {vendor.name: vendor for vendor in (Claude(), Codex(), Gemini())}
LOCAL = Local.name
PROVIDERS: Mapping[str, Provider] = {**VENDORS, LOCAL: Local()}
