import pytest

from protocols.chat import Author, AuthorKind
from protocols.preview.guests import GuestList
from protocols.preview.headers import login_cookie, logins_in
from protocols.preview.origins import may_share_cookies

ALICE = Author("1", "alice", AuthorKind.HUMAN)


def test_a_code_admits_one_browser_to_one_preview_however_it_is_typed():
    guests, others = GuestList(b"one"), GuestList(b"another")
    code = guests.code_of(b"mine")
    assert not any(guests.admit(typed, ALICE) for typed in ("", "-", "é" * 16, code[:-1]))
    assert not others.admit(code, ALICE)
    assert guests.admit(f"`{code.upper()}`", ALICE)
    assert guests.who_has([b"planted", b"mine"]) == ALICE
    assert guests.who_has([b"theirs", code.encode()]) is None


def test_over_https_no_other_host_can_set_the_login():
    _, cookie = login_cookie(b"secret", "https")
    assert cookie == b"__Host-helix-preview=secret; Path=/; HttpOnly; SameSite=Lax; Secure"
    given = [(b"cookie", b"helix-preview=planted; __Host-helix-preview=secret")]
    assert logins_in(given, "https") == [b"secret"]


@pytest.mark.parametrize(
    ("previews", "chat", "is_shared"),
    [
        ("https://previews.example.com", "https://chat.example.com", True),
        ("https://example.com:8443", "https://example.com", True),
        ("https://previews.example.co.uk", "https://example.co.uk", True),
        ("https://previews.co.uk", "https://example.co.uk", False),
        ("https://previews.example.net", "https://chat.example.com", False),
        ("http://localhost:7412", "http://localhost:8065", False),
    ],
)
def test_previews_need_a_site_of_their_own(previews, chat, is_shared):
    assert may_share_cookies(previews, chat) == is_shared
