"""Injection: text that is not fixed, and is run as a query, a command, code or markup."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from ast_grep_py import SgNode, SgRoot

from protocols.work.security import sinks
from protocols.work.security.signs import File, Sign, Unscanned
from protocols.work.security.texts import HOLE, Names, Reader

_SAYS = {
    "sql": "SQL injection: a query is built from a value; pass it as a parameter",
    "shell": "Shell injection: a value reaches a shell; pass a list of arguments",
    "eval": "Code injection: a value is run as code; parse it instead",
    "html": "HTML injection: a value is written as markup; escape it",
}
_LANGUAGES = {
    suffix: language
    for language, suffixes in {
        "python": ".py .pyw .pyi",
        "javascript": ".js .mjs .cjs .jsx",
        "typescript": ".ts .mts .cts",
        "tsx": ".tsx",
        "bash": ".sh .bash",
        "page": ".html .htm .vue .svelte .jinja .jinja2 .j2 .njk .ejs .hbs",
    }.items()
    for suffix in suffixes.split()
}
_INTERPRETERS = {"python": "python", "node": "javascript", "bash": "bash", "sh": "bash"}
_NOT_CODE = re.compile(
    r"\.(md|rst|txt|adoc|jsonl?|jsonc|ya?ml|toml|ini|cfg|conf|properties|env|example|lock|sum|mod"
    r"|[ct]sv|xml|svg|s?css|less|sql|map|snap|log|po|pem|crt|key|in|typed|service|socket|timer"
    r"|png|jpe?g|gif|webp|avif|ico|bmp|woff2?|[ot]tf|eot|mp[34]|ogg|wav|webm|pdf)"
)
_UNSUFFIXED_CODE = {"Makefile", "Dockerfile", "Containerfile", "Jenkinsfile", "Rakefile"}
# Wherever it goes next. Prose has these words too, but not in capitals or in this grammar.
_SQL = re.compile(
    r"[\s(]*(SELECT\s.*\bFROM\s|(INSERT|REPLACE)\s.*\bINTO\s|UPDATE\s.*\bSET\s|DELETE\s+FROM\s"
    r"|WITH\s.*\bAS\s*\(|(DROP|ALTER|TRUNCATE)\s+TABLE\s|ORDER\s+BY\s"
    rf"|(WHERE|AND|OR)\s+[\w.{HOLE}]+\s*([=<>]|I?LIKE\s|IN\s)"
    r"|(?i:select\s+\*\s+from\s|insert\s+into\s+\S+\s*(\(|values)|update\s+\S+\s+set\s+\S+\s*="
    r"|(select\s.*\sfrom|delete\s+from)\s+\S+\s+where\s+\S+\s*([=<>]|like\s|in\s*\()))",
    re.DOTALL,
)
_SCRIPT = re.compile(r"<script\b([^>]*)>(.*?)</script", re.DOTALL | re.IGNORECASE)
_UNESCAPED = re.compile(
    r"\{\{[^{}]*(?<!tojson)\|\s*safe\b|\{%-?\s*autoescape\s+(off|false)|\sv-html=\S+|\{@html\s[^}]*"
    r"|<%-(?!\s*include\b)[^%]*|\{\{\{(?!\s*body\b)[^{}]*\}\}\}"
)


def covers(path: str) -> bool:
    return not _NOT_CODE.fullmatch(PurePosixPath(path).suffix.lower())


def scan(file: File) -> Iterator[Sign]:
    language, source = _language_of(file), file.text
    if language is None:
        return
    if language == "page":
        for found in _UNESCAPED.finditer(source):
            yield _sign(file, file.line_at(found.start(0) + 1), "html", found[0])
        language, source = "typescript", _scripts_in(source)
    root = SgRoot(source.replace("\0", " "), language).root()
    places = _in_shell(root) if language == "bash" else _in_program(root, language == "python")
    for kind, node in places:
        yield _sign(file, node.range().start.line + 1, kind, node.text())
    if root.find(kind="ERROR"):
        raise Unscanned("not all of it could be parsed")


def _sign(file: File, line: int, kind: str, code: str) -> Sign:
    return file.sign(line, f"{kind}-injection", _SAYS[kind], code.replace("'", '"'))


def _language_of(file: File) -> str | None:
    if file.suffix in _LANGUAGES:
        return _LANGUAGES[file.suffix]
    if file.text.startswith("#!"):
        if found := re.match(r"#!.*\b(python|node|bash|sh)[\d.]*\b", file.text):
            return _INTERPRETERS[found[1]]
    elif file.name not in _UNSUFFIXED_CODE and (not file.suffix or file.name.startswith(".")):
        return None
    raise Unscanned("no rules for the language")


def _scripts_in(page: str) -> str:
    """Each stays at its lines. What a template fills in is given a name."""
    scripts, end = [], 0
    for found in _SCRIPT.finditer(page):
        if not re.search(r"type=\W?[\w/+]*(json|template|importmap)", found[1]):
            script = re.sub(r"\{\{[^{}\n]*\}\}|<%[=-][^%\n]*%>", "filled", found[2])
            scripts += ["\n" * page.count("\n", end, found.start(2)), script, ";"]
            end = found.end(2)
    return "".join(scripts)


def _in_shell(root: SgNode) -> Iterator[tuple[str, SgNode]]:
    for node in root.find_all(kind="command", regex=r"^eval\s(?s:.*)\$[{\w@*]"):
        if not re.match(r'eval\s+"?\$\(', node.text()):  # the way that tools set a shell up
            yield "eval", node
    for node in root.find_all(kind="pipeline", regex=r"^(curl|wget)\s.*\|\s*(sudo\s+)?(ba)?sh\b"):
        yield "eval", node


def _in_program(root: SgNode, is_python: bool) -> Iterator[tuple[str, SgNode]]:
    names = Names(root, is_python)
    readers = {kind: Reader(names, kind) for kind in _SAYS}
    in_queries: set[int] = set()
    for node in _built_texts(root, is_python):
        text = readers["sql"].text(node)
        if text.holes - in_queries and _SQL.match(text.shape.replace("\\n", " ")):
            in_queries |= text.holes
            yield "sql", node
    seen = set()
    for sink in sinks.PYTHON if is_python else sinks.JAVASCRIPT:
        rule = sink.rule
        if "all" in rule:
            rule = {"kind": "call" if is_python else "call_expression", **rule}
        config: Any = {"rule": rule, "constraints": sink.constraints}
        for node in root.find_all(config):
            text, place = readers[sink.kind].text(node["X"]), (sink.kind, node.range().start.index)
            holes = text.holes - in_queries if sink.kind == "sql" else text.holes
            if holes and place not in seen and re.search(sink.holding, text.shape):
                seen.add(place)
                yield sink.kind, node


def _built_texts(root: SgNode, is_python: bool) -> list[SgNode]:
    """Outermost first. A tagged template hands its values over apart from its text."""
    joins: list[Any]
    filled: list[Any]
    if is_python:
        joins = [{"kind": "binary_operator"}, {"kind": "concatenated_string"}]
        filled = [
            {"kind": "string", "regex": "^[rR]?[fF]"},
            {"kind": "call", "has": {"field": "function", "regex": r"\.format$"}},
        ]
    else:
        joins = [{"kind": "binary_expression", "has": {"field": "operator", "regex": r"^\+$"}}]
        filled = [{"kind": "template_string", "not": {"inside": {"kind": "call_expression"}}}]
    rule: Any = {"any": joins + filled, "not": {"inside": {"any": joins}}}
    return root.find_all(**rule)
