"""The manual's commands, keys, actions and links, held against the code."""

import re
from functools import cache
from inspect import getmembers, iscoroutinefunction, signature
from itertools import cycle
from pathlib import Path
from typing import get_args

import pytest
from markdown_it import MarkdownIt
from typer.main import get_group

from helix_actors.cli.commands import app
from helix_actors.config import Config, Table, parse_config
from helix_actors.control.actions import _GROUPS
from protocols.chores import chore_in, rule_for
from protocols.control_words import ControlWord
from tests.support.helix import PROJECT

DOCS = PROJECT / "docs"
PAGES = sorted([*PROJECT.glob("*.md"), *DOCS.glob("*.md")])


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def rows(text):
    """The cells of each table row that begins with code."""
    return [re.split(r"(?<!\\)\|", row)[1:-1] for row in re.findall(r"(?m)^\| `.*", text)]


def code_in(cell):
    return re.findall("`([^`]+)`", cell)


def section(page, heading):
    return (DOCS / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]


def links(page):
    for token in (child for each in tokens(page) for child in each.children or ()):
        if (address := token.attrs.get("href") or token.attrs.get("src")) and ":" not in address:
            path, _, anchor = address.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them."""
    every = tokens(page)
    headings = [every[at + 1].content for at, t in enumerate(every) if t.type == "heading_open"]
    made = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
    return made | set(re.findall(r'<a id="(.+?)">', page.read_text()))


def commands(group, path=""):
    for name, command in group.commands.items():
        if not hasattr(command, "commands"):
            yield path + name, command
        elif not command.hidden:
            yield from commands(command, f"{path}{name} ")


def who_may_give(name):
    if not (line := chore_in(f"@helix {name} a.py:1")):
        return ""
    if (rule := rule_for(line)).for_bystanders:
        return "Anybody in the channel"
    return "Anybody" if rule.for_everybody else "Operators"


def options(command):
    """A switch that is on by default is given by its opposite."""
    for option in command.params:
        if option.opts[0].startswith("--"):
            yield from [] if option.default is True else option.opts[:1]
            yield from option.secondary_opts


def tables():
    for name, field in Config.model_fields.items():
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, Table):
                yield name, kind


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken, "\n".join(broken)


def test_the_readme_leads_to_every_page():
    assert set(DOCS.glob("*.md")) <= {target for target, _ in links(PROJECT / "README.md")}


def test_every_command_is_listed_with_its_options_and_who_may_give_it_in_the_chat():
    listed = {}
    for usage, _, *chat in rows((DOCS / "commands.md").read_text()):
        name = re.match(r" `([a-z-]+(?: [a-z-]+)?)", usage)[1]
        given = {*re.findall(r"--[a-z-]+", usage), *([] if "†" in usage else ["--json"])}
        listed[name] = given, "".join(chat).strip()
    assert listed == {
        name: ({*options(command)}, who_may_give(name))
        for name, command in commands(get_group(app))
    }


def test_every_control_word_is_listed():
    listed = {code_in(row[0])[0].split()[1] for row in rows(section("chat.md", "Control words"))}
    assert listed == set(ControlWord)


def test_every_action_is_listed_with_its_arguments():
    table = rows(section("operating.md", "The control socket"))
    listed = {action: code_in(given) for actions, given in table for action in code_in(actions)}
    del listed["seat.attach"]  # the socket itself streams it
    for group in _GROUPS:
        for name, method in getmembers(group, iscoroutinefunction):
            if not name.startswith("_"):
                arguments = {*signature(method).parameters} - {"self"}
                assert arguments <= {*listed.pop(group.prefix + name)}, name
    assert not listed


@pytest.mark.parametrize(("name", "table"), dict(tables()).items(), ids=dict(tables()))
def test_every_key_is_listed_with_its_default(name, table):
    (heading,) = re.findall(rf"## (`\[{name}\b.*)", (DOCS / "configuration.md").read_text())
    listed = {}
    for keys, defaults, *_ in rows(section("configuration.md", heading)):
        if names := [key for key in code_in(keys) if key.isidentifier()]:
            listed |= zip(names, cycle(defaults.strip().split(", ")))
    assert listed.keys() == table.model_fields.keys()
    for key, field in table.model_fields.items():
        if listed[key] and isinstance(field.default, int | float | str):
            assert re.sub('[`",]', "", listed[key]) == str(field.default).lower(), key


def test_every_sample_of_helix_toml_is_taken():
    account = '\n[accounts.work]\nprovider = "claude"\n'
    seat = '\n[seats.claude]\naccount = "work"\n'
    samples = [t.content for page in PAGES for t in tokens(page) if t.info == "toml"]
    for sample in (each for each in samples if each.startswith("[")):
        missing = [each for each in (account, seat) if each.split()[0] not in sample]
        assert parse_config(sample + "".join(missing), Path("helix.toml")).seats
