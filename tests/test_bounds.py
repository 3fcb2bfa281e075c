"""What is held in memory does not grow with what comes in."""

import tracemalloc
from contextlib import closing

from helix_actors.chat.mattermost import wire
from helix_actors.chat.mattermost.history import MARGIN_MS, read_history
from helix_actors.chat.spool import Spool
from helix_actors.local.diary import Diary
from helix_actors.local.enclosures import enclose
from helix_actors.terminal import transcript
from helix_actors.terminal.tail import CHUNK, Tail
from protocols.chat import Author, AuthorKind, Post
from protocols.local.provider import COMPACTED
from protocols.transcript import Compacted, UsedTool
from protocols.vendors import LOCAL, PROVIDERS

ALICE = Author("a", "alice", AuthorKind.HUMAN)


def post(number, text, **more):
    return Post(id=str(number), channel_id="c", author=ALICE, text=text, created_at=number, **more)


def test_a_long_history_waits_on_disk_and_comes_back_in_order():
    spool = Spool()
    tracemalloc.start()
    for start in reversed(range(0, 2000, 100)):
        spool.add_older([post(n, f"{n} {'x' * 10_000}") for n in range(start, start + 100)])
    order = [each.created_at for page in spool.pages() for each in page]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert order == list(range(2000))
    assert peak < 5_000_000  # of 20 MB


def test_the_landmarks_are_what_bears_on_earlier_posts():
    spool = Spool()
    spool.add_older([post(4, "plain"), post(5, "an answer", key="2:ada:reply:1"), post(6, "last")])
    spool.add_older([post(1, "", joined="ada"), post(2, "@ada hello"), post(3, "@ada stop")])
    assert [each.id for each in spool.landmarks] == ["1", "3", "5", "6"]


async def test_pages_and_deletions_merge_into_one_order():
    posts = [wire.Post.model_construct(id=str(n), create_at=n // 3 + 1) for n in range(900)]
    deleted = {"1", "450", "700", "899"}

    async def fetch(since=None, page=0, per_page=None, before=None):
        listed = [p for p in posts if p.id in deleted or p.id == "600"]
        if not since:
            below = posts[int(before)].create_at if before else 1000
            live = [p for p in reversed(posts) if p.id not in deleted and p.create_at < below]
            listed = live[page * per_page :][:per_page]
        return type("Page", (), {"listed": listed})

    found = []

    async def take(page):
        found[:0] = page

    assert not await read_history(fetch, MARGIN_MS + 1, take)
    assert sorted(int(each.id) for each in found) == list(range(900))
    assert [each.create_at for each in found] == [each.create_at for each in posts]


async def test_a_line_without_end_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setattr(transcript, "_LONGEST_LINE", CHUNK)
    with (tmp_path / "t.jsonl").open("wb") as file:
        file.seek(100 * CHUNK)
        file.write(b'\n{"compacted": true}\n')
    with Tail(tmp_path, "t.jsonl") as tail:
        tracemalloc.start()
        entries = await transcript.Transcript(PROVIDERS[LOCAL], tail, 0).read()
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert entries == [Compacted()]
    assert peak < 10 * CHUNK


def test_a_diary_is_read_back_to_its_last_compaction_or_as_far_as_is_asked(tmp_path):
    steps = [f"{n} {'x' * 1000}" for n in range(300)]
    with closing(Diary(tmp_path, "id")) as diary:
        for record in [{"tool": "forgotten"}, COMPACTED, *({"tool": step} for step in steps)]:
            diary.add(record)
        assert diary.last(10**9) == [UsedTool(step) for step in steps]
        assert diary.last(2500) == [UsedTool(step) for step in steps[-2:]]


def test_images_past_the_total_are_named_but_not_sent(tmp_path):
    files = [tmp_path / f"{n}.png" for n in range(3)]
    for path in files:
        with path.open("wb") as file:
            file.truncate(8 * 2**20)
    text, images = enclose(files, 1000)
    assert len(images) == 2
    assert "2.png" in text
