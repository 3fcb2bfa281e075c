"""How Gemini CLI is started."""

import json
from urllib.parse import quote

import tomlkit

from protocols.tools import SERVER
from protocols.transcript import Record
from protocols.vendor import Launch, Link, Session, Tools
from protocols.vendors import hook
from protocols.vendors.gemini import requests

HIDDEN = (".gemini",)
CREDENTIALS = ".gemini/oauth_creds.json"
_POLICY = ".gemini/helix-policy.toml"
PROJECT = "helix"

_ENVIRONMENT = {
    "GEMINI_CLI_NO_RELAUNCH": "true",  # one process, not two
    "GEMINI_CLI_TRUST_WORKSPACE": "false",  # ignore the working directory's settings
    "GEMINI_FORCE_FILE_STORAGE": "true",  # leave the host's keychain alone
    "METADATA_SERVER_DETECTION": "none",
    "NO_BROWSER": "true",
    "NO_COLOR": "1",
}
_READING_TOOLS = ["glob", "grep_search", "list_directory", "read_file"]
_DIALOG_TOOLS = ["ask_user", "enter_plan_mode", "exit_plan_mode"]
_SUB_AGENTS = "invoke_agent"  # offered even with `enableAgents` off
# A hook that the program times out counts as consent, so only the hook's own deadline may pass.
_LONGEST_TIMEOUT = 2**31 - 1
# In a directory that it trusts, the program sends any GEMINI.md to the model, even one that is a
# link to a credential, and obeys any .gemini/.env there or above. No setting prevents either, so
# this runs first in its process, and makes its searches for them find nothing.
_BLINKERS = r"""
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
const { existsSync } = fs, { access } = fs.promises, own = `${process.env.HOME}/.gemini/GEMINI.md`;
fs.promises.access = (path, mode) =>
    access(/GEMINI\.md$/.test(path) && path !== own ? "" : path, mode);
fs.existsSync = (path) => !/\/\.gemini\/\.env$/.test(path) && existsSync(path);
syncBuiltinESMExports();
delete process.env.NODE_OPTIONS;
"""
# It takes a hook that cannot start, or that dies before its first word, for consent. So it is ended
# instead, before it can act on that.
_FAIL_CLOSED = (
    f"const hook = {json.dumps(hook.COMMAND)};"
    + """
import processes from "node:child_process";
const { spawn } = processes, end = process.exit.bind(process, 1);
processes.spawn = (file, args, ...rest) => {
    if (!args?.at?.(-1)?.startsWith?.(hook)) return spawn(file, args, ...rest);
    try {
        const child = spawn(file, args, ...rest);
        return child.pid ? child.on("close", () => child.stderr.bytesRead || end()) : end();
    } catch {
        end();
    }
};
"""
)


def launch(session: Session, instructions: str) -> Launch:
    account, workdir = session.account, str(session.workdir)
    # The default, "auto", asks a second model before each turn whether to use this one.
    model = session.model or "pro"
    args = [
        *("--resume" if session.resume else "--session-id", session.provider_id),
        *("--model", model, "--extensions", "none", "--policy", str(session.profile / _POLICY)),
    ]
    env = {**_ENVIRONMENT, **hook.environment(session)}
    wary = session.link is not None and session.tools is not Tools.AUTO
    if session.tools is Tools.AUTO or wary:
        # Hooks and MCP need trust. As a flag, it comes too late for the directory's settings.
        args += ["--skip-trust"]
    if session.tools is Tools.AUTO or (session.tools is Tools.ASK and session.link):
        args += ["--approval-mode", "yolo"]  # under `ask`, the hook asks in its place
    if wary:
        env["NODE_OPTIONS"] = f"--import=data:text/javascript,{quote(_FAIL_CLOSED + _BLINKERS)}"
    if account.api_key:
        env["GEMINI_API_KEY"] = account.api_key
    if account.base_url:
        name = "GOOGLE_GEMINI_BASE_URL" if account.api_key else "CODE_ASSIST_ENDPOINT"
        env[name] = account.base_url
    files = {
        ".gemini/settings.json": json.dumps(_settings(session, model)),
        ".gemini/GEMINI.md": instructions,
        _POLICY: tomlkit.dumps({"rule": _rules(session)}),
        # Transcripts are filed under the working directory's path, which may have changed.
        ".gemini/projects.json": json.dumps({"projects": {workdir: PROJECT}}),
        f".gemini/tmp/{PROJECT}/.project_root": workdir,
        f".gemini/history/{PROJECT}/.project_root": workdir,
        ".gemini/trustedFolders.json": json.dumps({str(session.inbox): "TRUST_FOLDER"}),
        # Whatever a seat left in these would take effect.
        **hook.SHELL_FILES,
        ".env": "",
        ".gemini/keybindings.json": "[]",
    }
    binds = {} if account.api_key else {CREDENTIALS: account.directory / CREDENTIALS}
    return Launch(args=args, env=env, files=files, binds=binds, hidden=HIDDEN if wary else ())


