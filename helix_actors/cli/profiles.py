"""`helix profile`."""

from typing import Annotated

from typer import Argument

from helix_actors.cli.common import Call, Json, group
from helix_actors.cli.render import Report, table

app = group("List and check agent profiles.")


@app.command("list")
def list_profiles(as_json: Json = False) -> Call:
    """List the profiles, the skills and the MCP servers."""
    return Call("profile.list", {}, _listing, as_json)


@app.command()
def show(name: Annotated[str, Argument(help="The profile.")], as_json: Json = False) -> Call:
    """Show a profile's settings, and all that it tells a model."""
    return Call("profile.show", {"name": name}, _whole, as_json)


@app.command()
def check(as_json: Json = False) -> Call:
    """Fail if a profile is broken, or a project names one that it cannot use."""
    text = "No problem in {profiles} profiles, or in any project's use of them."
    return Call("profile.check", {}, text.format_map, as_json)


def _listing(found: Report) -> str:
    heading = ("PROFILE", "FROM", "MODEL", "THINKING", "TOOLS", "MCP SERVERS", "SKILLS")
    rows = [
        (each["name"], "broken", *[None] * 5)
        if each["problem"]
        else (each["name"], "Helix" if each["shipped"] else "you", *_settings(each).values())
        for each in found["profiles"]
    ]
    others = [("skills", _names(found["skills"])), ("MCP servers", _names(found["mcp_servers"]))]
    problems = [each["problem"] for each in found["profiles"] if each["problem"]]
    return "\n\n".join([table([heading, *rows]), table(others), *problems])


def _whole(profile: Report) -> str:
    settings = table([("file", profile["file"]), *_settings(profile).items()])
    return f"{settings}\n\n{profile['instructions']}".rstrip()


def _settings(profile: Report) -> dict[str, str | None]:
    model, servers = profile["model"], profile["mcp_servers"]
    return {
        "model": _names([*map("=".join, model.items())]) if isinstance(model, dict) else model,
        "thinking": {True: "on", False: "off"}.get(profile["thinking_enabled"]),
        "tools": profile["tools"],
        "MCP servers": "all" if servers is None else _names(servers),
        "skills": _names(profile["skills"]),
    }


def _names(names: list[str]) -> str:
    return ", ".join(names) or "none"
