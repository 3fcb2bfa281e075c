"""Which of the user's settings an install gets: where packages come from, and never a login.

Every package manager can be made to run a project's code, or to print a file, by what the project
commits. So no credential may be in its jail at all.
"""

import configparser
import re
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress

from protocols.work.stacks.tree import table_at

CERTIFICATES = (
    *("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT"),
    *("NODE_EXTRA_CA_CERTS", "NPM_CONFIG_CAFILE", "CARGO_HTTP_CAINFO"),
)
_ADDRESSES = (
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_TRUSTED_HOST", "PIP_PROXY"),
    *("UV_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX", "UV_EXTRA_INDEX_URL"),
    *("NPM_CONFIG_REGISTRY", "YARN_NPM_REGISTRY_SERVER", "COREPACK_NPM_REGISTRY"),
    *("GOPROXY", "GOSUMDB", "GONOSUMDB", "GOPRIVATE"),
)
_NPM_KEY = re.compile(r"(@[\w.-]+:)?registry|(https-|no)?proxy")
_LOGIN = re.compile(r"(?:(?<=://)|(?<!\S))[^\s/]*@")
_QUERY = re.compile(r"\?[^\s,|]*")


def variables(
    environment: Mapping[str, str], pip_files: Iterable[str], npmrc: str
) -> dict[str, str]:
    settings = {f"NPM_CONFIG_{key.upper()}": value for key, value in _pairs(npmrc).items()}
    for text in pip_files:
        parser = configparser.RawConfigParser(strict=False)
        with suppress(configparser.Error):
            parser.read_string(text)
        for section in filter(parser.has_section, ("global", "install")):
            settings |= {f"PIP_{k.upper().replace('-', '_')}": v for k, v in parser.items(section)}
    settings |= environment
    if index := settings.get("PIP_INDEX_URL"):
        settings.setdefault("UV_INDEX_URL", index)
    return {
        name: value if name.upper() in CERTIFICATES else without_logins(value)
        for name, value in settings.items()
        if name.upper() in (*_ADDRESSES, *CERTIFICATES)
    }


def npm_settings(npmrc: str) -> str:
    kept = {key: value for key, value in _pairs(npmrc).items() if _NPM_KEY.fullmatch(key)}
    return "".join(f"{key}={without_logins(value)}\n" for key, value in kept.items())


def cargo_settings(config: str) -> dict[str, dict[str, dict[str, str]]]:
    """The mirrors and other registries."""
    try:
        settings = tomllib.loads(config)
    except tomllib.TOMLDecodeError:
        return {}
    return {
        kind: {
            name: {
                key: without_logins(str(value))
                for key, value in table_at(table).items()
                if key in ("registry", "replace-with", "index")
            }
            for name, table in table_at(settings, kind).items()
        }
        for kind in ("source", "registries")
    }


def without_logins(addresses: str) -> str:
    """The name goes with the password, since a token often stands in its place."""
    return _QUERY.sub("", _LOGIN.sub("", addresses))


def _pairs(npmrc: str) -> dict[str, str]:
    pairs = (line.partition("=") for line in npmrc.splitlines())
    return {key.strip(): value.strip().strip("\"'") for key, _, value in pairs}
