"""Risky dependencies, as far as a manifest or lock file shows them with no network."""

import json
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from protocols.work.security import popular
from protocols.work.security.signs import File, Sign, Unscanned

_SAYS = {
    "source": "{} comes from a URL or git, and not from a registry",
    "registry": "Packages come from another registry: {}",
    "wildcard": "{} may be any version; give it a range",
    "install-script": "{} runs a script when it is installed",
    "near-name": "{} is one slip away from the much-used {}",
    "alias": "{} is really another package, {}",
}
_REMOTE = re.compile(r"(git|hg|svn|bzr)[+@:]|(https?|ftp|ssh|github|gitlab|bitbucket|gist):")
_HOST = re.compile(r"://(?:[^/\s]*@)?([\w.-]+)")
_ANY_VERSION = re.compile(r"[*xX]?|latest|>=?\s*0(\.0)*")
_NAME = re.compile(r"@?[\w./-]{1,80}")
_REQUIREMENT = re.compile(r"([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(.*)", re.DOTALL)
_PACKAGE_TABLE = re.compile(
    r"(^|\.)(dev-|build-)?dependencies$|^(dev-)?packages$|uv\.sources$|^patch\.[^.]+$"
)
_SETS_REGISTRY = re.compile(
    r"^[ \t]*(?:--|\"?@[\w.-]+:)?(?:registry|npmRegistryServer|(?:extra-)?index[-_]url|find-links"
    r"|trusted-host|-[if])\"?[ \t=:]+(?![ \t]*[./])(.+)",
    re.MULTILINE,
)
_FETCHED = re.compile(
    r"""\b(resolved|resolution|tarball|repo|registry|remote|source|url|git)["']?[ :=]+["']?"""
    r"""(?:[\w@/.-]{1,214}@(?=[a-z+]+:))?([a-z+]+://[^\s"',}]+|git@[^\s"',}]+|github:\S+)"""
)


class Risk(NamedTuple):
    rule: str
    about: tuple[str, ...]
    """All of it that is shown. An address is not, for it may have a password."""
    detail: str = ""


def covers(path: str) -> bool:
    return _reader_of(path) is not None


def scan(file: File) -> Iterator[Sign]:
    reader = _reader_of(file.path)
    assert reader
    try:
        yield from reader(file)
    except (ValueError, AttributeError, TypeError):
        raise Unscanned("it could not be parsed") from None


def _sign(file: File, offset: int, risk: Risk, *, is_usual: bool = False) -> Sign:
    names = (name if _NAME.fullmatch(name) else "A package" for name in risk.about)
    text, mark = _SAYS[risk.rule].format(*names), " ".join([*risk.about, risk.detail])
    return file.sign(file.line_at(offset), f"dependency-{risk.rule}", text, mark, is_usual=is_usual)


def _offset(file: File, key: str, value: object = None) -> int:
    """Parsers keep no places, so this is where the key is written, with its value if possible."""
    written = rf"""(?<![\w./@-]){re.escape(key)}(?![\w./-])["']?"""
    valued = (
        [rf"""{written}\s*[:=]\s*["']{re.escape(value)}["']"""] if isinstance(value, str) else []
    )
    for pattern in (*valued, rf"{written}\s*[:=\]]", written):
        if found := re.search(rf"(?m)^[^#\n]*?{pattern}", file.text):
            return found.start()
    return 0


def _risks(name: str, version: str, among: Collection[str]) -> Iterator[Risk]:
    if _REMOTE.match(version):
        yield Risk("source", (name,), version)
    elif _ANY_VERSION.fullmatch(version):
        yield Risk("wildcard", (name,))
    if meant := popular.mistaken_for(name, among):
        yield Risk("near-name", (name, meant))


def _registry(address: str) -> Risk:
    host = _HOST.search(address)
    return Risk("registry", (host[1] if host else "unnamed",))


