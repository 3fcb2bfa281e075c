import pytest

from helix_actors.config import load_config
from helix_actors.config.edit import add_table, change_config, draft_config
from helix_actors.credentials import Credentials
from helix_actors.errors import HelixError
from helix_actors.home import Home

KEY = "sk-made-up-0123456789abcdefghijklmnopqrstuvwxyz"
CLEAN = """\
[mattermost]
url = "https://chat.example.com"
operators = ["alice"]
[accounts.work]
provider = "claude"
api_key_file = "work.key"
[seats.claude]
account = "work"
role = '''
Be brief.
'''
tools = "ask"
[accounts.llama]
provider = "local"
base_url = "http://localhost:11434"
[rooms.off-topic]
unaddressed = "thread"
"""


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path, tmp_path)


@pytest.fixture
def load(home):
    def load(text, encoding="utf-8"):
        home.config_file.write_bytes(text.encode(encoding))
        return load_config(home)

    return load


def test_the_defaults_are_safe(load):
    config = load(CLEAN.replace('tools = "ask"', ""))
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
        CLEAN.rstrip(),
        CLEAN.replace("\n", " \t\n"),
        CLEAN.replace('= "', '= " ').replace('"\n', ' "\n'),
        CLEAN.replace('"claude"', '"Claude"').replace('"ask"', '"ASK"').replace("thread", "Thread"),
        CLEAN.replace("http://localhost", "localhost"),
        CLEAN.replace("off-topic", '"~Off-Topic"'),
    ],
)
def test_a_file_as_people_save_it_means_the_same(load, text):
    assert load(text) == load(CLEAN)


def test_several_names_in_one_string_are_several(load):
    config = load(CLEAN.replace('["alice"]', '"@Alice, bob"'))
    assert config.mattermost.operators == ("alice", "bob")


def test_a_tilde_is_the_users_home(load, monkeypatch):
    monkeypatch.setenv("HOME", "/home/alice")
    config = load(CLEAN.replace('"work.key"', '"~/work.key"\ncommand = "~/bin/claude"'))
    assert str(config.accounts["work"].api_key_file) == "/home/alice/work.key"
    assert config.accounts["work"].command == "/home/alice/bin/claude"


