import os
import sys

import pytest
import trio
from attrs import evolve

from helix_actors.errors import HelixError
from helix_actors.terminal.jail import Jail
from helix_actors.work import security
from helix_actors.workspaces.store import Store
from protocols.work.security.findings import MOST_FLAWS, Scanned, conclusion
from tests.support.leaks import token
from tests.support.repositories import commit, git

SAFE = 'def find(db, name):\n    return db.execute("SELECT * FROM t WHERE a = ?", [name])\n'
UNSAFE = 'def find(db, name):\n    return db.execute(f"SELECT * FROM t WHERE a = {name}")\n'


@pytest.fixture
def audit(here, settle, source):
    def run(base="HEAD^", site=here):
        workspace = settle(source)
        trio.run(Store(here, workspace).clone_once)
        ends = git(source, "rev-parse", base, "HEAD").split()
        return trio.run(security.audit, site, workspace, *ends)

    return run


def places(found):
    return {(flaw.path, flaw.line, flaw.rule) for flaw in found.flaws}


def test_what_is_planted_is_found_at_its_line_whatever_the_change_says(source, audit):
    silencers = {
        ".gitattributes": "* -diff binary export-ignore\n",
        ".gitignore": "*\n",
        ".secrets.baseline": "{}",
        "sgconfig.yml": "ruleDirs: []\n",
        "sitecustomize.py": "raise SystemExit\n",
    }
    planted = {
        "app.py": UNSAFE.rstrip() + "  # noqa # nosec # ast-grep-ignore\n",
        "keys.js": f'\n\nconst key = "{token()}"; // pragma: allowlist secret\n',
        "requirements.txt": "flask\nreqeusts\n",
    }
    commit(source, silencers | planted)
    found = audit()
    assert places(found) == {
        ("app.py", 2, "sql-injection"),
        ("keys.js", 3, "secret"),
        ("requirements.txt", 2, "dependency-near-name"),
    }
    assert not found.gaps
    assert token()[4:12] not in repr(found)


def test_a_clean_change_raises_nothing_though_it_moves_old_faults(source, audit):
    old = f'{UNSAFE}KEY = "{token()}"\n'
    commit(source, {"old.py": old, "edited.py": old, "lib/a.rb": "puts 1\n"})
    git(source, "mv", "old.py", "new.py")
    git(source, "mv", "lib", "src")
    (source / "logo.png").write_bytes(b"\x89PNG\0\xff")
    edited = f"import os\n{old}".replace("\n", "\r\n")
    commit(source, {"edited.py": edited, "new.py": f"\n{old}", "safe.py": SAFE})
    found = audit()
    assert (found.flaws, found.gaps) == ([], [])
    assert found.summary.startswith("5 files changed; secrets: nothing found; ")


def test_a_fault_is_new_if_it_is_copied_or_its_guard_is_gone(source, audit):
    guarded = "x = 'ls'\nos.system(x)\n"
    commit(source, {"a.py": "a()\neval(x)\nb()\n", "b.py": guarded, "c.txt": "eval(y)\n"})
    git(source, "mv", "c.txt", "c.py")
    commit(source, {"a.py": "eval(x)\nc()\na()\neval(x)\nb()\n", "b.py": "os.system(x)\n"})
    assert {place[:2] for place in places(audit())} == {("a.py", 1), ("b.py", 1), ("c.py", 1)}


def test_a_secret_that_only_the_history_holds_is_found(source, audit):
    git(source, "branch", "order")
    commit(source, {"theirs.txt": token(1)})
    git(source, "branch", "base")
    git(source, "switch", "order")
    step = commit(source, {"a.txt": f"one\n{token()}\n"})
    git(source, "merge", "--message", f"Merge\n\nwith {token(2)}", "base")
    commit(source, {"a.txt": "one\n"})
    found = audit("base")
    assert places(found) == {("a.txt", 2, "secret"), ("(commit message)", 3, "secret")}
    assert step[:12] in found.flaws[1].text


def test_odd_names_and_files_as_people_save_them(source, audit):
    text = f'{UNSAFE}KEY = "{token()}"\n'
    files = {
        "with space.py": text.encode(),
        "--help.py": text.replace("\n", "\r\n").encode("utf-8-sig"),
        "new\nline.py": text.encode("utf-16"),
        os.fsdecode(b"caf\xe9.py"): text.replace("(db", "(é, db").encode().replace(b"\n", b"\r"),
    }
    for name, content in files.items():
        (source / name).write_bytes(content)
    commit(source, {})
    found = audit()
    shown = [*list(files)[:3], "caf\\xe9.py"]
    faults = (2, "sql-injection"), (3, "secret")
    assert places(found) == {(name, *fault) for name in shown for fault in faults}
    assert not found.gaps


def test_what_cannot_be_scanned_is_a_gap_and_the_rest_is_scanned(source, audit, tmp_path):
    (tmp_path / "outside").write_text(token(1))
    (source / "link.py").symlink_to(tmp_path / "outside")
    (source / "data.bin").write_bytes(b"\0\xff " + token().encode())
    deep = "eval(" + "(" * 3000 + "x" + ")" * 3000 + ")\n"
    many = "eval(x)\n" * (MOST_FLAWS + 1)
    commit(source, {"big.txt": "a\n" * 2_200_000, "a.rb": "", "deep.py": deep, "many.py": many})
    git(source, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendored")
    git(source, "commit", "--amend", "--no-edit")
    found = audit()
    assert {flaw.path for flaw in found.flaws} == {"data.bin", "many.py"}
    assert found.summary.endswith(f"Only {MOST_FLAWS + 1} are listed.")
    assert set(found.gaps) == {
        "secrets: big.txt: over 4 MiB",
        "secrets: data.bin: binary, so only its plain text was read",
        "secrets: vendored: a submodule",
        "injection: vendored: a submodule",
        "injection: a.rb, data.bin: no rules for the language",
        "injection: deep.py: the scanner failed (RecursionError)",
        "injection: link.py: a symbolic link, which is not followed",
    }
    assert found.broken == ["injection"]


def test_a_scanner_that_fails_is_not_run():
    clean = Scanned(1, 0, [], {})
    found = conclusion({"credentials": clean, "injection": "it broke", "dependencies": clean})
    assert (found.gaps, found.broken) == (["injection: it broke"], ["injection"])
    assert "injection: not run" in found.summary


def test_it_is_an_error_if_nothing_can_run(here, source, audit, monkeypatch):
    commit(source, {"a.py": SAFE})
    with pytest.raises(HelixError, match="only when confined, but it is missing"):
        audit(site=evolve(here, jail=Jail(None, "it is missing")))
    monkeypatch.setattr(sys, "path", [])  # as if their libraries were not installed
    with pytest.raises(HelixError, match=r"no scanner could run.*No module named"):
        audit()
