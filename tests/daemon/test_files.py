"""Files in and documents out, for every provider in both chats."""

import hashlib
import random
import re
import shlex
from pathlib import Path

import pytest

from tests.support.helix import VENDORS, eventually
from tests.support.model.script import Run, Say, Use
from tests.support.programs import MADE_UP_KEY
from tests.support.talk import new_tag, open_team

PROVIDERS = (*VENDORS, "local")
LARGE = 50 * 10**6
PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
    "0000000c49444154789c63f8cfc0000003010100c9fe92ef0000000049454e44ae426082"
)


@pytest.fixture(scope="module")
def team(tmp_path_factory, chat):
    seats = {provider: {"account": provider, "tools": "auto"} for provider in PROVIDERS}
    with open_team(tmp_path_factory.mktemp("files"), seats, chat=chat) as team:
        yield team


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def attached_in(prompt):
    return re.findall(r'Attached[^"\n]*"(.*?)"', prompt)


@pytest.mark.parametrize("seat", PROVIDERS)
@pytest.mark.sweep(5)
def test_attachments_arrive_byte_for_byte_and_last_one_turn(team, seat):
    room, word = team.room(seat), new_tag()[3:] + "-inside"
    contents = [
        ("report.pdf", b"%PDF-1.4\r\n%\xe2\xe3\xcf\xd3\n" + bytes(range(256)) + b"%%EOF\r"),
        ("dot.png", PNG),
        ("empty", b""),
        ("large.bin", random.Random(1).randbytes(LARGE)),
        ("twin.txt", word.encode()),
        ("twin.txt", b"the other"),
        ("été à Zürich.txt", b"accents"),
        ("../../a b.txt", b"dots"),
        ("$(touch ran).txt", b"shell"),
    ]
    files = [team.alice.upload(room, name, data) for name, data in contents]

    def plan(request):
        command = shlex.join(["sha256sum", *attached_in(request.prompt)])
        return Say("read") if request.tool_results else Run(f"{command} | cut -c1-64")

    question = team.ask(f"@{seat}", plan, channel=room, files=files)
    digests = re.findall(r"\b[0-9a-f]{64}\b", team.results(question))
    assert sorted(digests) == sorted(sha256(data) for _, data in contents)
    paths = [Path(path) for path in attached_in(team.prompt(question))]
    assert {path.parents[1].name for path in paths} == {"inbox"}
    assert "été à Zürich.txt" in [path.name for path in paths]

    prompt = team.prompt(team.ask(f"@{seat}", channel=room))
    assert "inbox" not in prompt
    assert word not in prompt
    assert list(paths[0].parents[1].iterdir()) == []


@pytest.mark.parametrize("seat", PROVIDERS)
@pytest.mark.sweep(5)
def test_a_published_file_comes_back_byte_for_byte(team, seat):
    room, name = team.room(seat), "out put é.bin"
    make = f"head -c {LARGE if seat == 'local' else 10**6} /dev/urandom > '{name}'"
    question = team.ask(
        f"@{seat}",
        Run(f"{make}; sha256sum '{name}'; touch empty; truncate -s 1T sparse"),
        *(Use("publish", {"path": path}) for path in (name, "empty", "sparse")),
        channel=room,
    )
    told = team.results(question)
    digest = re.search(r"\b[0-9a-f]{64}\b", told)[0]
    post, empty = team.answers(question, 2, "file-")
    assert post["root_id"] == team.answer(question)["root_id"] == ""
    assert f"`{name}`, version 1" in post["message"]
    assert sha256(team.alice.download(*post["file_ids"])) == digest
    assert team.alice.download(*empty["file_ids"]) == b""
    too_large = r"larger than the \d+ MiB that the chat server allows"
    assert re.search(too_large, told)
    assert re.search(too_large, team.notice(question, "no-file"))

    def plan(request):
        match request.tool_results:
            case []:
                return Use("read_library", {"document": name})
            case [lent]:
                return Run(f"sha256sum {shlex.quote(re.search(r'/[^ ]*/inbox/.*?bin', lent)[0])}")
        return Say("read")

    told = team.results(team.ask(f"@{seat}", plan, channel=room))
    assert digest in told
    eventually(lambda: not Path(re.search(r"/[^ ]*/inbox/.*?bin", told)[0]).exists())
    copy = team.helix.directory / f"{seat}.bin"
    saved = team.helix.cli("document", "get", name, "--room", room.name, "-o", copy, "--json")
    assert sha256(copy.read_bytes()) == saved["sha256"] == digest
    assert (saved["author"], saved["turn"]) == (seat, team.helix.trace(question)["turns"][0]["id"])


def test_nothing_outside_the_working_directory_is_published(team):
    room = team.room("local")
    outside = team.helix.directory / "outside.txt"
    outside.write_text("private")
    key = MADE_UP_KEY
    setup = (
        f"ln -s {outside} link; ln -s {outside.parent} door; mkfifo pipe; mkdir d; echo ok > d/ok;"
        # The key straddles the edge between two of the parts that are read.
        f"head -c {512 * 1024 - 4} /dev/zero > key; printf %s%s {key[:5]} {key[5:]} >> key;"
        'echo "<$PWD>"'
    )
    work = re.search("<(/.*)>", team.results(team.ask("@local", Run(setup), channel=room)))[1]
    paths = [
        *("link", "door/outside.txt", "pipe", "d", ".", "", "a\0b", "x" * 5000, "/dev/zero"),
        *(str(outside), "../" * 4 + "outside.txt", f"{work}/../../../../outside.txt"),
    ]
    calls = [Use("publish", {"path": path}) for path in (*paths, "key", f"{work}/d/ok")]
    question = team.ask("@local", *calls, channel=room)
    team.answer(question)
    *refusals, secret, good = team.requests(question)[-1].tool_results
    assert ["no such file in your working" in told for told in refusals] == [True] * len(paths)
    assert "holds one of Helix's credentials" in secret
    assert "Published `ok`, version 1" in good
    assert [each["name"] for each in team.helix.call("document.list", room=room.id)] == ["ok"]
