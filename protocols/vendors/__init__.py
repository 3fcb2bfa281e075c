"""One module for each vendor's program."""

from collections.abc import Mapping

from protocols.vendor import Vendor
from protocols.vendors.claude import Claude
from protocols.vendors.codex import Codex
from protocols.vendors.gemini import Gemini

VENDORS: Mapping[str, Vendor] = {vendor.name: vendor for vendor in (Claude(), Codex(), Gemini())}
LOCAL = "local"
PROVIDERS = {*VENDORS, LOCAL}
