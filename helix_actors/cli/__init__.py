"""The `helix` command. What only some commands need is imported by those alone."""

import sys

from helix_actors.cli.call import perform
from helix_actors.cli.plain import plainly_asked
from helix_actors.errors import HelixError, root_cause


def main() -> None:
    try:
        if question := plainly_asked(sys.argv[1:]):
            perform(question)
        else:
            from helix_actors.cli.commands import app

            app()
    except Exception as raised:
        error = root_cause(raised)
        if isinstance(error, OSError) and error.filename:
            sys.exit(f"helix: {error.filename}: {error.strerror}; check that path and its owner")
        if not isinstance(error, HelixError):
            raise
        sys.exit(f"helix: {error}")
