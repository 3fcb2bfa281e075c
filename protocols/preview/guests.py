"""Who has been let in to one preview.

Each browser is given a secret, in a cookie. Its *code* names that without giving it away, so a
person can vouch for their browser in the open, by writing the code in the order's channel.
"""

import hmac
from collections.abc import Iterable
from textwrap import wrap

from attrs import define, field

from protocols.chat import Author

_NAME_DIGITS, _CHECK_DIGITS = 12, 4


@define
class GuestList:
    _key: bytes = field(repr=False)
    _by_code: dict[str, Author] = field(factory=dict)

    @property
    def people(self) -> set[Author]:
        return set(self._by_code.values())

    def code_of(self, secret: bytes) -> str:
        return self._checked(self._digest(b"name " + secret)[:_NAME_DIGITS])

    def admit(self, typed: str, person: Author) -> bool:
        """False for a code that is mistyped, or is another preview's."""
        digits = "".join(filter(str.isalnum, typed.lower()))
        code = self._checked(digits[:_NAME_DIGITS])
        if is_known := digits == code.replace("-", ""):
            self._by_code.setdefault(code, person)
        return is_known

    def dismiss(self, person: Author) -> None:
        self._by_code = {code: by for code, by in self._by_code.items() if by != person}

    def who_has(self, secrets: Iterable[bytes]) -> Author | None:
        return next(filter(None, (self._by_code.get(self.code_of(s)) for s in secrets)), None)

    def _checked(self, name: str) -> str:
        return "-".join(wrap(name + self._digest(f"check {name}".encode())[:_CHECK_DIGITS], 4))

    def _digest(self, data: bytes) -> str:
        return hmac.digest(self._key, data, "sha256").hex()
