"""What a daemon says that it has spent."""

from protocols.transcript import Progress, records
from protocols.vendors import PROVIDERS
from tests.support.helix import eventually


def counted(helix):
    """Wait until every attempt's tokens are known."""
    eventually(lambda: not helix.sql("select from attempts where not counted"))


def has_recorded_a_cost(helix, turn):
    """A program may write its transcript a moment after it has sent its next request."""
    ((folder, name, prompt),) = helix.sql(
        """select folder || '/profile-' || generation, provider, prompt from attempts
           join turns on turns.id = turn_id join conversations c on c.id = conversation_id
           where turn_id = $1""",
        turn,
    )
    provider = PROVIDERS[name]
    files = (helix.home.conversations / folder).glob(provider.transcripts(None))
    lines = (line for file in files for line in file.read_bytes().split(b"\n")[:-1])
    entries = (entry for record in records(lines) for entry in provider.decode(record))
    return Progress(prompt).after(entries).usage.input > 0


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
