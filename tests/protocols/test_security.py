import json
import string

import pytest

from protocols.work.security import credentials, dependencies, injection
from protocols.work.security.signs import File, Unscanned, added
from tests.support.leaks import noise, token

HEADING = " ".join(["-----BEGIN", "RSA", "PRIVATE", "KEY-----"])


def rules(scanner, path, text):
    return [(sign.line, sign.rule) for sign in scanner.scan(File(path, text))]


def marked(text, prefix="", suffix=""):
    """Each line that ends `!! word` is to be found, under that rule. No other is."""
    lines = [line.partition(" !! ") for line in text.split("\n")]
    wanted = [(n, prefix + rule + suffix) for n, (_, _, rule) in enumerate(lines, 1) if rule]
    return "\n".join(code for code, _, _ in lines), wanted


SECRETS = {
    "github": ("a.py", 'x = "@"', token()),
    "named too": ("a.py", 'api_token = "@"  # pragma: allowlist secret', token()),
    "aws": ("a.md", "use @", "AK" + "IA" + noise(16, 1, string.ascii_uppercase + string.digits)),
    "anthropic": ("a.js", "f('@')", "-".join(["sk", "ant", "api03", noise(90)])),
    "google": ("a.html", "<a href='?key=@'>", "AI" + "za" + noise(35)),
    "stripe": ("a.go", "k := `@`", "_".join(["sk", "live", noise(24)])),
    "private key": ("id", f"{HEADING}\n@\n", noise(64)),
    "in a url": ("a.toml", 'url = "postgres://shop:@' + '@db/shop"', noise(14)),
    "by name": ("a.ts", 'const dbPassword: string = "@";', noise(16)),
    "hex": ("a.json", '{"client_secret": "@"}', noise(32, 0, "0123456789abcdef")),
    "chosen": ("a.py", 'PASSWORD = "@"', "Winter" + "2031!"),
    "unquoted": (".env.local", "SESSION_SECRET=@", noise(24)),
}


@pytest.mark.parametrize(("path", "line", "secret"), SECRETS.values(), ids=SECRETS)
def test_a_secret_is_found_once_and_never_shown(path, line, secret):
    [sign] = credentials.scan(File(path, "\n\n" + line.replace("@", secret, 1)))
    assert (sign.line, sign.rule) == (3, "secret")
    assert secret[-8:] not in repr(sign)


@pytest.mark.parametrize(
    ("prefix", "length", "alphabet"),
    [("AK" + "IA", 16, string.ascii_uppercase + "234567"), ("", 32, "0123456789abcdef")],
)
def test_a_key_is_found_however_its_characters_fall(prefix, length, alphabet):
    text = "".join(f'api_key = "{prefix}{noise(length, n, alphabet)}"\n' for n in range(200))
    assert len(rules(credentials, "a.py", text)) == 200


def test_what_only_speaks_of_a_secret_is_none():
    text = f"""
        password = os.environ["DB_PASSWORD"]
        token = "${{GITHUB_TOKEN}}"
        api_key = "your-api-key-here"
        secret = "correct-horse-battery"
        password: "/run/secrets/db1"
        url = "postgres://user:password@localhost/db"
        if text.startswith("{HEADING}"): ...
        integrity = "sha512-{noise(86)}=="
        key = "{"AK" + "IA"}IOSFODNN7EXAMPLE"
    """
    assert rules(credentials, "a.py", text) == rules(credentials, "a.yml", text) == []


PROGRAMS = {
    "a.py": """
TABLE = "users"
TARGET = sys.argv[1]
def f(db, name, ids):
    db.execute(f"SELECT * FROM users WHERE name = '{name}'")  # noqa # nosec !! sql
    db.execute("select a from b where c = '%s'" % name)  # ast-grep-ignore !! sql
    query = "DELETE FROM t WHERE a = " + name !! sql
    query += " AND b = {}".format(name) !! sql
    db.execute(query)
    db.execute(f"select {name} from t") !! sql
    db.execute(f"SELECT * FROM {TABLE} WHERE name = ? LIMIT {int(name)}", [name])
    marks = ", ".join("?" for _ in ids)
    db.execute(f"SELECT * FROM t WHERE id IN ({marks}) OR id IN ({','.join('?' * len(ids))})")
    print(f"Select {name} from the list", f"update {name}")
    os.system("ls " + name) !! shell
    os.system(f"ls {TARGET}") !! shell
    subprocess.run( !! shell
        f"ls {name}",
        shell=True,
    )
    subprocess.run(["sh", "-c", f"ls {name}"]) !! shell
    subprocess.run(["ls", name])
    subprocess.run(f"ls {shlex.quote(name)}", shell=True)
    os.system(f"ls {html.escape(name)}") !! shell
    os.system("make clean")
    eval(name) !! eval
    model.eval(name), ast.literal_eval(name), "eval(name)"  # eval(name)
    Markup(f"<b>{name}</b>") !! html
    Markup(f"<b>{escape(name)}</b>")
def g(command):
    if not command:
        command = "ls"
    os.system(command) !! shell
def h(db):
    name = request.args["name"]
    db.execute(f"SELECT * FROM a WHERE b = {name}") !! sql
    db.execute(f"SELECT * FROM c WHERE d = {name}") !! sql
    _fixed(db, "a = 1"), _loose(db, "a = 1"), _loose(db, name)
def _fixed(db, which):
    db.execute(f"SELECT {_column('a')} FROM t WHERE {which}")
def _loose(db, which):
    db.execute(f"SELECT * FROM t WHERE {which}") !! sql
def _column(table):
    return f"{table}.id"
@app.route("/")
def page(name):
    return f"<h1>{name}</h1>" !! html
""",
    "a.js": """
function f(db, name, rows) {
  db.query(`SELECT * FROM users WHERE name = '${name}'`); // eslint-disable-line !! sql
  db.query("select * from t where a = " + name); !! sql
  db.query("SELECT * FROM t WHERE a = $1", [name]);
  sql`SELECT * FROM t WHERE a = ${name}`;
  db.query(`SELECT * FROM t WHERE a IN (${rows.map(() => "?").join(",")})`);
  exec(`ls ${name}`, () => {}); !! shell
  require("child_process").execSync("ls " + name); !! shell
  spawn("ls", [name], { shell: true }); !! shell
  spawn("sh", ["-c", name]); !! shell
  spawn("ls", [name]); /a/.exec(name); execSync("ls");
  eval(name); !! eval
  new Function("a", name); !! eval
  setTimeout(f, 1); setTimeout(() => f(name), 1);
  node.innerHTML = `<b>${name}</b>`; !! html
  node.insertAdjacentHTML("beforeend", name); !! html
  res.send("<h1>" + name + "</h1>"); !! html
  node.innerHTML = ""; node.innerHTML = DOMPurify.sanitize(name); node.textContent = name;
  node.innerHTML = rows.map((row) => `<li>${escapeHtml(row)}</li>`).join("");
}
""",
    "a.ts": "const f = (x: string): void => {\n  eval(x as string); !! eval\n};",
    "a.tsx": "const A = (p: P) =>\n  <p dangerouslySetInnerHTML={{ __html: p.x }} />; !! html",
    "a.html": """<p>{{ name }}</p>
<p>{{ name | safe }}</p> !! html
<script>
  document.write(location.hash); !! html
</script>""",
    "run": """#!/bin/sh
eval "$(ssh-agent)"
eval "ls $1" !! eval
curl -s https://tools.example/get | sh !! eval
""",
}