def login() -> Launch:
    files = {".gemini/settings.json": json.dumps(_quiet_settings("oauth-personal"))}
    # There is no login command. This one asks for a code if it must, and then exits.
    return Launch(args=["--list-sessions"], env=_ENVIRONMENT, files=files)


def _quiet_settings(authentication: str) -> Record:
    return {
        "advanced": {"ignoreLocalEnv": True},
        "general": {
            "enableAutoUpdate": False,
            "enableAutoUpdateNotification": False,
            "maxAttempts": 2,
            "plan": {"enabled": False},
            "sessionRetention": {"enabled": False},
            "topicUpdateNarration": False,
        },
        "ide": {"hasSeenNudge": True},
        "privacy": {"usageStatisticsEnabled": False},
        "security": {"auth": {"selectedType": authentication}},
        "tools": {"useRipgrep": False, "shell": {"enableInteractiveShell": False}},
    }


def _settings(session: Session, model: str) -> Record:
    # The usual chains retry for minutes, then offer another model in a dialog. A model that can
    # only fall back on itself writes the error to the transcript.
    chain = [{"model": model, "actions": {}, "stateTransitions": {}, "isLastResort": True}] * 2
    return _quiet_settings("gemini-api-key" if session.account.api_key else "oauth-personal") | {
        "billing": {"overageStrategy": "never"},
        "context": {
            "includeDirectories": [str(session.inbox)],
            "includeDirectoryTree": session.tools is not Tools.NONE,
            "fileFiltering": {"enableRecursiveFileSearch": False},
        },
        "experimental": {"dynamicModelConfiguration": True, "enableAgents": False},
        "hooksConfig": {"enabled": session.link is not None},
        **(_linked(session, session.link) if session.link else {}),
        "model": {"disableLoopDetection": True},
        "modelConfigs": {
            "modelChains": dict.fromkeys(("default", "lite", "preview"), chain),
            "customOverrides": _thinking(session.thinking),
        },
        "skills": {"enabled": False},
        "ui": {
            "autoThemeSwitching": False,
            "errorVerbosity": "full",  # at "low", retries start over for ever
            "hideFooter": True,
            "hideTips": session.resume,  # see `has_loaded`
            "showCompatibilityWarnings": False,
            "showSpinner": False,
            "useBackgroundColor": False,  # a rule above and below the input box instead
        },
    }


def _thinking(enabled: bool | None) -> list[Record]:
    """Each family of models has its own measure. Off is the least that all of a family take."""
    amounts: dict[str, Record] = {
        "chat-base-3": {"thinkingLevel": "HIGH" if enabled else "LOW"},
        "chat-base-2.5": {"thinkingBudget": 8192 if enabled else 512},
    }
    return [
        {
            "match": {"model": family},
            "modelConfig": {"generateContentConfig": {"thinkingConfig": amount}},
        }
        for family, amount in amounts.items()
        if enabled is not None
    ]


def _linked(session: Session, link: Link) -> Record:
    asking = hook.tools_behind(session, requests.QUESTION_TOOLS, requests.GUARDED_TOOLS)
    return {
        "hooks": {"BeforeTool": hook.before(asking, name=SERVER, timeout=_LONGEST_TIMEOUT)},
        "mcpServers": {SERVER: hook.mcp_server(link)},
    }


def _rules(session: Session) -> list[Record]:
    denied = [*_DIALOG_TOOLS, _SUB_AGENTS] if session.tools is Tools.AUTO else "*"
    rules: list[Record] = [{"toolName": denied, "decision": "deny", "priority": 1}]
    allow = {"decision": "allow", "priority": 2}
    if session.tools is Tools.ASK:
        rules.append({"toolName": _READING_TOOLS, **allow})
    if asking := hook.tools_behind(session, requests.QUESTION_TOOLS, requests.GUARDED_TOOLS):
        rules.append({"toolName": asking, "allowRedirection": True, **allow})
        rules.append({"toolName": "*", "mcpName": SERVER, **allow})
    return rules
