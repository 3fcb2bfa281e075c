"""Where text is run as code, as ast-grep rules. `$X` is the text, and `$F` what is called."""

from typing import Any

from attrs import field, frozen

Rule = dict[str, Any]


@frozen
class Sink:
    kind: str
    rule: Rule
    constraints: dict[str, Rule] = field(factory=dict)
    holding: str = ""
    """A pattern that the text's fixed part must have."""


def _any(*patterns: str) -> Rule:
    return {"any": [{"pattern": pattern} for pattern in patterns]}


def _call(kind: str, name: str, *, place: int = 1, also: str = "", holding: str = "") -> Sink:
    """A call by that name, of whose arguments one may have to match `also`."""
    argument = {"pattern": "$X", "nthChild": {"position": place, "ofRule": _NO_COMMENT}}
    needs = [{"has": argument}, *([{"has": {"regex": also}}] if also else [])]
    parts = [{"field": "function", "regex": f"^({name})$"}, {"field": "arguments", "all": needs}]
    return Sink(kind, {"all": [{"has": part} for part in parts]}, holding=holding)


_NO_COMMENT = {"not": {"kind": "comment"}}
_LAST = {"pattern": "$X", "nthChild": {"position": 1, "reverse": True, "ofRule": _NO_COMMENT}}
_TAG = r"</?[a-zA-Z][a-zA-Z0-9]*(>|\s+[\w-]+=)"
QUERY = r"(?i)^[\s(]*(select|insert|update|delete|drop|alter|create|truncate|with)\s|\swhere\s"
_SHELL = {"regex": r"""^["'](.*/)?(ba|z|da)?sh["']$"""}
_DASH_C = {"regex": r"""^["']-[a-z]*c["']$"""}
_BY_SHELL = {"S": _SHELL, "C": _DASH_C}

PYTHON = (
    _call("sql", r"(?s:.*\.)?(execute\w*|fetch\w*|raw|text|read_sql\w*)", holding=QUERY),
    _call("shell", r"(os\.)?(system|popen)|(\w+\.)?(get(status)?output|create_subprocess_shell)"),
    _call("shell", r"[\w.]+", also=r"^shell\s*=\s*(True|1)$"),
    Sink("shell", _any("[$S, $C, $X]", "($S, $C, $X)"), _BY_SHELL),
    _call("eval", r"(builtins\.)?(eval|exec)|(pickle|marshal|dill)\.loads|yaml\.unsafe_load"),
    _call("html", r"(\w+\.)?(Markup|mark_safe|render_template_string)"),
    _call("html", r"(\w+\.)*(\w*Response|make_response|write)", holding=_TAG),
    Sink(
        "html",
        {
            "pattern": "return $X",
            "inside": {
                "stopBy": "end",
                "has": {"kind": "decorator", "regex": r"\.(route|get|post)\("},
            },
        },
        holding=_TAG,
    ),
)

_PROCESSES = r"""((child_?[pP]rocess|cp|shell(js)?|require\(.(node:)?child_process.\))\.)?"""
JAVASCRIPT = (
    _call("sql", r"(?s:.*\.)(query|execute|exec|raw|prepare|\$\w+Unsafe)", holding=QUERY),
    _call("shell", rf"{_PROCESSES}exec(Sync|Async)?"),
    _call("shell", rf"{_PROCESSES}(spawn|execFile)(Sync)?", also=r"\bshell\s*:\s*true"),
    _call("shell", rf"{_PROCESSES}(spawn|execFile)(Sync)?", place=2, also=r"\bshell\s*:\s*true"),
    Sink("shell", _any("$F($S, [$C, $X])", "$F($S, [$C, $X], $$$)"), _BY_SHELL),
    _call("eval", r"((window|global|globalThis)\.)?eval|Function|vm\.runIn\w+"),
    Sink("eval", {"pattern": "new Function($$$)", "has": {"field": "arguments", "has": _LAST}}),
    Sink("eval", _any("new vm.Script($X)", "new vm.Script($X, $$$)")),
    _call("eval", r"(window\.)?set(Timeout|Interval)", holding=r"\("),
    Sink("html", _any("$_.$F = $X", "$_.$F += $X"), {"F": {"regex": "^(inner|outer)HTML$"}}),
    Sink("html", {"pattern": {"context": "({__html: $X})", "selector": "pair"}}),
    _call("html", r"document\.write(ln)?|(?s:.*)\.(bypassSecurityTrustHtml|setHTMLUnsafe)"),
    _call("html", r"(?s:.*)\.insertAdjacentHTML", place=2),
    _call("html", r"(?s:.*)\.(send|end|write|html)", holding=_TAG),
)
