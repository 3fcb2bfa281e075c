"""Helix's seats beside an echo bot, the bare vendor programs and Hermes, in one run.

Times are medians, taken in rotation, so that the machine's noise falls on all alike.
"""

import argparse
import sys

from bench.peers import footprint, speed
from bench.peers.field import CONTENDERS, open_field
from bench.peers.table import Table
from bench.stage import leave_the_network

# Memory comes after the work, and before the rows that restart the daemons.
ROWS = {
    "warm": speed.warm,
    "thread": speed.thread,
    "burst": speed.burst,
    "memory": footprint.memory,
    "idle": footprint.idle,
    "start": speed.start,
}


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--rounds", type=int, help="of each timed row; a p99 wants 100 or more")
    options.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    options.add_argument("--contenders", nargs="+", choices=CONTENDERS, default=CONTENDERS)
    args = options.parse_args()
    if args.rounds is not None and args.rounds < 2:
        options.error("--rounds must be 2 or more")
    leave_the_network()
    with open_field(args.contenders) as field:
        table = Table()
        for name, row in ROWS.items():
            if name in args.rows:
                is_timed = name not in ("memory", "idle")
                row(field, table, *([args.rounds] if args.rounds and is_timed else []))
    sys.exit("\n  ".join(["Targets missed:", *table.missed]) if table.missed else 0)


if __name__ == "__main__":
    main()
