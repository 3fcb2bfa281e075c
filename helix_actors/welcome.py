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
    usual = {name: seat.account[0] for name, seat in config.seats.items()}
    models = {config.model_of(n, a) for n, a in usual.items() if config.accounts[a].is_cpu}
    for model in models:
        try:
            cpu.fetch(home, model, may_fall_back=not config.mattermost)
        except HelixError as error:
            print(f"helix: there is no model on the CPU: {error}", file=sys.stderr)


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