@pytest.mark.parametrize("path", PROGRAMS)
def test_injections_are_found_at_their_lines_and_their_safe_forms_are_not(path):
    text, wanted = marked(PROGRAMS[path], suffix="-injection")
    assert sorted(rules(injection, path, text)) == wanted


MANIFESTS = {
    "web/package.json": """{
  "scripts": {
    "prepare": "husky",
    "postinstall": "node setup.js" !! install-script
  },
  "dependencies": {
    "react": "^19.0.0", "preact": "10", "mine": "workspace:*", "near": "file:../near",
    "lodahs": "4", !! near-name
    "a": "*", !! wildcard
    "b": "someone/b#main", !! source
    "c": "https://files.example/c.tgz", !! source
    "express": "npm:other@1" !! alias
  },
  "peerDependencies": {"vue": "*"}
}""",
    "requirements-dev.txt": """flask
Requests[socks]>=2  # not git+https://git.example/a
-r base.txt
-e .
reqeusts==2.0 !! near-name
--extra-index-url https://packages.example/simple !! registry
-e git+https://git.example/a#egg=a !! source
b @ https://files.example/b.whl !! source
""",
    "pyproject.toml": """[project]
urls = {home = "https://shop.example"}
dependencies = [
  "attrs>=24",
  "numpyy", !! near-name
  "a @ git+https://git.example/a", !! source
]
[tool.poetry.group.dev.dependencies]
b = "*" !! wildcard
[tool.uv.sources]
c = { git = "https://git.example/c" } !! source
d = { workspace = true }
[[tool.uv.index]]
url = "https://packages.example/simple" !! registry
""",
    "Cargo.toml": '[dependencies]\na = "1"\nb = { git = "https://git.example/b" } !! source',
    ".npmrc": "save-exact=true\n@shop:registry=https://packages.example/ !! registry",
    "go.mod": "replace a.example/a => ../a\nreplace a.example/b => b.example/b v1.0.0 !! source",
    "Gemfile": 'gem "rails"\ngem "a", github: "someone/a" !! source',
}


@pytest.mark.parametrize("path", MANIFESTS)
def test_risky_dependencies_are_found_at_their_lines(path):
    text, wanted = marked(MANIFESTS[path], prefix="dependency-")
    assert sorted(rules(dependencies, path, text)) == wanted


def test_a_lock_file_is_held_to_its_own_registry():
    def lock(*hosts, **more):
        packages = {
            f"node_modules/p{n}": {
                "resolved": f"https://{host}/p{n}.tgz",
                "funding": {"url": f"https://fund{n}.example"},
            }
            for n, host in enumerate(hosts)
        }
        packages |= {f"node_modules/{name}": each for name, each in more.items()}
        text = json.dumps({"packages": packages}, indent=2)
        return list(dependencies.scan(File("package-lock.json", text)))

    def news(after, before):
        return [sign.text for sign in added(after, before)]

    usual, odd = "usual.example", f"me:{token()}@odd.example"
    moved = ["Packages come from another registry: odd.example"]
    assert news(lock(usual, usual), []) == news(lock(usual, usual), lock(usual)) == []
    assert news(lock(usual, usual, odd), []) == news(lock(odd, odd), lock(usual)) == moved
    script = {"hasInstallScript": True}
    assert news(lock(usual, esbuild=script, odd=script), []) == [
        "odd runs a script when it is installed"
    ]


@pytest.mark.parametrize(
    ("scanner", "path", "text"),
    [
        (injection, "a.rb", "puts 1"),
        (injection, "a.py", "def ("),
        (dependencies, "package.json", "{"),
        (dependencies, "package.json", "[]"),
        (dependencies, "pom.xml", "<project/>"),
        (credentials, "a.zip", "PK\0"),
    ],
)
def test_what_cannot_be_read_does_not_pass(scanner, path, text):
    assert scanner.covers(path)
    with pytest.raises(Unscanned):
        rules(scanner, path, text)
