"""Node: npm, pnpm or Yarn, and the scripts of package.json."""

import re

from protocols.work.reports import Stack
from protocols.work.stacks.tree import Tree, table_at

_MANIFESTS = (
    r"(?!(.*/)?node_modules/)(.*/)?package\.json|package-lock\.json|npm-shrinkwrap\.json"
    r"|pnpm-(lock|workspace)\.yaml|yarn\.lock|\.npmrc|\.yarnrc(\.yml)?"
    r"|\.yarn/(releases|plugins|patches)/.*|patches/.*\.patch"
)
_KINDS = ("dependencies", "devDependencies", "optionalDependencies")
_LOCAL = re.compile(r"(?:file:|link:|portal:|(?=\./))(.*)")
_PLACEHOLDER = "no test specified"


def detect(tree: Tree) -> Stack | None:
    if "package.json" not in tree:
        return None
    package = tree.table("package.json")
    manager, install, setup = _manager(tree, str(package.get("packageManager")))
    sources = [str(source) for kind in _KINDS for source in table_at(package, kind).values()]
    local = tree.present(found[1] for found in map(_LOCAL.match, sources) if found)
    needs_any = sources or "workspaces" in package or "pnpm-workspace.yaml" in tree
    scripts = {
        name: script
        for name, script in table_at(package, "scripts").items()
        if isinstance(script, str) and script.strip() and _PLACEHOLDER not in script
    }
    meanings = {}

    def command(*names: str) -> str | None:
        if not (name := next((name for name in names if name in scripts), None)):
            return None
        line = f"{manager} run {name}"
        if re.match(r"vite( (dev|serve|preview))?$", scripts[name]):  # it ignores $PORT
            line += f'{" --" * (manager == "npm")} --host 127.0.0.1 --port "$PORT"'
        steps = (f"pre{name}", name, f"post{name}")
        meanings[line] = " && ".join(scripts[step] for step in steps if step in scripts)
        return line

    return Stack(
        names=["Node", manager],
        install=install if needs_any else None,
        locks=[*tree.matching(_MANIFESTS), *local] if needs_any else (),
        setup=setup if needs_any else None,
        build=command("build"),
        test=command("test"),
        run=command("start", "dev", "serve") or ("node server.js" if "server.js" in tree else None),
        bench=command("bench", "benchmark"),
        scripts=meanings,
    )


def _manager(tree: Tree, named: str) -> tuple[str, str, str]:
    """Its name, how it installs without running scripts, and how it runs them afterwards."""
    if "pnpm-lock.yaml" in tree or named.startswith("pnpm@"):
        frozen = "--frozen-lockfile" if "pnpm-lock.yaml" in tree else "--no-frozen-lockfile"
        return "pnpm", f"pnpm install {frozen} --ignore-scripts --ignore-pnpmfile", "pnpm rebuild"
    if ".yarnrc.yml" in tree or re.match(r"yarn@(?!1\.)", named):
        return "yarn", "yarn install --immutable --mode=skip-build", "yarn rebuild"
    if "yarn.lock" in tree or named.startswith("yarn@"):
        return "yarn", "yarn install --frozen-lockfile --ignore-scripts", "npm rebuild"
    verb = "ci" if tree.first("package-lock.json", "npm-shrinkwrap.json") else "install"
    return "npm", f"npm {verb} --ignore-scripts", "npm rebuild"
