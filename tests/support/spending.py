"""What a daemon says that it has spent."""

from tests.support.helix import eventually


def counted(helix):
    """Wait until every attempt's tokens are known."""
    eventually(lambda: not helix.sql("select from attempts where not counted"))


def spent(helix, by, name):
    """Turns, and input, output and cached tokens."""
    rows = {row["name"]: row for row in helix.call("usage", by=by)["rows"]}
    return tuple(rows.get(name, {}).get(key, 0) for key in ("turns", "input", "output", "cached"))


def set_budgets(helix, **budgets):
    helix.config["budgets"] = {name: {"per": "month", **each} for name, each in budgets.items()}
    helix.save()
    helix.call("reload")


def drawn(helix):
    """What is used and what is reserved, for each limit of each budget."""
    return [(gauge["used"], gauge["reserved"]) for gauge in helix.call("usage")["budgets"]]
