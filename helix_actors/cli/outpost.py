"""`helix outpost`: what a daemon runs on a remote workspace's host, through SSH."""

from uuid import UUID

from helix_actors.cli.common import group

app = group("Serve a remote workspace. Helix runs these itself.")


@app.command()
def serve(key: UUID) -> None:
    import trio

    from helix_actors.machines import outpost

    trio.run(outpost.serve, str(key))


@app.command()
def login(account: str, provider: str, command: str, host: str) -> None:
    from helix_actors.cli.login import run_login
    from helix_actors.config import AccountConfig
    from helix_actors.machines import outpost

    run_login(outpost.home(), account, AccountConfig(provider=provider, command=command), host)
