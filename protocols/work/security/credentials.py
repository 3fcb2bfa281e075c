"""Secrets: the formats that detect-secrets knows, some newer ones, and any by its name."""

import re
import string
from collections.abc import Iterator
from itertools import pairwise

from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.plugins.base import RegexBasedDetector

from protocols.work.security.signs import File, Sign, Unscanned

# Only its patterns are used. Its own scan obeys comments in the file, and tries keys online.
_DETECTORS: dict[str, type] = get_mapping_from_secret_type_to_class()
_UNUSED = {"Public IP (ipv4)", "NPM tokens"}  # no secret, and quadratic on minified code
_PRIVATE_KEY, _IN_URL = "Private Key", "Basic Auth Credentials"
_LOOSE = {"Artifactory Credentials"}  # APEXCHARTS would be one
_NEWER = {
    "Anthropic API Key": r"sk-ant-[a-z]+\d\d-[\w-]{40,}",
    "OpenAI Token": r"sk-(?:proj|svcacct|admin)-[\w-]{40,}",
    "Google API Key": r"AIza[\w-]{35}",
    "Google OAuth Secret": r"GOCSPX-[\w-]{28}",
    "GitHub Token": r"github_pat_\w{60,}",
    "Hugging Face Token": r"hf_[A-Za-z]{34}\b",
    "npm Token": r"npm_[A-Za-z0-9]{36}|_authToken= ?[0-9a-f-]{36}",
    _PRIVATE_KEY: "BEGIN ENCRYPTED PRIVATE KEY",
}
_FORMATS = [
    *((kind, re.compile(pattern)) for kind, pattern in _NEWER.items()),
    *(
        (kind, pattern)
        for kind, detector in sorted(_DETECTORS.items())
        if issubclass(detector, RegexBasedDetector) and kind not in _UNUSED
        for pattern in detector().denylist
    ),
]
_NAMED = re.compile(
    r"(?:passw(?:or)?d|passphrase|_pass|_pwd|secret|token"
    r"|(?:api|access|secret|private|auth|signing|encryption)[_-]?key)"
    r"""["'\]]{0,2}(?:: ?\w{1,12})?[ \t]{0,40}(?:[:=]=?|=>)[ \t]{0,40}"""
    r"""(?:b?(["'`])(?P<quoted>[^\s"'`]{8,500})\1|(?P<bare>[^\s"'`]{8,500})(?=[ \t]*$|[ \t]+#))""",
    re.IGNORECASE | re.MULTILINE,
)
_UNQUOTED = {"", ".env", ".yml", ".yaml", ".ini", ".cfg", ".conf", ".properties", ".sh"}
_KEY_MATERIAL = re.compile(r"[^()]{0,300}?[A-Za-z0-9+/]{60}[^-]{0,2000}")
_BLANKED = re.compile("example|xxxxx", re.IGNORECASE)
_STAND_IN = re.compile(
    r"example|sample|dummy|fake|placeholder|change.?me|your[_-]|redacted|x{5}|0{8}|\*{3}|\.{3}"
    r"|123456|abcdef|\$\{|\$\(|\{\{|\{\w+\}|<[\w-]+>|%\(",
    re.IGNORECASE,
)
_REFERENCE = re.compile(r"\$\w+$|[./~^]|\w+://|[A-Za-z_]\w*(\.[a-z_]\w*)*[(\[]")
_WORD = re.compile("[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")
_CLASSES = (string.ascii_lowercase, string.ascii_uppercase, string.digits)
_MEDIA = re.compile(r"\.(png|jpe?g|gif|webp|avif|ico|bmp|woff2?|[ot]tf|eot|mp[34]|ogg|wav|webm)")

_Found = tuple[re.Match[str], str, str]
"""Where, of what kind, and the secret."""


def covers(path: str) -> bool:
    return True


def scan(file: File) -> Iterator[Sign]:
    taken = bytearray(len(file.text))
    for found, kind, secret in (*_by_format(file.text), *_by_name(file)):
        start, end = found.span()
        if not any(taken[start:end]):  # patterns overlap
            taken[start:end] = b"\1" * (end - start)
            yield file.sign(file.line_at(end - 2), "secret", f"A secret: {kind}", secret)
    if "\0" in file.text and not _MEDIA.fullmatch(file.suffix):
        raise Unscanned("binary, so only its plain text was read")


def _by_format(text: str) -> Iterator[_Found]:
    for kind, pattern in _FORMATS:
        for found in pattern.finditer(text):
            start, secret = found.end() - len(found[0].lstrip()), found[0]
            if kind == _PRIVATE_KEY:  # a program that reads keys has the heading too
                if material := _KEY_MATERIAL.match(text, found.end()):
                    yield found, kind, material[0]
            elif kind == _IN_URL:
                if _looks_made_up(found[1]):
                    yield found, "a password in a URL", found[1]
            elif not (_is_mid_word(text, start) or _BLANKED.search(secret)) and (
                _looks_made_up(secret) if kind in _LOOSE else len(set(secret)) > 8
            ):
                yield found, kind, secret


def _by_name(file: File) -> Iterator[_Found]:
    needs_quotes = file.suffix not in _UNQUOTED and not file.name.startswith(".env")
    for found in _NAMED.finditer(file.text):
        value = found["quoted"] or ("" if needs_quotes else found["bare"])
        if _looks_made_up(value):
            yield found, "a password or key, by its name", value


def _is_mid_word(text: str, start: int) -> bool:
    """As in a stretch of base64, where any prefix turns up. An escape such as \\n is no word."""
    return start > 0 and text[start - 1 : start + 1].isalnum() and text[start - 2] != "\\"


def _looks_made_up(value: str) -> bool:
    """Generated, or chosen to be hard to guess: not words, a variable, a path or a stand-in."""
    if len(value) < 8 or not value.isascii() or _STAND_IN.search(value) or _REFERENCE.match(value):
        return False
    has = [any(each in value for each in characters) for characters in _CLASSES]
    is_strong = all(has) and not re.fullmatch(r"[\w.:/-]*", value)
    in_words = sum(map(len, _WORD.findall(value))) / sum(map(str.isalnum, f"{value}."))
    is_one_run = len(value) >= 16 and value.isalnum() and has[2]
    is_mixed = _turns(value) >= 5 and len(set(value)) >= 7
    return is_strong or (is_mixed and (in_words < 0.6 or is_one_run))


def _turns(value: str) -> int:
    """How often it goes from one class of character to another."""
    classes = [n for c in value for n, characters in enumerate(_CLASSES) if c in characters]
    return sum(one != other for one, other in pairwise(classes))
