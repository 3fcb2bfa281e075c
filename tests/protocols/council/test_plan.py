import json

import pytest

from protocols.council.plan import BadPlan, as_markdown, canonical, parse
from tests.protocols.council.sitting import plan_text


@pytest.mark.parametrize(
    "spelling",
    [
        f"```json\n{plan_text('1')}\n```",
        f" ```JSON\n{plan_text('1')}```\n",
        f"```\n{plan_text('1')}\n```",
        plan_text(1, details="", depends_on=[], title=" Do it "),
        canonical(plan_text("1")),
    ],
)
def test_one_plan_has_one_spelling(spelling):
    assert canonical(spelling) == canonical(plan_text("1"))


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("First, shard.", "the plan: Invalid JSON"),
        ("[" * 5000, "the plan: Invalid JSON"),
        (plan_text(), "steps"),
        (plan_text(*range(101)), "at most 100"),
        (plan_text("a", "a"), "the same id"),
        (plan_text("a\n`b"), "steps.0.id"),
        (plan_text("a", title=" "), "steps.0.title"),
        (plan_text("a", checks=[]), "steps.0.checks"),
        (plan_text("a", checks=[" "]), "steps.0.checks.0"),
        (plan_text("a", **{"own\ner": "bo"}), "Extra inputs"),
        (plan_text("a", depends_on=["b\nc"]), "no step's id"),
        (plan_text("a", depends_on=["a"]), "depend on each other"),
        (plan_text("a", "b", depends_on=["b", "a"]), "depend on each other"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_bad_plan_is_refused_in_one_line(text, why):
    with pytest.raises(BadPlan, match=why) as refusal:
        parse(text)
    assert "\n" not in str(refusal.value)


def test_an_escape_brings_in_no_control_character():
    text = "a\x00\x1b\u202e"
    shown = as_markdown(parse(canonical(plan_text("a", title=text, details=text, checks=[text]))))
    assert shown.count("a<U+0000><U+001B><U+202E>") == 3


def test_a_plan_reads_as_a_list_whatever_its_line_breaks():
    first = {"id": "a", "title": "Add\n2. a column", "checks": ["It\nexists"]}
    second = {"id": "b", "title": "Fill", "details": "Slowly", "depends_on": ["a"], "checks": ["C"]}
    assert as_markdown(parse(json.dumps({"steps": [first, second]}))).split("\n") == [
        "1. **Add 2. a column** (`a`)",
        "   - Check: It exists",
        "2. **Fill** (`b`)",
        "   - Slowly",
        "   - After: a",
        "   - Check: C",
    ]
