"""Who has been let in to one preview.

A browser makes up a secret, and keeps it at the door. Its *code* names it without giving the secret
away, so a person can vouch for it in the open, by writing that code in the chat.
"""

import hmac
import re
from textwrap import wrap

from attrs import define, field, frozen

_NAME_DIGITS, _CHECK_DIGITS, _HOST_DIGITS = 12, 4, 20


@frozen
class Voucher:
    name: str
    login: str | None = field(default=None, repr=False)
    """Its token, for one who came through Helix's page. They stay only while that login holds."""


@frozen
class Guest:
    label: str
    """In the name of its host."""
    cookie: str = field(repr=False)
    voucher: Voucher

    def is_proven_by(self, cookies: list[bytes]) -> bool:
        return any(hmac.compare_digest(each, self.cookie.encode()) for each in cookies)


@define
class GuestList:
    _key: bytes = field(repr=False)
    _guests: dict[str, Guest] = field(factory=dict)
    _tickets: dict[str, Voucher] = field(factory=dict, repr=False)

    def code_of(self, secret: str) -> str:
        name = self._derive("code", secret)[:_NAME_DIGITS]
        return "-".join(wrap(name + self._check(name), 4))

    def knows(self, code: str) -> bool:
        """False for one that is mistyped, or is another preview's."""
        digits = _digits(code)
        return digits[_NAME_DIGITS:] == self._check(digits[:_NAME_DIGITS])

    def admit(self, code: str, voucher: Voucher) -> None:
        label = self._label(code)
        self._guests[label] = Guest(label, self._derive("cookie", label), voucher)

    def issue(self, ticket: str, voucher: Voucher) -> None:
        """It replaces any that the same person has not used."""
        self._tickets = {t: v for t, v in self._tickets.items() if v.name != voucher.name}
        self._tickets[ticket] = voucher

    def redeem(self, ticket: str, secret: str) -> None:
        if voucher := self._tickets.pop(ticket, None):
            self.admit(self.code_of(secret), voucher)

    def with_secret(self, secret: str) -> Guest | None:
        return self.at(self._label(self.code_of(secret)))

    def at(self, label: str) -> Guest | None:
        return self._guests.get(label)

    def _label(self, code: str) -> str:
        return self._derive("host", _digits(code))[:_HOST_DIGITS]

    def _check(self, name: str) -> str:
        return self._derive("check", name)[:_CHECK_DIGITS]

    def _derive(self, purpose: str, text: str) -> str:
        return hmac.digest(self._key, f"{purpose}:{text}".encode(errors="replace"), "sha256").hex()


def _digits(code: str) -> str:
    return re.sub("[^0-9a-z]", "", code.lower())
