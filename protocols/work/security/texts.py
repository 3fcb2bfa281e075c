"""How a Python or JavaScript expression builds its text: what is fixed, and what is let in."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import takewhile

from ast_grep_py import SgNode
from attrs import field, frozen

from protocols.work.security.sinks import QUERY

HOLE = "\N{OBJECT REPLACEMENT CHARACTER}"

_LONGEST = 4000
_FIXED = {"string_content", "string_fragment", "escape_sequence"}
_INERT = {
    *("integer", "float", "number", "true", "false", "none", "null", "comment"),
    *("string_start", "string_end", "arrow_function", "function_expression"),
}
_JOINING = {
    *("string", "template_string", "concatenated_string", "template_substitution"),
    *("parenthesized_expression", "tuple", "list", "array", "argument_list", "arguments"),
    *("boolean_operator", "binary_operator", "binary_expression", "dictionary", "await"),
}
_STANDS_FOR = {
    "interpolation": "expression",
    "keyword_argument": "value",
    "pair": "value",
    "generator_expression": "body",
    "list_comprehension": "body",
}
_SCOPES = re.compile("function_(definition|declaration|expression)|arrow_f|method_def|lambda")
_CONSTANT = re.compile(r"(\w+\.)*_*[A-Z][A-Z0-9_]+|__dirname|__file__|sys\.executable")
_FROM_OUTSIDE = re.compile(r"\b(argv|input|request|req|location)\b")
_NUMERIC = re.compile(r"int|float|len|Number|parse(Int|Float)|Math\.\w+|.*\.toFixed")
_PASSING = {"format", "join", "strip", "trim", "dedent", "repeat", "fill", "encode"}
_GUARDS = {
    "sql": re.compile(r"(?i)escape|quote|identifier|\bSQL\b"),
    "shell": re.compile(r"(?i)quote|shlex\.join|shell_?escape"),
    "html": re.compile(r"(?i)escape|sanitize|\besc$|\.clean$|encodeURI"),
    "eval": re.compile(r"\.(dumps|stringify)$|^repr$"),
}


@frozen
class Text:
    shape: str = ""
    holes: frozenset[int] = frozenset()
    """Where in the file each thing is that is let in."""

    @classmethod
    def joining(cls, parts: Sequence["Text"]) -> "Text":
        shape = "".join(part.shape for part in parts)[:_LONGEST]
        return cls(shape, frozenset().union(*(part.holes for part in parts)))


@frozen(slots=False)
class Names:
    """What each name is given anywhere in its function, in whatever order."""

    _root: SgNode
    _is_python: bool

    def values(self, name: SgNode) -> Sequence[SgNode | None]:
        """None stands for what cannot be seen, such as a parameter."""
        keys = ((scope, name.text()) for scope in _scopes(name))
        return next((self._given[key] for key in keys if key in self._given), [])

    @cached_property
    def _given(self) -> dict[tuple[int, str], list[SgNode | None]]:
        kinds = (
            "assignment augmented_assignment named_expression for_statement for_in_clause "
            "parameters lambda_parameters as_pattern_target"
            if self._is_python
            else "variable_declarator assignment_expression augmented_assignment_expression "
            "for_in_statement formal_parameters arrow_function"
        )
        given: dict[tuple[int, str], list[SgNode | None]] = defaultdict(list)
        for node in self._root.find_all(any=[{"kind": kind} for kind in kinds.split()]):
            target = node.field("left") or node.field("name") or node.field("parameter")
            value = node.field("right") or node.field("value")
            if target and target.kind() == "identifier" and node.kind() != "arrow_function":
                if value:
                    given[_scopes(target)[0], target.text()].append(value)
            elif target or node.kind() != "arrow_function":
                passed = self._passed(node)
                for name in re.findall(r"[\w$]+", (target or node).text()):
                    given[_scopes(target or node)[0], name] += passed.get(name, [None])
        return given

    @cached_property
    def returned(self) -> dict[str, list[SgNode | None]]:
        """By each of Python's private functions."""
        return {
            name: [each.child(1) for each in function.find_all(kind="return_statement")]
            for name, function in self._private.items()
        }

    @cached_property
    def _private(self) -> dict[str, SgNode]:
        functions = (each for each in self._root.children() if each.kind() == "function_definition")
        named = ((name.text(), each) for each in functions if (name := each.field("name")))
        return {name: function for name, function in named if name.startswith("_")}

    @cached_property
    def _uses(self) -> dict[str, list[SgNode]]:
        uses = defaultdict(list)
        for name in self._root.find_all(kind="identifier", regex="^_"):
            uses[name.text()].append(name.parent() or name)
        return uses

    def _passed(self, parameters: SgNode) -> dict[str, list[SgNode | None]]:
        """A private function's callers are all in its file."""
        name = parameters.prev()
        if parameters.kind() != "parameters" or not name or name.text() not in self._private:
            return {}
        uses = (use for use in self._uses[name.text()] if use.kind() != "function_definition")
        lists = (use.field("arguments") for use in uses)
        calls = [
            list(takewhile(_is_by_place, each.named_children())) if each else [] for each in lists
        ]
        return {
            re.split(r"\W", each.text())[0]: [next(iter(c[n:]), None) for c in calls or [[]]]
            for n, each in enumerate(takewhile(_is_by_place, parameters.named_children()))
        }


