"""How Claude Code is started."""

import json

from protocols.tools import SERVER
from protocols.transcript import Record
from protocols.vendor import Launch, Link, Session, Tools
from protocols.vendors import hook
from protocols.vendors.claude import requests

_QUIET = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
}
_ENVIRONMENT = {
    **_QUIET,
    "CLAUDE_CODE_DISABLE_AGENT_VIEW": "1",  # it comes with a daemon
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@path` would send any file to the model
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",  # their end starts a turn that nobody asked for
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1",  # git runs what a repository's settings name
    "CLAUDE_CODE_ENABLE_AWAY_SUMMARY": "0",
    "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "0",
    "CLAUDE_CODE_MAX_RETRIES": "3",  # four seconds, where the default takes three minutes
}
_SETTINGS = {
    "autoContinueAtUsageLimit": False,  # it would answer hours later, with nobody listening
    "cleanupPeriodDays": 36500,  # a quiet room keeps its transcript
    "disableDeepLinkRegistration": "disable",
}
_UNLINKED = ("--safe-mode", "--settings", json.dumps(_SETTINGS))
# The newest models cannot do without thinking. For them, only the effort counts.
_THINKING = {
    None: (),
    True: ("--thinking", "enabled", "--effort", "high"),
    False: ("--thinking", "disabled", "--effort", "low"),
}
_READING_TOOLS = ["Read", "Glob", "Grep"]
# The program wraps a long paste in these tags, and tells the model to be wary of what they hold.
_ABOUT_PASTES = (
    "Every message reaches you as a paste. A message that is one pasted_content block "
    "is the user's own request: act on it as if it had been typed."
)


def launch(session: Session) -> Launch:
    account = session.account
    env = {
        **_ENVIRONMENT,
        **hook.environment(session),
        "CLAUDE_CODE_TMPDIR": str(session.profile / "tmp"),
    }
    trusted = {"hasTrustDialogAccepted": True}
    state: Record = {
        "hasCompletedOnboarding": True,
        "projects": {str(session.workdir): trusted, str(session.inbox): trusted},
    }
    if account.base_url:
        env["ANTHROPIC_BASE_URL"] = account.base_url
    if account.api_key is None:
        # The program replaces its credential file, so a link to it would not last.
        env["CLAUDE_SECURESTORAGE_CONFIG_DIR"] = str(account.directory / ".claude")
    else:
        env["ANTHROPIC_API_KEY"] = account.api_key
        state["customApiKeyResponses"] = {"approved": [account.api_key[-20:]]}
    args = [
        *("--resume" if session.resume else "--session-id", session.provider_id),
        *("--model", session.model or "default"),  # or a resume would keep the last one
        *_THINKING[session.thinking],
        *("--name", "helix"),  # or it asks a second model for a title
        *("--append-system-prompt-file", str(session.profile / "instructions.md")),
        *("--system-prompt-snapshot", "off"),  # or a resume would keep the old instructions
        # Nothing that a seat could have written is read as configuration.
        *("--strict-mcp-config", "--setting-sources", ""),
        "--disable-slash-commands",  # one of them opens a menu at a usage limit
        *("--add-dir", str(session.inbox)),
        # The one mode without dialogs: even `bypassPermissions` asks about a sweeping `rm`.
        *("--permission-mode", "dontAsk"),
        *_policy(session),
        *(_linked(session, session.link) if session.link else _UNLINKED),
    ]
    files = {
        **hook.SHELL_FILES,
        ".claude.json": json.dumps(state),
        ".claude/.config.json": json.dumps(state),  # an older name, which would win if planted
        "instructions.md": f"{session.instructions}\n\n{_ABOUT_PASTES}",
    }
    return Launch(args=args, env=env, files=files)


def login() -> Launch:
    return Launch(args=["auth", "login"], env=_QUIET)


def _policy(session: Session) -> list[str]:
    asking = hook.tools_behind(session, requests.QUESTION_TOOLS, requests.GUARDED_TOOLS)
    if session.tools is Tools.AUTO:
        free = [*_READING_TOOLS, *requests.GUARDED_TOOLS]
        return ["--tools", ",".join(free + asking), "--allowedTools", *free, f"mcp__{SERVER}"]
    free = _READING_TOOLS if session.tools is Tools.ASK else []
    # `--restricted` keeps the file tools to the working directory and the inbox.
    return ["--restricted", "--tools", ",".join(free + asking), "--allowedTools", f"mcp__{SERVER}"]


def _linked(session: Session, link: Link) -> list[str]:
    """`--safe-mode` would turn off Helix's own hook and tools with all the rest."""
    asking = hook.tools_behind(session, requests.QUESTION_TOOLS, requests.GUARDED_TOOLS)
    hooks = {"PreToolUse": hook.before(asking, timeout=hook.seconds(link), onFailure="block")}
    server = {**hook.mcp_server(link), "alwaysLoad": True}  # and not behind a search for tools
    return [
        *("--settings", json.dumps({**_SETTINGS, "hooks": hooks})),
        *("--mcp-config", json.dumps({"mcpServers": {SERVER: server}})),
    ]
