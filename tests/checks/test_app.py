"""Starting a preview's app, and ending it at any moment."""

import psutil
import pytest
import trio

from helix_actors.errors import HelixError, root_cause
from helix_actors.preview import app
from protocols.work.reports import Stack
from tests.support.talk import new_tag


async def run(shop, seconds, **commands):
    async with app.run(shop.site, shop.workspace, shop.tip, Stack(**commands), seconds):
        pass


@pytest.mark.parametrize(
    ("commands", "seconds", "words"),
    [
        ({"run": "echo why; exit 4"}, 60, ["status 4\nwhy"]),
        ({"run": "sleep 100"}, 0.1, ["did not listen on $PORT"]),
        ({"run": ":", "build": "echo why; false"}, 60, ["`echo why; false` failed", "\nwhy"]),
        ({"run": ":", "install": "echo why; false"}, 60, ["`echo why; false` failed", "\nwhy"]),
    ],
)
def test_what_does_not_come_up_says_why(project, commands, seconds, words):
    shop = project({"a": "1"})
    with pytest.raises((HelixError, ExceptionGroup)) as raised:
        trio.run(lambda: run(shop, seconds, **commands))
    assert isinstance(error := root_cause(raised.value), HelixError)
    assert all(each in str(error) for each in words), error


def test_a_stop_while_it_starts_leaves_nothing(project):
    shop, tag = project({"a": "1"}), new_tag()

    async def stopped_after(seconds):
        with trio.move_on_after(seconds):
            await run(shop, 60, run=f"setsid sleep 100 & sleep 100 # {tag}")

    for step in range(12):
        trio.run(stopped_after, step * 0.012)
        assert not [p for p in psutil.process_iter(["cmdline"]) if tag in str(p.info["cmdline"])]
        assert not list(shop.directory.glob("yards/*"))
