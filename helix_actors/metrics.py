"""The figures that Prometheus collects."""

from attrs import asdict
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from protocols.transcript import Usage

_TURN_SECONDS = (0.1, 0.5, 1, 5, 15, 60, 300, 1800)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.events = Counter("helix_events", "Events, by kind.", ["kind"], registry=registry)
        self.attempt_seconds = Histogram(
            "helix_attempt_seconds",
            "From a prompt's delivery to its end.",
            ["seat"],
            buckets=_TURN_SECONDS,
            registry=registry,
        )
        self._tokens = Counter(
            "helix_tokens", "Tokens spent.", ["seat", "account", "kind"], registry=registry
        )
        self.healthy = Gauge("helix_healthy", "1 if nothing needs attention.", registry=registry)
        self.outbox = Gauge("helix_outbox_posts", "Posts not yet sent.", registry=registry)
        self.terminals = Gauge("helix_terminals_open", "Open terminals.", registry=registry)
        self.mailbox = Gauge(
            "helix_mailbox_turns", "Unfinished turns.", ["seat"], registry=registry
        )
        self.connected = Gauge(
            "helix_chat_connected", "1 if the seat's socket is up.", ["seat"], registry=registry
        )

    def count_tokens(self, seat: str, account: str, usage: Usage) -> None:
        for kind, tokens in asdict(usage).items():
            self._tokens.labels(seat, account, kind).inc(tokens)