@frozen
class Reader:
    """Reads texts that are bound for one kind of sink, since a guard is good for only one."""

    _names: Names
    _kind: str
    _known: dict[object, Text] = field(factory=dict)

    def text(self, node: SgNode) -> Text:
        kind = node.kind()
        if kind in _FIXED:
            return Text(node.text())
        if kind in _INERT:
            return Text()
        if kind in _JOINING:
            return self._all(node.named_children())
        if kind in _STANDS_FOR:
            return self._all([node.field(_STANDS_FOR[kind])])
        if kind == "conditional_expression":
            return self._all(node.named_children()[::2])
        if kind == "ternary_expression":
            return self._all([node.field("consequence"), node.field("alternative")])
        if kind in ("call", "call_expression"):
            return self._result(node)
        return self._named(node)

    def _all(self, nodes: Iterable[SgNode | None]) -> Text:
        return Text.joining([self.text(node) for node in nodes if node])

    def _result(self, call: SgNode) -> Text:
        function, arguments = call.field("function"), call.field("arguments")
        assert function
        method = function.field("attribute") or function.field("property") or function
        name = function.text()[-40:]
        if method.text() in _PASSING and not name.endswith("shlex.join"):
            return self._all([function.field("object"), arguments])
        mapper = arguments and arguments.child(1)
        if method.text() == "map" and mapper and mapper.kind() == "arrow_function":
            return self._all([mapper.field("body")])
        if _NUMERIC.fullmatch(name) or _GUARDS[self._kind].search(name):
            return Text()
        if returned := self._names.returned.get(name):
            return self._let_in(call, returned)
        return _hole(call)

    def _named(self, node: SgNode) -> Text:
        values = self._names.values(node) if node.kind() == "identifier" else []
        if _CONSTANT.fullmatch(node.text()) and not any(
            _FROM_OUTSIDE.search(each.text()) for each in (node, *values) if each
        ):
            return Text(self._given(values).shape.replace(HOLE, ""))
        if node.text().endswith(".length"):
            return Text()
        if not values or None in values:
            return _hole(node)
        return self._let_in(node, values)

    def _let_in(self, node: SgNode, values: Sequence[SgNode | None]) -> Text:
        """A value is let in anew wherever it is used. A query only where it was built."""
        text = self._given(values)
        is_value = text.holes and not re.search(QUERY, text.shape)
        return Text(text.shape, _hole(node).holes) if is_value else text

    def _given(self, values: Sequence[SgNode | None]) -> Text:
        if not values:
            return Text()
        if (key := id(values)) not in self._known:
            self._known[key] = Text()  # for a name that is built from itself
            self._known[key] = self._all(values)
        return self._known[key]


def _hole(node: SgNode) -> Text:
    return Text(HOLE, frozenset([node.range().start.index]))


def _is_by_place(node: SgNode) -> bool:
    return node.kind() not in ("keyword_argument", "comment") and node.text()[0] not in "*/"


def _scopes(node: SgNode) -> list[int]:
    functions = (each for each in node.ancestors() if _SCOPES.match(each.kind()))
    return [*(each.range().start.index for each in functions), -1]
