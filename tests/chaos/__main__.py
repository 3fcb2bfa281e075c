"""Mentions and councils under random faults, against the real daemon, PostgreSQL and programs.

HELIX_TEST_WITHOUT=reconciler|look-up takes that safeguard from the daemon.
"""

import argparse
import os
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

from tests.support.offline import go_offline


def main():
    if not go_offline():  # before any import can start a thread
        sys.exit("cannot go offline: run this in a network namespace with only loopback")

    from tests.chaos import report
    from tests.chaos.checker import check
    from tests.chaos.proofs import PROOFS
    from tests.chaos.run import Stalled, open_run

    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=int, default=1000)
    parser.add_argument("--mentions", type=int, default=5000, help="at least this many")
    parser.add_argument("--proof", choices=PROOFS, help="only the fault that needs this safeguard")
    parser.add_argument("--keep", action="store_true", help="keep a clean run's directory too")
    options = parser.parse_args()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    directory = Path(tempfile.mkdtemp(prefix="helix-chaos-"))
    env = {"HELIX_TEST_WITHOUT": os.environ.get("HELIX_TEST_WITHOUT", "")}
    print(f"seed {options.seed}, in {directory}", flush=True)
    began, finished = time.monotonic(), False
    with open_run(directory, options.seed, env) as run:
        try:
            if options.proof:
                PROOFS[options.proof](run)
            else:
                run.play(options.faults, options.mentions, report.progress(began, every=10))
            run.settle()
            finished = True
        except (Stalled, KeyboardInterrupt) as why:
            print(f"\nCUT SHORT by {why!r}: messages still waiting count as lost")
            run.server.start()
        report.save_state(run, check(run.evidence()))
        run.stop()
        verdict = check(run.evidence())
        report.summary(run, verdict)
    clean = finished and not verdict.findings
    print(f"\n{'Clean' if clean else 'FAILED'} after {time.monotonic() - began:.0f} s")
    if clean and not options.keep:
        shutil.rmtree(directory)
    else:
        print(f"See daemon.log, faults.log, status.json and trace-POST.json in {directory}")
    return 0 if clean else 1


if __name__ == "__main__":
    sys.exit(main())
