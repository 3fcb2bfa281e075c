"""What serves a seat: a vendor's program, or a model's server. Either way there is a transcript."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar

from protocols.transcript import Entry, Record


class Provider(ABC):
    name: ClassVar[str]
    """The `provider` of an account, and a vendor's usual command."""
    title: ClassVar[str]

    @abstractmethod
    def transcripts(self, provider_id: str | None) -> str:
        """A glob, within the profile, for that conversation's transcript, or for any."""

    @abstractmethod
    def decode(self, record: Record) -> Iterable[Entry]:
        """Translate one transcript record. An unknown one yields nothing."""

    @abstractmethod
    def spell(self, text: str) -> str:
        """Respell plain text so that it is taken as text, and recorded unchanged."""
