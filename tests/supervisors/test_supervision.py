import gc
import tracemalloc
import weakref
from collections import deque
from functools import partial

import pytest
import trio
from attrs import define
from trio.testing import wait_all_tasks_blocked

from supervisors import (
    Actor,
    ActorGone,
    Backoff,
    Child,
    Intensity,
    Policy,
    Reason,
    Request,
    Restart,
    State,
    Strategy,
    Supervisor,
    TooManyRestarts,
    open_tree,
)

AT_ONCE = Backoff(first=0)


@define(eq=False)
class Run(Request):
    """Have the actor call a function on itself, and reply with the result."""

    action: object


class Worker(Actor):
    """Takes a second to start and a second to stop, and writes both down."""

    def __init__(self, name, log):
        self.name, self.log = name, log

    def start(self):
        self.log.append(f"{self.name} starts")
        self.spawn(self.work)

    async def work(self):
        try:
            await trio.sleep(1)
            self.log.append(f"{self.name} ready")
            self.ready()
            await trio.sleep_forever()
        finally:
            with trio.CancelScope(shield=True):
                await trio.sleep(1)
            self.log.append(f"{self.name} gone")

    def receive(self, message):
        match message:
            case Run(action):
                message.reply(action(self))
            case "finish":
                self.finish()
            case "crash":
                self.log.append(f"{self.name} crashes")
                raise RuntimeError("boom")
            case _:
                self.log.append(message)


class Boss(Supervisor):
    def receive(self, message):
        if isinstance(message, Run):
            message.reply(message.action(self))
        else:
            super().receive(message)


def worker(name, log, restart=Restart.PERMANENT):
    return Child(name, partial(Worker, name, log), restart)


def boss(*children, name="root", **policy):
    return Child(name, partial(Boss, Policy(**{"backoff": AT_ONCE, **policy}), children))


def events(log, word):
    return "".join(line[0] for line in log if line.endswith(word))


async def test_children_start_in_order_and_stop_in_reverse(autojump_clock):
    log = []
    async with open_tree(boss(worker("a", log), worker("b", log))) as tree:
        assert await tree.started()
        assert log == ["a starts", "a ready", "b starts", "b ready"]
    assert events(log, "gone") == "ba"


async def test_hints_that_come_during_a_coalesced_task_run_it_just_once_more(autojump_clock):
    log = []

    async def look(where):
        await trio.sleep(1)
        return where

    async with open_tree(boss(worker("a", log))) as tree:
        await tree.started()
        log.clear()
        for pause in (0.5, 10, 10):
            await tree.ref("a").ask(Run(lambda a: [a.coalesce(look, w) for w in "xy" * 500]))
            await trio.sleep(pause)
        assert sorted(log) == list("xxxyyy")


async def test_a_cancelled_tree_still_stops_in_order(autojump_clock):
    log = []
    with trio.move_on_after(10):
        async with open_tree(boss(worker("a", log), worker("b", log))):
            await trio.sleep_forever()
    assert events(log, "gone") == "ba"
    assert trio.current_time() == 12


@pytest.mark.parametrize(
    ("strategy", "stopped", "started"),
    [
        (Strategy.ONE_FOR_ONE, "b", "b"),
        (Strategy.ONE_FOR_ALL, "bdca", "abcd"),
        (Strategy.REST_FOR_ONE, "bdc", "bcd"),
    ],
)
async def test_a_strategy_restarts_the_right_children(autojump_clock, strategy, stopped, started):
    log = []
    async with open_tree(boss(*(worker(n, log) for n in "abcd"), strategy=strategy)) as tree:
        await tree.started()
        log.clear()
        tree.ref("b").tell("crash")
        await trio.sleep(20)
        assert log == [
            "b crashes",
            *(f"{name} gone" for name in stopped),
            *(f"{name} {step}" for name in started for step in ("starts", "ready")),
        ]


