"""How Codex CLI is started."""

from pathlib import PurePath
from typing import Any

import tomlkit

from protocols.tools import SERVER
from protocols.transcript import Record
from protocols.vendor import Launch, Link, Session, Tools
from protocols.vendors import hook
from protocols.vendors.codex import requests

HIDDEN = (".codex", ".agents")
AUTH = ".codex/auth.json"
_CONFIG = ".codex/config.toml"
_KEY_VARIABLE = "HELIX_CODEX_KEY"
_EMPTY_DIRECTORY = "empty"
# A seat could have planted rules, hooks, skills or variables here. Only `sessions` must last.
_CLEARED = (".codex", ".agents", _EMPTY_DIRECTORY)
_UNWANTED_FEATURES = (
    "api_key_model_discovery", "apps", "browser_use", "computer_use", "goals",
    "image_generation", "plugins", "shell_snapshot", "skill_mcp_dependency_install",
    "tool_suggest", "unbounded_connection_retries",
)  # fmt: skip
# Any other hook that it finds was left by a seat under `auto`, which can run what it likes.
_HOOKS = (
    "--enable=hooks",
    "--dangerously-bypass-hook-trust",
    "--enable=default_mode_request_user_input",
)
# Neither a login shell's files nor the working directory's AGENTS.md, which could be a link.
_GUARDED = {"allow_login_shell": False, "project_doc_max_bytes": 0}
# Its own `git status`, at each turn, would run the filters that a repository's settings name.
_NO_GIT = {"GIT_DIR": "/dev/null"}
# None of its models can do without reasoning.
_EFFORTS = {None: None, True: "high", False: "low"}
# Codex offers each of these moves in a dialog, unless it is on record as seen.
_MIGRATIONS = {
    **dict.fromkeys(("gpt-5.5", "gpt-5.6-sol", "gpt-5.6-terra"), "gpt-6-sol"),
    "gpt-5.6-luna": "gpt-6-luna",
}


def launch(session: Session) -> Launch:
    key, effort = session.account.api_key, _EFFORTS[session.thinking]
    permissions = ":danger-full-access" if _works(session) else "read"
    # Only arguments outrank a project's settings and those that a conversation last had.
    args = [
        "--no-daemon",
        f"--cd={_directory(session)}",
        "--ask-for-approval=never",
        f'--config=default_permissions="{permissions}"',
        '--config=tui.terminal_title=["activity","run-state"]',
        *(f"--disable={feature}" for feature in _UNWANTED_FEATURES),
        *(_HOOKS if session.link else ["--disable=hooks"]),
        '--config=model_provider="helix"',  # or a resume would keep the last model and effort
        *([f"--model={session.model}"] if session.model else []),
        *([f'--config=model_reasoning_effort="{effort}"'] if effort else []),
    ]
    return Launch(
        args=["resume", *args, session.provider_id] if session.resume else args,
        # A limit's end is given in local time, without the zone.
        env={
            "TZ": "UTC",
            **(_NO_GIT if _is_guarded(session) else {}),
            **hook.environment(session),
            **({_KEY_VARIABLE: key} if key else {}),
        },
        files={
            **dict.fromkeys(_CLEARED, ""),  # first: each file replaces a whole tree
            **hook.SHELL_FILES,
            ".agents/.keep": "",
            f"{_EMPTY_DIRECTORY}/.git": "",  # or Codex would run git in a repository above
            "sessions/.keep": "",
            _CONFIG: tomlkit.dumps(_settings(session)),
            # Unlike `developer_instructions`, this is read again on resume.
            ".codex/AGENTS.md": _instructions(session),
        },
        links={
            ".codex/sessions": session.profile / "sessions",
            **({} if key else {AUTH: session.account.directory / AUTH}),
        },
        hidden=HIDDEN if _is_guarded(session) else (),
    )


