import pytest

from protocols.redaction import redact, secrets_in


@pytest.mark.parametrize(
    ("text", "secrets", "expected"),
    [
        ("sk-12345, sk-12345", ["sk-12345"], "[redacted], [redacted]"),
        ("sk-12345-more", ["sk-12345", "sk-12345-more"], "[redacted]"),
        ("none of it", ["none", ""], "none of it"),
        ("anything else", ["anything"], "anything else"),
        ("a.*b.*c.* abc", ["a.*b.*c.*"], "[redacted] abc"),
    ],
)
def test_redact(text, secrets, expected):
    assert redact(text, secrets) == expected


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        (b'{"oauth": {"accessToken": "a", "scopes": ["s"], "expiresAt": 1}}', {"a"}),
        (b'{"OPENAI_API_KEY": "a", "tokens": {"id_token": "b", "account_id": "c"}}', {"a", "b"}),
        (
            b'[{"client_secret": "a", "token_type": "Bearer", "keys": ["b"], "key": null}]',
            {"a", "b"},
        ),
        (b'{"token": "tor', set()),
        (b"\xff\xfe\xfd", set()),
        pytest.param(b"[" * 100_000, set(), id="too deep"),
    ],
)
def test_the_secrets_of_a_credential_file(file, expected):
    assert secrets_in(file) == expected