@pytest.mark.parametrize(
    ("restart", "ending", "restarted"),
    [
        (Restart.PERMANENT, "finish", True),
        (Restart.PERMANENT, "crash", True),
        (Restart.TRANSIENT, "finish", False),
        (Restart.TRANSIENT, "crash", True),
        (Restart.TEMPORARY, "finish", False),
        (Restart.TEMPORARY, "crash", False),
    ],
)
async def test_restart_types(autojump_clock, restart, ending, restarted):
    async with open_tree(boss(worker("a", [], restart))) as tree:
        await tree.started()
        tree.ref("a").tell(ending)
        await trio.sleep(5)
        assert [node.restarts for node in tree.snapshot().children] == [1] * restarted


async def test_a_temporary_child_is_not_brought_back_with_its_siblings(autojump_clock):
    children = worker("a", []), worker("b", [], Restart.TEMPORARY)
    async with open_tree(boss(*children, strategy=Strategy.ONE_FOR_ALL)) as tree:
        await tree.started()
        tree.ref("a").tell("crash")
        await trio.sleep(10)
        assert [node.name for node in tree.snapshot().children] == ["a"]


async def test_intensity_counts_in_a_sliding_window_and_then_escalates(autojump_clock):
    async with open_tree(boss(worker("a", []), intensity=Intensity(2, 20))) as tree:
        await tree.started()
        for pause in (11, 11, 11, 3):
            tree.ref("a").tell("crash")
            await trio.sleep(pause)
        assert tree.snapshot().state is State.RUNNING
        tree.ref("a").tell("crash")
        ending = await tree.ended()
    assert isinstance(ending.error, TooManyRestarts)
    assert str(ending.error.__cause__) == "boom"


async def test_a_replacement_waits_for_the_old_grandchildren(autojump_clock):
    log = []
    pair = boss(worker("a", log), worker("b", log), name="pair", intensity=Intensity(0))
    async with open_tree(boss(pair)) as tree:
        await tree.started()
        log.clear()
        tree.ref("pair/a").tell("crash")
        await trio.sleep(10)
        assert log[:4] == ["a crashes", "a gone", "b gone", "a starts"]
        assert tree.snapshot().children[0].last_exit == "TooManyRestarts: a: RuntimeError: boom"


async def test_backoff_doubles_to_its_limit_and_resets_after_real_work(autojump_clock):
    starts = []

    class Doomed(Actor):
        def start(self):
            starts.append(trio.current_time())
            if len(starts) == 6:
                self.proven()
            raise OSError

    root = boss(intensity=None, backoff=Backoff(first=1, longest=4, jitter=0))
    async with open_tree(root) as tree:
        await tree.ref().ask(Run(lambda self: self.start_child(Child("a", Doomed))))
        await trio.sleep(12.5)
        assert starts == [0, 0, 1, 3, 7, 11, 11, 12]
        assert tree.snapshot().children[0].state is State.RESTARTING


def test_jitter_only_shortens_a_delay():
    backoff = Backoff(first=8, jitter=0.5)
    assert [backoff.delay(2, chance) for chance in (0, 0.5, 1)] == [8, 6, 4]
    assert backoff.delay(10**6, 0) == backoff.longest


@pytest.mark.parametrize(
    "make",
    [
        lambda: Intensity(-1),
        lambda: Intensity(1, 0),
        lambda: Backoff(jitter=2),
        lambda: Child("a/b", Actor),
        lambda: Supervisor(Policy(), [Child("a", Actor), Child("a", Actor)]),
    ],
)
def test_a_wrong_policy_is_refused_when_it_is_made(make):
    with pytest.raises(ValueError, match=r"must|already"):
        make()


async def test_a_child_that_cannot_start_fails_the_start_with_its_own_error(autojump_clock):
    log = []
    root = boss(worker("a", log), Child("b", lambda: 1 / 0), worker("c", log))
    async with open_tree(root) as tree:
        assert not await tree.started()
        assert isinstance((await tree.ended()).error, ZeroDivisionError)
    assert log == ["a starts", "a ready", "a gone"]


