"""Reading a profile's YAML, and remembering the line of each key.

Every value stays text until its key's type is known, so `no` and `4.10` are what they look like.
"""

from collections.abc import Sequence
from pathlib import Path

import yaml

from helix_actors.errors import HelixError

_DEEPEST = 4
_NOTHING = ("", "~", "null", "Null", "NULL")
_Key = tuple[str, ...]


class Document:
    def __init__(self, path: Path, text: str) -> None:
        self._path, self._lines = path, dict[_Key, int]()
        try:
            self._refuse_what_could_explode(text)
            self.data = self._value(yaml.compose(text, yaml.BaseLoader), ())
        except yaml.MarkedYAMLError as error:
            number = error.problem_mark.line + 1 if error.problem_mark else 1
            has_tab = "\t" in "".join(text.split("\n")[number - 1 : number])
            cure = "use spaces, not tabs" if has_tab else "put long text below `key: |`, indented"
            raise self._at(number, f"this is not valid YAML ({error.problem}); {cure}") from None
        except yaml.reader.ReaderError as error:
            number = text.count("\n", 0, error.position) + 1
            raise self._at(number, "it holds a control character; save it as UTF-8 text") from None

    def fault(self, key: Sequence[str], problem: str) -> HelixError:
        while key and tuple(key) not in self._lines:
            key = key[:-1]
        return self._at(self._lines.get(tuple(key), 1), problem)

    def _at(self, line: int, problem: str) -> HelixError:
        return HelixError(f"{self._path}, line {line}: {problem}")

    def _refuse_what_could_explode(self, text: str) -> None:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            line = event.start_mark.line + 1 if event.start_mark else 1
            if isinstance(event, yaml.AliasEvent):
                raise self._at(line, "a profile takes no `*` alias; write it out, or use quotes")
            if depth > _DEEPEST:
                raise self._at(line, "this is nested more deeply than any setting; flatten it")

    def _value(self, node: yaml.Node | None, within: _Key) -> object:
        match node:
            case yaml.MappingNode():
                return self._mapping(node, within)
            case yaml.SequenceNode():
                return [self._value(item, within) for item in node.value]
            case yaml.ScalarNode() if node.style or node.value not in _NOTHING:
                return node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return None

    def _mapping(self, node: yaml.MappingNode, within: _Key) -> dict[str, object]:
        found: dict[str, object] = {}
        for key_node, value in node.value:
            name, line = str(self._value(key_node, within)), key_node.start_mark.line + 1
            key = (*within, name)
            if name in found:
                raise self._at(line, f"`{name}` is also on line {self._lines[key]}; keep one")
            self._lines[key] = line
            found[name] = self._value(value, key)
        return found
