"""An app to preview, and a browser's ways with it."""

import json
import re
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx2

from tests.support.crew import at_rest, start
from tests.support.helix import eventually

SERVER = r"""
const fs = require("node:fs");
const server = require("node:http").createServer((request, response) => {
  const url = new URL(request.url, "http://app"), asked = (name) => url.searchParams.get(name);
  switch (url.pathname) {
    case "/": return response.setHeader("content-type", "text/html").end("<h1>The till</h1>");
    case "/echo": return request.pipe(response);
    case "/drip": return response.write("first\n");
    case "/drop": return request.socket.destroy();
    case "/exit": console.log("the till is ```jammed``` @all"); process.exit(3);
    case "/set": return response.setHeader(asked("name"), asked("value")).end();
  }
  response.end(JSON.stringify({
    headers: request.headers,
    env: process.env,
    interfaces: Object.keys(require("node:os").networkInterfaces()),
    file: fs.existsSync(asked("file") ?? "") ? fs.readFileSync(asked("file"), "utf8") : null,
  }));
});
server.on("upgrade", (request, socket) => {
  const key = request.headers["sec-websocket-key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  const accept = require("node:crypto").createHash("sha1").update(key).digest("base64");
  socket.write("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
    `Sec-WebSocket-Accept: ${accept}\r\n\r\n\x81\x05hello`, "latin1");
  socket.on("error", () => {}).on("data", (frame) => {
    const text = frame.subarray(6).map((byte, at) => byte ^ frame[2 + (at % 4)]);
    socket.write(Buffer.concat([Buffer.from([0x81, text.length]), text]));
  });
});
require("node:child_process").spawn("sleep", ["1000"], { detached: true, stdio: "ignore" });
server.listen(process.env.PORT, "127.0.0.1");
"""


def app(start="node server.js"):
    package = {"name": "till", "scripts": {"start": start}}
    return {"package.json": json.dumps(package), "server.js": SERVER}


def ready_order(team, project, request="write note"):
    order = at_rest(team, start(team, project, request))
    assert order["state"] == "ready", order
    return SimpleNamespace(number=order["id"], id=order["channel"], commit=order["commit"])


def told(team, order, link, ending=""):
    """The one post about that preview's start or, with `-end`, about its end."""
    topic = f":preview-{urlsplit(link).hostname.partition('.')[0]}{ending}"

    def probe():
        keyed = ((post["props"]["helix_key"], post["message"]) for post in team.said(order))
        return [text for key, text in keyed if re.search(f"{topic}(:|$)", key)]

    (text,) = eventually(probe, what=lambda: team.helix.log[-5000:])
    return text


def show(team, order):
    link = team.helix.call("preview.start", order=order.number)["link"]
    assert link in told(team, order, link)
    return link


def command(team, text, channel, by=None):
    return team.notice(team.say(text, channel=channel, by=by), "chore")


class Browser(httpx2.Client):
    """It takes a name under `localhost` for loopback, as real ones do."""

    def __init__(self, link):
        address = urlsplit(link)
        base, host = f"http://127.0.0.1:{address.port}", {"Host": address.netloc}
        super().__init__(base_url=base, headers=host, trust_env=False, timeout=30)

    def login_command(self):
        door = self.get("/")
        assert door.status_code == 401
        return re.search("<code>(.*)</code>", door.text)[1]

    def log_in(self, team, order, by=None):
        assert "let in" in command(team, self.login_command(), order, by)