@pytest.mark.parametrize(
    ("old", "new", "line", "complaint"),
    [
        ("[seats.", "[seat.", 7, "unknown key `seat`; did you mean `seats`?"),
        ("operators", "operator", 3, "unknown key `operator`; did you mean `operators`?"),
        ('["alice"]', '[\n"bob",\n"Alice Smith",\n]', 3, "as a mention or an address spells it"),
        ('"claude"', '"cluade"', 5, "did you mean `claude`?"),
        ('account = "work"', 'account = "wrok"', 8, "no [accounts.wrok]; did you mean `work`?"),
        ('account = "work"', 'account = ["work", "llama"]', 8, "one provider"),
        ('account = "work"', "", 7, "seats.claude.account: this is missing"),
        ('"ask"', '"yes"', 12, "'none', 'ask' or 'auto'"),
        ('"thread"\n', '"thread"\n[preview]\nurl = "https://p.example.com"', 19, "of their own"),
        ('"thread"\n', '"thread"\n[preview]\nurl = "http://10.0.0.1"', 19, "give a domain"),
        ("role", "rule", 9, "did you mean `role`?"),
        ("https://", "", 2, "mattermost.url: this must be a whole address"),
        ("http://localhost", "gpu-box", 15, "with its https:// or http://"),
        ("https://", f"https://me:{KEY}@", 2, "without a login"),
        ("seats.claude", "seats.Claude", 7, "lower-case"),
        ("seats.claude", "seats.all", 7, "reserves"),
        ("[seats.claude]", "[[seats]]", 7, "must be a table"),
        ("accounts.work", 'accounts."../x"', 4, "an account's name"),
        ("off-topic", '"Off Topic"', 16, "as a mention or an address spells it"),
        ('"thread"\n', '"thraed"', 17, "'thread'"),
        ('"work.key"', "\u201cwork.key\u201d", 6, "curly quotes"),
        ('= "work.key"', '=\u00a0"work.key"', 6, "invisible character"),
        ('"work.key"', r'"C:\Users\alice\work.key"', 6, "write a path with /"),
        ('"work.key"', r"'C:\Users\alice\work.key'", 6, "a Windows path"),
        ('"work.key"', r'"keys\new.key"', 6, "a Windows path"),
        ('"work.key"', '"~no-such-user/work.key"', 6, "names no user's home"),
        ('"work.key"', '""', 6, "must be a file's name"),
        ('"work.key"', f'"{KEY}"', 6, "looks like the key itself"),
        ('api_key_file = "work.key"', f'api_key = "{KEY}"', 6, "did you mean `api_key_file`?"),
        ('"work.key"', KEY, 6, "put text in quotes"),
        ("provider =", "provider:", 5, 'key = "value"'),
        ("accounts.llama", "accounts.work", 13, "keep one of the two"),
        ('"thread"\n', '"thread', 17, "not valid TOML"),
        ('"claude"', '"claude"\ncontext_tokens = 4096', 6, "Claude Code manages its own"),
        ('"local"', '"local"\ncommand = "ollama"', 15, "runs no program"),
        ('base_url = "http://localhost:11434"', 'api_key_file = "k"', 15, "add its `base_url`"),
        ("[mattermost]", "limits = { terminals = 0 }\n[mattermost]", 1, "greater than 0"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_mistake_is_named_with_its_line(load, old, new, line, complaint, line_end):
    with pytest.raises(HelixError) as caught:
        load(CLEAN.replace(old, new).replace("\n", line_end))
    (message,) = str(caught.value).splitlines()
    assert f"helix.toml, line {line}: " in message
    assert complaint in message
    assert KEY not in message


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_another_encoding_is_named(load, encoding):
    with pytest.raises(HelixError, match=r"save .* as UTF-8"):
        load(CLEAN, encoding)


def test_a_character_in_another_encoding_is_found(load):
    with pytest.raises(HelixError, match="line 10, is not UTF-8"):
        load(CLEAN.replace("brief", "bref, s'il vous pla\u00eet"), "cp1252")


def test_a_missing_or_empty_file_seats_helix_on_the_cpu(home, load):
    default = load_config(home)
    assert default.mattermost is None
    assert list(default.seats) == ["helix"]
    assert default.accounts[default.seats["helix"].account[0]].is_cpu
    assert load("") == load("\ufeff\r\n# nothing yet\r\n") == default


def test_a_team_is_never_given_the_cpu_by_default(load):
    with pytest.raises(HelixError, match="seats: this is missing"):
        load('[mattermost]\nurl = "https://chat.example.com"\n')


def test_something_else_in_the_files_place_is_not_taken_for_no_file(home):
    home.config_file.symlink_to("dotfiles/helix.toml")
    with pytest.raises(HelixError, match=r"link to dotfiles/helix\.toml, which is missing"):
        load_config(home)
    home.config_file.unlink()
    home.config_file.mkdir()
    with pytest.raises(HelixError, match="Is a directory"):
        load_config(home)


def add_bo(document):
    add_table(document, "accounts", "bo", {"provider": "codex", "command": None})
    add_table(document, "seats", "bo", {"account": "bo"})


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# mine\n[limits]\nterminals = 2  # a small machine",
        "\ufeff" + CLEAN.replace("\n", "  # why\r\n", 3),
        'accounts = { a = { provider = "claude" } }\nseats = { ada = { account = "a" } }\n',
        '[accounts]\na.provider = "claude"\n[seats]\nada = { account = "a" }\n',
    ],
)
def test_a_change_keeps_all_that_was_there(home, load, text):
    before = load(text)
    assert change_config(home, add_bo) == (after := load_config(home))
    assert after.seats.pop("bo").account == ("bo",)
    assert after.accounts.pop("bo").provider == "codex"
    assert after == before
    assert home.config_file.read_text().count("#") == text.count("#")


def test_a_layout_that_a_change_would_garble_is_refused(home, load):
    load('accounts.a.provider = "claude"\nseats.ada.account = "a"\n')
    with pytest.raises(HelixError, match="give them headings"):
        change_config(home, add_bo)


def test_a_change_goes_through_a_link_and_keeps_the_files_mode(home, tmp_path):
    real = tmp_path / "real.toml"
    real.write_text(CLEAN)
    real.chmod(0o640)
    home.config_file.symlink_to(real)
    change_config(home, add_bo)
    assert "[seats.bo]" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640


def test_a_draft_or_a_wrong_change_writes_nothing(home):
    assert "bo" in draft_config(home, add_bo).seats
    with pytest.raises(HelixError, match=r"^seats\.bo\.account: there is no \[accounts\.x\]"):
        change_config(home, lambda document: add_table(document, "seats", "bo", {"account": "x"}))
    assert not home.config_file.exists()


def test_a_key_file_holds_the_key_alone(load, tmp_path):
    settings = load(CLEAN).accounts["work"]
    credentials = Credentials(Home(tmp_path, tmp_path))
    (tmp_path / "work.key").write_bytes(b"\xef\xbb\xbf sk-made-up \r\n\r\n")
    assert credentials.account("work", settings).api_key == "sk-made-up"
    assert credentials.redact("it is sk-made-up.") == "it is [redacted]."
    for wrong in ("", "export KEY=sk-made-up", "one\ntwo", '"sk-made-up"', "KEY=sk-made-up"):
        (tmp_path / "work.key").write_text(wrong)
        with pytest.raises(HelixError, match="the secret alone"):
            credentials.account("work", settings)


@pytest.mark.parametrize(
    ("keys", "line", "complaint"),
    [
        ("", 18, "this limits nothing"),
        ("turn = 1", 20, "unknown key `turn`; did you mean `turns`?"),
        ("turns = 0", 20, "greater than 0"),
        ("turns = 1\nseat = 'claud'", 21, "there is no [seats.claud]; did you mean `claude`?"),
        ("turns = 1\naccount = ['work', 'lama']", 21, "there is no [accounts.lama]"),
        ("turns = 1\nroom = []", 21, "this is empty"),
        ("turns = 1\nperson = 'each'", 21, 'write `each = "person"`'),
        ("turns = 1\neach = 'user'", 21, "'room' or 'person'"),
        ("turns = 1\nreserve = 5", 21, "set aside from `tokens`"),
        ("tokens = 4\nreserve = 5", 21, "no turn could start"),
    ],
)
def test_a_wrong_budget_is_refused_with_its_line(load, keys, line, complaint):
    with pytest.raises(HelixError, match=f"line {line}: budgets.team") as refusal:
        load(f"{CLEAN}[budgets.team]\nper = 'day'\n{keys}\n")
    assert complaint in str(refusal.value)


def test_a_budgets_names_may_be_written_as_in_the_chat(load):
    keys = "per = 'Week'\nturns = 5\nseat = '@claude'\nroom = '~Off-Topic'\nperson = '@Al, bo'"
    (budget,) = load(f"{CLEAN}[budgets.team]\n{keys}").all_budgets()
    assert budget.only == {"seat": ("claude",), "room": ("off-topic",), "person": ("al", "bo")}
