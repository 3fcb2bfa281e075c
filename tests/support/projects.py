"""A small Python and a small Node project. Each has a dependency, tests and a web app.

The dependency is committed with the project, so that installing it needs no registry.
"""

import io
import json
import zipfile


def wheel(name, source):
    info = f"{name}-1.dist-info"
    members = {
        f"{name}.py": source,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for path, text in members.items():
            archive.writestr(zipfile.ZipInfo(path), text)
    return data.getvalue()


PYTHON = {
    "requirements.txt": "--no-index\n--find-links wheels\nmoney==1\n",
    "wheels/money-1-py3-none-any.whl": wheel("money", "def show(n):\n    return f'${n}'\n"),
    ".gitignore": "__pycache__\n",
    "till.py": "def total(prices):\n    return sum(prices)\n",
    "app.py": """\
import os
from http.server import BaseHTTPRequestHandler, HTTPServer

from money import show
from till import total


class Page(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"Total: {show(total([1, 2]))}".encode())


HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Page).serve_forever()
""",
    "tests/__init__.py": "",
    "tests/test_till.py": """\
import unittest

from money import show
from till import total


class Till(unittest.TestCase):
    def test_total(self):
        self.assertEqual(show(total([1, 2])), "$3")
""",
}

_NEEDS = {"name": "till", "dependencies": {"money": "file:vendor/money"}}
_SCRIPTS = {
    "build": "mkdir -p dist && cat till.js server.js > dist/all.js",
    "test": "node test.js",
    "start": "node server.js",
}
_PACKAGES = {
    "": _NEEDS,
    "node_modules/money": {"resolved": "vendor/money", "link": True},
    "vendor/money": {"version": "1.0.0"},
}
NODE = {
    "package.json": json.dumps({**_NEEDS, "scripts": _SCRIPTS}),
    "package-lock.json": json.dumps({"name": "till", "lockfileVersion": 3, "packages": _PACKAGES}),
    "vendor/money/package.json": json.dumps({"name": "money", "version": "1.0.0"}),
    "vendor/money/index.js": 'exports.show = (n) => "$" + n;\n',
    ".gitignore": "node_modules\ndist\n",
    "till.js": "exports.total = (prices) => prices.reduce((a, b) => a + b, 0);\n",
    "server.js": """\
const { show } = require("money");
const { total } = require("./till");

require("node:http")
  .createServer((_, response) => response.end(`Total: ${show(total([1, 2]))}`))
  .listen(process.env.PORT, "127.0.0.1");
""",
    "test.js": """\
const { show } = require("money");
const { total } = require("./till");

require("node:assert").equal(show(total([1, 2])), "$3");
""",
}
