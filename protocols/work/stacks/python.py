"""Python: pip, uv or Poetry, and pytest or unittest."""

import posixpath
import re
import shlex

from protocols.work.reports import Stack
from protocols.work.stacks.tree import Tree, table_at, texts_in

READS = (
    r"pyproject\.toml|setup\.cfg|tox\.ini"
    r"|[\w.-]*(requirements|constraints)[\w.-]*\.txt|requirements/[\w.-]+\.txt"
)
TEST_FILES = r"(.*/)?(test[^/]*|[^/]*_test)\.py"

_REQUIREMENTS = (
    r"requirements([-_.](dev|tests?))?\.txt|(dev|test)[-_]requirements\.txt"
    r"|requirements/(base|dev|tests?)\.txt"
)
_GROUPS = ("dev", "test", "tests", "testing")
_NEW_ENVIRONMENT = "python3 -m venv --without-pip ~/venv"
_PIP = "pip3 --python ~/venv/bin/python install --only-binary :all:"
_UV = "uv sync --frozen --no-install-workspace --no-build"
_POETRY = "POETRY_INSTALLER_ONLY_BINARY=:all: poetry install --no-root --no-directory"


def detect(tree: Tree) -> Stack | None:
    tests, lists = tree.matching(TEST_FILES), tree.matching(_REQUIREMENTS)
    if not (lists or tree.matching(r"pyproject\.toml|(tests?/)?[^/]+\.py")):
        return None
    has_pytest = bool(tests) and _uses_pytest(tree, tests)
    manager, install, locks = _installing(tree, lists, has_pytest)
    # The project itself is not installed: its build backend would run with the network.
    python = "PYTHONPATH=src python3" if tree.matching(r"src/.*\.py") else "python3"
    runner, test = "pytest", f"{python} -m pytest"
    if not has_pytest and "manage.py" in tree:
        runner, test = "Django", f"{python} manage.py test"
    elif not has_pytest:
        runner, test = "unittest", f"{python} -m unittest discover{_start_of(tree, tests)}"
    return Stack(
        names=["Python", *[manager] * bool(install), *[runner] * bool(tests)],
        install=install,
        locks=locks,
        test=test if tests else None,
        run=_running(tree, python),
    )


def _uses_pytest(tree: Tree, tests: list[str]) -> bool:
    """Unless its tests are plainly for unittest: pytest runs both kinds."""
    return bool(
        tree.matching(r"pytest\.ini|(.*/)?conftest\.py")
        or any("pytest" in tree.text(path) for path in tree.contents)
        or any(re.search(r"(?m)^(async )?def test", tree.text(path)) for path in tests)
        or not any(re.search("unittest|TestCase", tree.text(path)) for path in tests)
    )


def _start_of(tree: Tree, tests: list[str]) -> str:
    """Discovery does not enter a folder that is not a package."""
    folder = posixpath.commonpath([posixpath.dirname(path) for path in tests] or [""])
    is_found = not folder or f"{folder.partition('/')[0]}/__init__.py" in tree
    return "" if is_found else f" -s {shlex.quote(f'./{folder}')}"


def _installing(
    tree: Tree, lists: list[str], has_pytest: bool
) -> tuple[str, str | None, list[str]]:
    project = tree.table("pyproject.toml")
    if "uv.lock" in tree:
        sources = table_at(project, "tool", "uv", "sources")
        local = tree.present(str(table_at(each).get("path", "")) for each in sources.values())
        extras = table_at(project, "project", "optional-dependencies")
        line = " ".join([_UV, *(f"--extra {name}" for name in _GROUPS if name in extras)])
        return "uv", line, [*tree.matching(r"uv\.(lock|toml)|(.*/)?pyproject\.toml"), *local]
    if "poetry.lock" in tree or table_at(project, "tool", "poetry"):
        locks = tree.matching(r"poetry\.lock|pyproject\.toml")
        return "Poetry", f"{_NEW_ENVIRONMENT} && {_POETRY}", locks
    wanted = texts_in(table_at(project, "project").get("dependencies"))
    for keys in ("project", "optional-dependencies"), ("dependency-groups",):
        wanted += [
            each for name in _GROUPS for each in texts_in(table_at(project, *keys).get(name))
        ]
    words = [*(word for path in lists for word in ("-r", path)), *wanted]
    if has_pytest and "pytest" not in "".join([*wanted, *map(tree.text, lists)]):
        words.append("pytest")
    if not words:
        return "pip", None, []
    locks = _named_by(tree, lists) or ["pyproject.toml"]
    return "pip", f"{_NEW_ENVIRONMENT} && {_PIP} {shlex.join(words)}", locks


def _named_by(tree: Tree, lists: list[str]) -> list[str]:
    """The lists themselves, and the other lists, wheels and folders that they lead to."""
    mentions = list(lists)
    for path in tree.matching(READS) if lists else ():
        if path.endswith(".txt"):
            lines = re.sub(r"(?m)(^|\s)#.*", "", tree.text(path))
            for word in re.findall(r"[^\s=\[]+", lines.replace("file:", " ")):
                mentions += [word, posixpath.join(posixpath.dirname(path), word)]
    return tree.present(mentions)


def _running(tree: Tree, python: str) -> str | None:
    if "manage.py" in tree:
        return f'{python} manage.py runserver --noreload "127.0.0.1:$PORT"'
    if not (entry := tree.first("app.py", "server.py", "main.py")):
        return None
    module, text = entry.removesuffix(".py"), tree.text(entry)
    if found := re.search(r"(?m)^(\w+) *= *(?:FastAPI|Starlette)\(", text):
        return f'{python} -m uvicorn {module}:{found[1]} --port "$PORT"'
    if "Flask(" in text:
        return f'{python} -m flask --app {module} run --port "$PORT"'
    return f"{python} {entry}"
