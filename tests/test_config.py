import pytest

from helix_actors.config import load_config
from helix_actors.credentials import Credentials
from helix_actors.errors import HelixError
from helix_actors.home import Home

CLEAN = """\
[mattermost]
url = "https://chat.example.com"
operators = ["alice"]
[accounts.work]
provider = "claude"
api_key_file = "work.key"
[seats.claude]
account = "work"
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "helix.toml").write_bytes(text.encode(encoding))
        return load_config(Home(tmp_path, tmp_path))

    return load


def test_the_defaults_are_safe(load):
    config = load(CLEAN)
    assert config.seats["claude"].tools == "ask"
    assert config.database.url is None
    assert config.limits.delivery_seconds == 30


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(".com", ".com/"),
        CLEAN.replace("https://chat", " HTTPS://Chat"),
        CLEAN.replace('["alice"]', '"@Alice"'),
        CLEAN.replace('account = "work"', 'account = ["work"]'),
    ],
)
def test_a_file_as_people_save_it_means_the_same(load, text):
    assert load(text) == load(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("[seats.", "[seat.", "unknown key `seat`; did you mean `seats`?"),
        ("operators", "operator", "mattermost: unknown key `operator`; did you mean `operators`?"),
        ('"claude"', '"cluade"', "did you mean `claude`?"),
        ('account = "work"', 'account = "wrok"', "no [accounts.wrok]; did you mean `work`?"),
        ('account = "work"', "", "seats.claude.account: this is missing"),
        ('account = "work"', 'account = "work"\ntools = "yes"', "'none', 'ask' or 'auto'"),
        ("https://", "", "mattermost.url: this must be a whole address"),
        ("seats.claude", "seats.Claude", "lower-case"),
        ("seats.claude", "seats.all", "reserves"),
        ("accounts.work", 'accounts."../x"', "an account's name"),
        ('"work.key"', "\u201cwork.key\u201d", "line 6"),
    ],
)
def test_a_mistake_is_named(load, old, new, complaint):
    with pytest.raises(HelixError) as caught:
        load(CLEAN.replace(old, new))
    assert complaint in str(caught.value)
    assert "\n" not in str(caught.value)


def test_another_encoding_is_named(load):
    with pytest.raises(HelixError, match="save it as UTF-8"):
        load(CLEAN, "utf-16")


def test_a_key_file_holds_the_key_alone(load, tmp_path):
    settings = load(CLEAN).accounts["work"]
    credentials = Credentials(Home(tmp_path, tmp_path))
    (tmp_path / "work.key").write_bytes(b"\xef\xbb\xbf sk-made-up \r\n\r\n")
    assert credentials.account("work", settings).api_key == "sk-made-up"
    assert credentials.redact("it is sk-made-up.") == "it is [redacted]."
    for wrong in ("", "export KEY=sk-made-up", "one\ntwo"):
        (tmp_path / "work.key").write_text(wrong)
        with pytest.raises(HelixError, match="the secret alone"):
            credentials.account("work", settings)
