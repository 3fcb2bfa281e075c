"""Go, Rust, a Makefile, and a site of plain files."""

import re

from protocols.work.reports import Stack
from protocols.work.stacks.tree import Tree

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")

_RULE = re.compile(r"(?m)^(\w[\w .-]*):(?!:?=)(.*(?:\n\t.*)*)")
# Cargo will not read a manifest whose targets are missing.
_CARGO_READS = (
    r"(.*/)?(Cargo\.(toml|lock)|src/(main|lib)\.rs|(src/bin|benches|examples|tests)/[^/]*\.rs)"
)


def go(tree: Tree) -> Stack | None:
    if "go.mod" not in tree:
        return None
    return Stack(
        names=["Go"],
        install=None if "vendor/modules.txt" in tree else "go mod download",
        locks=tree.matching(r"(.*/)?go\.(mod|sum|work|work\.sum)"),
        build="go build ./...",
        test="go test ./..." if tree.matching(r".*_test\.go") else None,
        run="go run ." if "main.go" in tree else None,
    )


def rust(tree: Tree) -> Stack | None:
    if "Cargo.toml" not in tree:
        return None
    return Stack(
        names=["Rust"],
        install="cargo fetch --locked" if "Cargo.lock" in tree else "cargo fetch",
        locks=tree.matching(_CARGO_READS),
        build="cargo build --offline",
        test="cargo test --offline",
        run="cargo run --offline" if "src/main.rs" in tree else None,
    )


def make(tree: Tree) -> Stack | None:
    if not (makefile := tree.first(*MAKEFILES)):
        return None
    rules = _RULE.findall(tree.text(makefile))
    recipes = {f"make {target}": recipe for targets, recipe in rules for target in targets.split()}

    def command(*targets: str) -> str | None:
        return next((f"make {each}" for each in targets if f"make {each}" in recipes), None)

    build, test, bench = command("build", "all"), command("test", "check"), command("bench")
    return Stack(
        names=["Make"],
        build=build,
        test=test,
        run=command("run", "serve"),
        bench=bench,
        scripts={
            line: recipes[line].strip().replace("\n\t", "; ")
            for line in (build, test, bench)
            if line
        },
    )


def site(tree: Tree) -> Stack | None:
    if not (page := tree.first("index.html", "public/index.html", "docs/index.html")):
        return None
    folder = page.rpartition("/")[0] or "."
    run = f'python3 -m http.server --bind 127.0.0.1 --directory {folder} "$PORT"'
    return Stack(names=["static site"], run=run)