async def test_a_handler_that_raises_runs_once_and_nothing_runs_after_it(autojump_clock):
    log, seen = [], []
    async with open_tree(boss(worker("a", log)), lambda *event: seen.append(event)) as tree:
        await tree.started()
        for message in ("one", "crash", "two"):
            tree.ref("a").tell(message)
        await trio.sleep(5)
        assert log[2:] == ["one", "a crashes", "a gone", "a starts", "a ready"]
        assert str(await tree.ref("a").ask(Run(lambda a: a.predecessor))) == "RuntimeError: boom"
    assert [ending.reason for path, ending in seen if path == "a" and ending] == [
        Reason.CRASH,
        Reason.SHUTDOWN,
    ]


async def test_results_and_timers_arrive_as_messages_but_never_in_the_next_life(autojump_clock):
    log = []

    async def compute():
        return "result"

    def arm(actor):
        actor.spawn(compute)
        actor.after(2, "soon")
        actor.after(2, "cancelled").cancel()
        actor.after(6, "late")

    async with open_tree(boss(worker("a", log))) as tree:
        await tree.started()
        await tree.ref("a").ask(Run(arm))
        await trio.sleep(3)
        tree.ref("a").tell("finish")
        await trio.sleep(10)
        assert log[2:] == ["result", "soon", "a gone", "a starts", "a ready"]


async def test_a_failing_task_ends_its_actor_with_the_bare_error(autojump_clock):
    async def fail():
        async with trio.open_nursery():
            raise KeyError("lost")

    async with open_tree(worker("a", [])) as tree:
        await tree.ref().ask(Run(lambda actor: actor.spawn(fail)))
        assert str(await tree.ended()) == "KeyError: 'lost'"


async def test_a_dying_actor_fails_its_callers(autojump_clock):
    async with open_tree(boss(worker("a", []))) as tree:
        await tree.started()
        with pytest.raises(ActorGone, match="ZeroDivisionError"):
            await tree.ref("a").ask(Run(lambda _: 1 / 0))
        with pytest.raises(ActorGone, match="not running"):
            await tree.ref("nobody").ask(Run(str))


async def test_a_restart_on_request_is_no_failure_and_keeps_the_stop_order(autojump_clock):
    log = []
    root = boss(worker("a", log), worker("b", log), intensity=Intensity(0))
    async with open_tree(root) as tree:
        await tree.started()
        await tree.ref().ask(Run(lambda self: self.restart_child("a")))
        await trio.sleep(5)
        assert [node.restarts for node in tree.snapshot().children] == [1, 0]
    assert events(log, "gone") == "aba"


async def test_a_thousand_restarts_leave_nothing_in_thespian(autojump_clock):
    async with open_tree(boss(worker("a", deque(maxlen=1)))) as tree:
        await tree.started()
        tracemalloc.start()
        try:
            for _ in range(1000):
                await tree.ref().ask(Run(lambda self: self.restart_child("a")))
                await trio.sleep(5)
            gc.collect()
            kept = tracemalloc.take_snapshot().filter_traces(
                [tracemalloc.Filter(True, "*/thespian/*")]
            )
        finally:
            tracemalloc.stop()
        assert tree.snapshot().children[0].restarts == 1000
    assert len(kept.traces) < 500


async def test_a_removed_child_is_forgotten_and_freed(autojump_clock):
    async with open_tree(boss()) as tree:
        await tree.ref().ask(Run(lambda self: self.start_child(worker("a", []))))
        actor = await tree.ref("a").ask(Run(weakref.ref))
        await tree.ref().ask(Run(lambda self: self.remove_child("a")))
        await trio.sleep(5)
        await wait_all_tasks_blocked()
        gc.collect()
        assert tree.snapshot().children == ()
        assert actor() is None
