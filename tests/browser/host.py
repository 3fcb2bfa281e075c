"""The plugin, in a page that stands in for Mattermost's web app (webapp/host)."""

import subprocess
from contextlib import contextmanager
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.browser.visitor import Visitor
from tests.support.helix import PROJECT
from tests.support.mattermost.client import PASSWORD, Site
from tests.support.mattermost.server import StandIn, bind
from tests.support.talk import open_team

_PACKAGES = PROJECT / "tests/programs/node_modules"


def build_host(directory):
    """Its files, by name."""
    for mode in ("production", "react-19"):
        options = "--config", "host/vite.config.ts", "--mode", mode, "--outDir", directory
        command = ["node_modules/.bin/vite", "build", "--logLevel", "error", *options]
        subprocess.run(command, cwd=PROJECT / "webapp", check=True)
    files = {path.name: path.read_bytes() for path in directory.iterdir()}
    for version, suffix in ((17, "-17"), (18, "")):
        files[f"react-{version}.js"] = b"\n".join(
            (_PACKAGES / f"{name}{suffix}/umd/{name}.production.min.js").read_bytes()
            for name in ("react", "react-dom")
        )
    return files


@contextmanager
def open_hosted_team(directory, seats):
    """A team whose Mattermost has the web app and the plugin. alice is an operator."""
    with (
        StandIn() as server,
        Site(server.url, server.admin_token) as site,
        bind(0) as reserved,  # the bundle must know the daemon's port
        open_team(directory, seats, site=site, web={"port": reserved.getsockname()[1]}) as team,
    ):
        server.webapp = build_host(directory / "host")
        team.name_operators("alice")
        yield team


class Member(Visitor):
    def __init__(self, context):
        super().__init__(context)
        self.sidebar = self.page.get_by_role("navigation", name="Helix")
        self.tree = self.sidebar.get_by_role("list", name="Workspaces")
        self.flat_list = self.page.get_by_role("list", name="Flat list")
        self.panel = self.page.get_by_role("complementary")
        self.box = self.page.get_by_role("textbox", name="Message")

    def open(self, person, channel, at=None, **options):
        query = urlencode({"user": person.name, "password": PASSWORD, **options})
        site = person.site
        self.page.goto(f"{at or site.url}/{site.team.name}/channels/{channel.name}?{query}")
        expect(self.box).to_be_visible()

    def row(self, name):
        return self.tree.get_by_title(name, exact=True)

    def listed(self, name):
        return self.flat_list.locator("li", has_text=name)

    def under(self, post):
        return self.page.locator(f"#post_{post['id']}")

    def poll(self):
        """Skips the wait for the next overview. The page's clock must have been installed."""
        self.page.clock.fast_forward(5000)
