"""What `helix up` does for a person who is watching. A service's log is no place for a login."""

import sys
from contextlib import suppress

from helix_actors import cpu, systemd
from helix_actors.config import Config
from helix_actors.control.actions.people import People
from helix_actors.errors import HelixError
from helix_actors.home import Home
from helix_actors.services import Services
from supervisors import Ref


def fetch_models(home: Home, config: Config) -> None:
    """Ahead of the start, for the progress bar. The room opens without them, and says why."""
    if systemd.is_service():
        return
    for name, seat in config.seats.items():
        if config.accounts[account := seat.account[0]].is_cpu:
            try:
                cpu.fetch(home, config.model_of(name, account), may_fall_back=not config.mattermost)
            except HelixError as error:
                print(f"helix: @{name} has no model: {error}", file=sys.stderr)


async def greet(services: Services, root: Ref) -> None:
    if services.config.mattermost or systemd.is_service():
        return
    with suppress(HelixError, OSError):  # the log has said why there is no page
        link = (await People(services, root).invite())["link"]
        print(
            f"\nHelix is ready. This link logs you in once; `helix open` makes another.\n\n"
            f"    {link}\n",
            flush=True,
        )