def _package_json(file: File) -> Iterator[Sign]:
    manifest = json.loads(file.text)
    for section, packages in [*manifest.items(), *manifest.get("pnpm", {}).items()]:
        if re.fullmatch("(d|devD|optionalD|peerD)ependencies|overrides|resolutions", section):
            for name, version in _leaves(packages):
                for risk in _node_risks(name, version.strip()):
                    if (section, risk.rule) != ("peerDependencies", "wildcard"):
                        yield _sign(file, _offset(file, name, version), risk)
    for hook, script in manifest.get("scripts", {}).items():
        is_hook = re.fullmatch("(pre|post)?(install|prepare)", hook)
        if is_hook and not re.fullmatch(r"husky( install)?|(npm run|yarn|pnpm) build|tsc", script):
            risk = Risk("install-script", (hook,), script)
            yield _sign(file, _offset(file, hook, script), risk)


def _leaves(packages: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, version in packages.items():
        yield from _leaves(version) if isinstance(version, dict) else [(name, version)]


def _node_risks(name: str, version: str) -> Iterator[Risk]:
    if (alias := re.match("npm:(@?[^@]+)", version)) and name in popular.NODE - {alias[1]}:
        yield Risk("alias", (name, alias[1]))
    is_short_for_git = re.fullmatch(r"\w[\w.-]*/[\w.-]+(#.*)?", version)
    yield from _risks(name, f"github:{version}" if is_short_for_git else version, popular.NODE)


def _package_lock(file: File) -> Iterator[Sign]:
    for place, package in json.loads(file.text).get("packages", {}).items():
        _, is_installed, name = place.rpartition("node_modules/")
        risks = []
        if is_installed and package.get("hasInstallScript"):
            risks += [Risk("install-script", (name,))] * (name not in popular.BUILDS_ON_INSTALL)
        if (real := package.get("name", name)) != name and name in popular.NODE:
            risks.append(Risk("alias", (name, real)))
        yield from (_sign(file, max(file.text.find(f'"{place}"'), 0), risk) for risk in risks)
    yield from _lock(file)


def _lock(file: File) -> Iterator[Sign]:
    """A project's own registry is the one that most of its lock file comes from."""
    fetched = defaultdict(list)
    for found in _FETCHED.finditer(file.text):
        key, address = found.groups()
        if key == "url" and file.suffix == ".json":  # where to send money
            continue
        if key in ("git", "repo") or re.match(r"git|.*\.git\b|http:", address):
            yield _sign(file, found.start(), Risk("source", ("",), address))
        else:
            fetched[key].append((_registry(address), found.start()))
    for places in fetched.values():
        [(usual, _)] = Counter(risk for risk, _ in places).most_common(1)
        for risk, offset in dict(reversed(places)).items():
            yield _sign(file, offset, risk, is_usual=risk == usual)


def _settings(file: File) -> Iterator[Sign]:
    for found in _SETS_REGISTRY.finditer(file.text):
        yield _sign(file, found.start(), _registry(found[1]))


def _requirements(file: File) -> Iterator[Sign]:
    yield from _settings(file)
    for found in re.finditer(r"(?m)^[ \t]*(?:-e[ \t]*|--editable[ =]+)?(\w[^#\n]*)", file.text):
        yield from (_sign(file, found.start(), risk) for risk in _python_risks(found[1].strip()))


def _python_risks(requirement: str) -> Iterator[Risk]:
    if _REMOTE.match(requirement):
        yield Risk("source", ("",), requirement)
    elif found := _REQUIREMENT.match(requirement):
        # A bare name is how most Python is written, with the version left to a lock file.
        version = found[2].removeprefix("==").lstrip("@ ") or "unsaid"
        yield from _risks(_normal(found[1]), version, popular.PYTHON)


def _normal(name: str) -> str:
    return re.sub("[-_.]+", "-", name).lower()


def _toml(file: File) -> Iterator[Sign]:
    """pyproject.toml with its tools' tables, Pipfile and Cargo.toml."""
    for keys, value in _entries((), tomllib.loads(file.text)):
        where = ".".join(keys)
        if isinstance(value, dict) and _PACKAGE_TABLE.search(where):
            yield from _table(file, value)
        if not isinstance(value, str):
            continue
        if re.search(
            r"(dependencies|^dependency-groups|system\.requires)(\.[\w-]+)?\.\[\]$", where
        ):
            offset = max(file.text.find(f'"{value}"'), file.text.find(f"'{value}'"), 0)
            yield from (_sign(file, offset, risk) for risk in _python_risks(value))
        elif re.match(r"tool\..*((index|source)\.\[\]\.url|index-url|find-links)", where):
            yield _sign(file, max(file.text.find(value), 0), _registry(value))


def _entries(keys: tuple[str, ...], value: object) -> Iterator[tuple[tuple[str, ...], object]]:
    yield keys, value
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _entries((*keys, key), inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _entries((*keys, "[]"), inner)


def _table(file: File, packages: dict[str, Any]) -> Iterator[Sign]:
    among = () if file.name == "Cargo.toml" else popular.PYTHON
    for name, wanted in packages.items():
        for each in wanted if isinstance(wanted, list) else [wanted]:
            table = each if isinstance(each, dict) else {"version": each}
            address = table.get("git") or table.get("url") or table.get("file")
            version = f"git+{address}" if address else str(table.get("version", "unsaid"))
            risks = list(_risks(_normal(name), version, among))
            if "registry" in table:
                risks.append(Risk("registry", (table["registry"],)))
            if file.name == "Pipfile":  # pipenv itself writes "*"
                risks = [risk for risk in risks if risk.rule != "wildcard"]
            yield from (_sign(file, _offset(file, name, each), risk) for risk in risks)


def _pipfile(file: File) -> Iterator[Sign]:
    yield from _toml(file)
    yield from (sign for sign in _lock(file) if sign.rule == "dependency-registry")


def _lines_like(pattern: str) -> Callable[[File], Iterator[Sign]]:
    def read(file: File) -> Iterator[Sign]:
        for found in re.finditer(pattern, file.text, re.MULTILINE):
            yield _sign(file, found.start(), Risk("source", (found[1],), found[0]))

    return read


def _unknown(file: File) -> Iterator[Sign]:
    raise Unscanned("no rules for this kind of manifest")


_READERS: dict[str, Callable[[File], Iterator[Sign]]] = {
    r"package\.json": _package_json,
    r"package-lock\.json|npm-shrinkwrap\.json": _package_lock,
    r"(yarn|uv|poetry|pdm|Pipfile|Cargo|Gemfile)\.lock|pnpm-lock\.yaml|pylock\.toml": _lock,
    r"\.npmrc|\.yarnrc(\.yml)?|pip\.(conf|ini)|uv\.toml": _settings,
    r"[^/]*(requirements|constraints)[^/]*\.(txt|in|lock)|requirements/.*\.(txt|in)": _requirements,
    r"(pyproject|Cargo)\.toml": _toml,
    "Pipfile": _pipfile,
    r"go\.mod": _lines_like(r"^[ \t]*(?:replace )?(\S+)(?: v\S+)? => (?![./])\S+"),
    "Gemfile": _lines_like(r"""^[ \t]*gem ["']([^"']+).*\b(?:git|github|source)(?::| =>).*"""),
    r"\.gitmodules": _lines_like(r"^[ \t]*()url ?=.*"),
    r"setup\.(py|cfg)|pom\.xml|build\.gradle(\.kts)?|composer\.(json|lock)|bun\.lockb?|deno\.jsonc?"
    r"|[^/]*\.(csproj|gemspec)|environment\.ya?ml|pubspec\.yaml|mix\.exs|Package\.swift": _unknown,
}


def _reader_of(path: str) -> Callable[[File], Iterator[Sign]] | None:
    return next((r for name, r in _READERS.items() if re.search(rf"(^|/)({name})\Z", path)), None)
