"""Two short plays that Helix passes, and that it must fail with one safeguard taken away."""

from tests.chaos import faults


def reconciler(run):
    """One mention finds the daemon dead. The answer to a later one shows that its time is past."""

    def kill_daemon(run):
        run.settle()
        run.service.kill()
        run.people.ask(run.people.home, ["codex"])
        run.service.start()
        run.helix.until(lambda now: now["healthy"])
        run.people.ask(run.people.home, ["codex"])
        return "at rest"

    _narrow(run)
    run.inflict(kill_daemon)


def look_up(run):
    _narrow(run)
    run.inflict(faults.lose_response_and_cache)


def _narrow(run):
    """One seat in one room is enough, and quick."""
    run.people.mention = lambda: run.people.ask(run.people.home, ["codex"])


PROOFS = {"reconciler": reconciler, "look-up": look_up}
