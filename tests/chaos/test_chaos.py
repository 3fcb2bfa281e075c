import hashlib
import json
import os
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from tests.chaos.checker import KINDS, SET_ASIDE, Attempt, Evidence, Post, check
from tests.chaos.council_checker import Agreement
from tests.chaos.transcripts import Transcripts
from tests.support.helix import PROJECT, VENDORS

ONE, TWO = "tag00000001", "tag00000002"


def python(tmp_path, *args, without=""):
    env = os.environ | {"TMPDIR": str(tmp_path), "HELIX_TEST_WITHOUT": without}
    argv = [sys.executable, *args]
    with subprocess.Popen(argv, cwd=PROJECT, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            output = process.communicate()[0]
        finally:
            process.terminate()  # not a kill, which would leave its daemon running
    print(output)
    return subprocess.CompletedProcess(argv, process.returncode, output)


def chaos(tmp_path, *args, without=""):
    done = python(tmp_path, "-m", "tests.chaos", *args, without=without)
    rows = re.findall(r"^ +(\d+) (.+)$", done.stdout, re.M)
    return done.returncode, {name: int(count) for count, name in rows}


def test_a_short_run_with_every_kind_of_fault_is_clean(tmp_path):
    status, counts = chaos(tmp_path, "--faults=13", "--mentions=50")
    assert [counts[kind] for kind in KINDS] == [0] * len(KINDS)
    assert status == 0
    assert counts["faults"] == 13
    assert counts["mentions"] >= 50
    assert any(name.startswith(("council has", "council reached")) for name in counts)
    for vendor in VENDORS:  # or the checker would be blind to that vendor
        assert counts[f"ends read from {vendor}"] > 0


@pytest.mark.parametrize(("safeguard", "kind"), [("reconciler", "lost"), ("look-up", "duplicated")])
@pytest.mark.sweep(2)
def test_the_checker_fails_a_daemon_without(tmp_path, safeguard, kind):
    status, counts = chaos(tmp_path, f"--proof={safeguard}", without=safeguard)
    assert status == 1
    assert [found for found in KINDS if counts[found]] == [kind]


def test_a_process_that_outlives_its_parent_is_found_and_ended(tmp_path):
    trial = """
import subprocess, types
from tests.chaos import service
service.GRACE_SECONDS = 0
watch = service.Service(types.SimpleNamespace(process=None), {})
subprocess.run(["sh", "-c", "sleep 100 &"])
watch.close()
print(len({what.split(":")[0] for what, _ in watch.orphans}))
"""
    assert python(tmp_path, "-c", trial).stdout == "1\n"


def test_the_checker_imports_nothing_of_helix(tmp_path):
    trial = "import sys, tests.chaos.transcripts; print(*sys.modules)"
    loaded = set(python(tmp_path, "-c", trial).stdout.split())
    assert "tests.chaos.checker" in loaded
    assert not loaded & {"helix_actors", "protocols", "supervisors"}


ASKS = [
    Post("p1", "town", "", "alice", f"@claude {ONE}", 1),
    Post("p2", "town", "p1", "bob", f"@claude {TWO}", 2),
]
FIRST = Post("a1", "town", "", "claude", f"answer to {ONE} from claude", 3)
SECOND = Post("a2", "town", "p1", "claude", f"answer to {TWO} from claude", 4)
NOTICE = Post("n", "town", "p1", "claude", f"{SET_ASIDE}, the last because it died.", 3)


def judge(*posts, **rest):
    return check(Evidence(VENDORS, [*ASKS, *posts], **rest))


def wrongs(*posts, **rest):
    return [found.kind for found in judge(*posts, **rest).findings]


@pytest.mark.parametrize(
    ("posts", "expected"),
    [
        ([FIRST, SECOND], []),
        ([SECOND], ["lost"]),
        ([FIRST, SECOND, replace(SECOND, id="a3")], ["duplicated"]),
        (
            [FIRST, replace(SECOND, text=f"{FIRST.text}\n{SECOND.text}")],
            ["misplaced", "duplicated"],
        ),
        ([replace(FIRST, channel="other"), SECOND], ["misplaced"]),
        ([FIRST, replace(SECOND, thread="")], ["misplaced"]),
        ([FIRST, replace(SECOND, author="codex")], ["misplaced"]),
        ([SECOND, FIRST], ["out of order"]),
        ([NOTICE, SECOND], []),
        ([NOTICE], ["lost"]),
        ([NOTICE, FIRST, SECOND], ["duplicated"]),
        ([replace(NOTICE, text="I am still on this"), SECOND], ["lost"]),
    ],
)
def test_what_the_chat_shows(posts, expected):
    assert wrongs(*posts) == expected


def test_a_direct_message_and_each_of_several_mentions_is_owed_an_answer():
    posts = [
        Post("p3", "direct", "", "alice", "tag00000003", 5),
        Post("p4", "town", "", "alice", "@codex @gemini tag00000004", 6),
    ]
    assert wrongs(FIRST, SECOND, *posts, direct={"direct": "codex"}) == ["lost"] * 3


def test_a_deleted_copy_and_an_orphan_count():
    assert wrongs(FIRST, SECOND, withdrawn=[("claude", "a3", 5)]) == ["duplicated"]
    assert wrongs(FIRST, SECOND, orphans=[("7: claude", 5)]) == ["orphan processes"]


def test_a_progress_post_is_no_answer_and_may_not_come_twice():
    progress = Post("w", "town", "p1", "claude", "Done.", 2, "p1:claude:progress-0:1")
    assert wrongs(FIRST, SECOND, progress) == []
    assert wrongs(FIRST, SECOND, progress, replace(progress, id="w2")) == ["duplicated"]


HASH = hashlib.sha256(b"Yes.").hexdigest()[:12]
THREAD = {
    "status": ("claude", "#### Council 1: agreed"),
    "draft": ("claude", "**I propose version 1 (`0123456789ab`)**"),
    "revision": ("codex", f"**I propose version 2 (`{HASH}`)**"),
    "comment": ("bob", "Mind the backups."),
    "set aside": ("codex", f"{SET_ASIDE}, the last because it died."),
    "closing": (
        "claude",
        f"#### Council 1 has agreed\n\nAll agree with version 2 (`{HASH}`).\n\nYes.",
    ),
    "document": ("claude", "`council-1.md` version 1"),
}
CLAUDES, CODEXS = (Agreement(1, seat, 2, HASH, True, 15) for seat in ("claude", "codex"))


def council_wrongs(agreement=CODEXS, **changes):
    posts = [Post("c", "town", "", "alice", "@claude council @claude @codex Decide case 1.", 5)]
    for name, said in (THREAD | changes).items():
        posts += [Post(name, "town", "c", *said, 6 if name == "comment" else 20)] if said else []
    return wrongs(FIRST, SECOND, *posts, agreements=[CLAUDES, agreement])


def test_a_council_must_end_and_say_nothing_twice():
    assert council_wrongs() == []
    assert council_wrongs(closing=None, document=None) == ["councils unended"]
    assert council_wrongs(document=None) == ["lost"]
    for name in ("status", "revision", "closing", "document"):
        assert council_wrongs(again=THREAD[name]) == ["duplicated"]


@pytest.mark.parametrize(
    "change",
    [
        {"seat": "gemini"},
        {"case": 2},
        {"version": 1},
        {"hash": "0123456789ab"},
        {"at": 21},
        {"had_the_comment": False},
    ],
    ids=str,
)
def test_a_close_needs_each_seats_own_informed_agreement(change):
    assert council_wrongs(replace(CODEXS, **change)) == ["false agreements"]


def test_a_close_must_be_on_the_last_version():
    assert council_wrongs(later=("codex", "**I propose version 3")) == ["false agreements"]


def test_a_continuation_is_wrong_only_after_the_end_was_on_disk():
    note = "You were interrupted while working on this message, and so on."
    attempts = [Attempt("claude", ONE, "", 1), Attempt("claude", ONE, note, 3)]
    verdict = judge(FIRST, SECOND, attempts=attempts, ends={(ONE, "claude"): 4})
    assert (verdict.findings, verdict.apart["continuations"]) == ([], 1)
    assert wrongs(FIRST, SECOND, attempts=attempts, ends={(ONE, "claude"): 2}) == ["asked again"]


def test_an_end_counts_from_the_fault_at_which_its_line_was_whole(tmp_path):
    path = tmp_path / "1/profile-0/.gemini/tmp/project/chats/session-1.jsonl"
    path.parent.mkdir(parents=True)
    quoted, end = (
        json.dumps({"type": kind, "content": f"answer to {tag} from gemini"}) + "\n"
        for kind, tag in [("user", ONE), ("gemini", TWO)]
    )
    transcripts = Transcripts(tmp_path)
    path.write_text(quoted + end[:-3])
    transcripts.record()
    assert transcripts.ends == {}
    path.write_text(quoted + end)
    transcripts.record()
    path.unlink()
    transcripts.record()
    assert list(transcripts.ends) == [(TWO, "gemini")]
