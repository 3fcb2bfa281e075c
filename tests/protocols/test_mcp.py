import json
import re

from hypothesis import given
from hypothesis import strategies as st

from protocols.mcp import McpServer, offer
from protocols.schemas import plain_arguments
from protocols.tools import ToolSpec
from tests.support.mcp_server import AWKWARD

WORDS = st.sampled_from(
    ["type", "properties", "items", "anyOf", "allOf", "$ref", "required", "enum", "#", "array", "é"]
)
JSON = st.recursive(
    WORDS | st.booleans(),
    lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner),
    max_leaves=8,
)


@given(st.lists(st.text("aZ9_-./ é", max_size=80), unique=True, max_size=5))
def test_names_are_distinct_and_fit_every_api(names):
    taken = {"read_file"}
    for name in ["file", "a.b", "a/b", "x" * 70, "x" * 71, *names]:
        offered = offer(McpServer(name="read"), ToolSpec(name, "", {}), taken).spec.name
        assert re.fullmatch(r"[a-z]\w{,63}", f"mcp__helix__{offered}", re.ASCII)
        assert offered not in taken
        taken.add(offered)


@given(st.dictionaries(WORDS, JSON))
def test_any_schema_becomes_a_plain_object(schema):
    plain, keys = plain_arguments(schema)
    assert plain.keys() == {"type", "properties", "required"}
    assert set(plain["required"]) <= plain["properties"].keys() == keys.keys()
    assert all(re.fullmatch(r"[\w.-]{1,64}", key, re.ASCII) for key in keys)


def test_references_are_written_out_and_keys_are_given_back():
    offered = offer(McpServer(name="s"), ToolSpec("t", "", AWKWARD), ())
    properties = offered.spec.schema["properties"]
    assert properties["ids"] == {"type": "array", "items": {}}
    assert properties["tree"]["properties"]["next"]["type"] == "object"
    assert "$" not in json.dumps(properties)
    assert offered.arguments({"_filter": "a"}) == {"$filter": "a"}


def test_references_cannot_multiply():
    schema = {"properties": {f"p{n}": {"$ref": "#"} for n in range(400)}}
    assert len(json.dumps(plain_arguments(schema))) < 100_000