def login() -> Launch:
    return Launch(
        args=["login", "--device-auth"],
        files={_CONFIG: tomlkit.dumps({"cli_auth_credentials_store": "file"})},
    )


def _is_guarded(session: Session) -> bool:
    """Whether it has a shell and a patch tool that wait for Helix."""
    return session.tools is Tools.ASK and session.link is not None


def _works(session: Session) -> bool:
    return session.tools is Tools.AUTO or _is_guarded(session)


def _directory(session: Session) -> PurePath:
    # Codex either asks about its directory, or trusts it and runs what the settings there name.
    return session.workdir if _works(session) else session.profile / _EMPTY_DIRECTORY


def _instructions(session: Session) -> str:
    if session.tools is Tools.ASK and not _works(session):
        return (
            f"{session.instructions}\n\nYour working directory is {session.workdir}. "
            "You can view images, but not run commands, read other files or write any."
        )
    return session.instructions


def _settings(session: Session) -> dict[str, Any]:
    account, tools, link = session.account, session.tools, session.link
    provider = {
        "name": "Helix",
        "request_max_retries": 1,
        "stream_max_retries": 2,
        **({"env_key": _KEY_VARIABLE} if account.api_key else {"requires_openai_auth": True}),
        **({"base_url": account.base_url} if account.base_url else {}),
    }
    return {
        "model_provider": "helix",
        "model_providers": {"helix": provider},
        "cli_auth_credentials_store": "file",
        # Tools
        "default_permissions": "read",
        "permissions": {"read": {"filesystem": _readable(session)}},
        "shell_environment_policy": {"exclude": [_KEY_VARIABLE, hook.TOKEN, hook.SCRIPT, *_NO_GIT]},
        "features": {
            "shell_tool": _works(session),
            # No hook sees what is typed into a command, and without a terminal nothing can be.
            "unified_exec_tty": tools is Tools.AUTO,
            "view_image": tools is not Tools.NONE,
        },
        **(_GUARDED if _is_guarded(session) else {}),
        **(_hooks(session, link) if link else {}),
        "web_search": "disabled",
        "agents": {"enabled": False},
        "mcp_servers": {
            "codex_tui": {"command": "false", "enabled": False},  # opens threads
            **({SERVER: _server(link)} if link else {}),
        },
        "skills": {"bundled": {"enabled": False}, "include_instructions": False},
        "tools": {"experimental_request_user_input": {"enabled": link is not None}},
        # Dialogs and side requests
        "project_root_markers": [],
        "projects": {str(_directory(session)): {"trust_level": "trusted"}},
        "notice": {"model_migrations": _MIGRATIONS, "hide_rate_limit_model_nudge": True},
        "suppress_unstable_features_warning": True,
        "check_for_update_on_startup": False,
        "analytics": {"enabled": False},
        "history": {"persistence": "none"},
        "tui": {
            "status_line": ["model-name"],
            **dict.fromkeys(("animations", "auto_recap", "show_tooltips"), False),
        },
    }


def _hooks(session: Session, link: Link) -> Record:
    asking = hook.tools_behind(session, requests.QUESTION_TOOLS, requests.GUARDED_TOOLS)
    return {
        "hooks": {"PreToolUse": hook.before(asking, timeout=hook.seconds(link), onFailure="block")}
    }


def _server(link: Link) -> Record:
    return {
        "url": f"{link.url}/mcp",
        "bearer_token_env_var": hook.TOKEN,
        "default_tools_approval_mode": "approve",
        "required": True,  # or a first prompt could do without
        "tool_timeout_sec": hook.seconds(link),
    }


def _readable(session: Session) -> dict[str, str]:
    """All that the image viewer and the patch tool can see, from Codex's own sandbox."""
    places = [str(session.workdir), str(session.inbox)] if session.tools is Tools.ASK else []
    # Codex will not start with a path that looks like a pattern.
    return dict.fromkeys([":minimal", *(p for p in places if not set(p) & set("[]*?"))], "read")
