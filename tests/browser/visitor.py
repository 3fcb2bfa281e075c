"""A person at the page, who finds things by their roles and labels, as a screen reader does."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.support.talk import new_tag

PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}

_TOKEN = "JSON.parse(localStorage.getItem('helix:/:token'))"
_FETCH = f"""async ([method, path, body]) => {{
    const headers = {{ Authorization: `Bearer ${{{_TOKEN}}}`, "Content-Type": "application/json" }};
    body &&= JSON.stringify(body);
    const answer = await fetch(`api/${{path}}`, {{ method, headers, body }});
    return [answer.status, await answer.json()];
}}"""
_LISTEN = f"""([path, hello]) => new Promise((resolve) => {{
    const socket = new WebSocket(`ws://${{location.host}}/api/${{path}}`), heard = [];
    socket.onopen = () => socket.send(JSON.stringify({{ ...hello, token: {_TOKEN} }}));
    socket.onmessage = (event) => heard.push(JSON.parse(event.data));
    socket.onclose = () => resolve(heard);
}})"""


class Visitor:
    def __init__(self, context):
        self.name = self.link = None
        self.errors = []
        self.page = context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda m: m.type == "error" and self.errors.append(m.text))
        self.sidebar = self.page.get_by_role("navigation", name="Channels")
        self.channel = self.region("Channel")
        self.thread = self.region("Thread")
        self.title = self.page.get_by_role("heading", level=1).first
        self.dialog = self.page.get_by_role("dialog")
        self.box = self.channel.get_by_role("textbox", name=re.compile("^Message"))

    def log_in(self, link):
        self.link = link
        self.page.goto(link)
        expect(self.box).to_be_visible()

    def region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def click(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()

    def post(self, text, pane=None):
        """The post whose own words include the text."""
        words = self.page.locator(".markdown", has_text=text)
        return (pane or self.channel).get_by_role("article").filter(has=words)

    def say(self, text, pane=None):
        box = (pane or self.channel).get_by_role("textbox")
        box.fill(text)
        self.click("Send", pane or self.channel)
        expect(box).to_be_empty()

    def act_on(self, post, action):
        post.hover()
        self.click(action, post)

    def new_channel(self, *members, private=False):
        """Make one with @helix in it, enter it, and return its name."""
        name = new_tag()
        self.click("New channel")
        self.dialog.get_by_label("Name").fill(name)
        self.dialog.get_by_label("Private").set_checked(private)
        for member in members:
            self.dialog.get_by_role("checkbox", name=member).check()
        self.click("Create")
        expect(self.title).to_have_text(name)
        return name

    def enter(self, name):
        self.sidebar.get_by_role("link", name=name).click()
        expect(self.title).to_have_text(name)

    def operate(self, panel):
        self.enter("Operator")
        tabs = self.page.get_by_role("navigation", name="Operator")
        self.click(panel, tabs)
        expect(tabs.locator("[aria-current=page]")).to_have_text(panel)

    def fetch(self, method, path, body):
        """The status and the answer, for a request that a script in this page makes."""
        return self.page.evaluate(_FETCH, [method, path, body])

    def listen(self, path, **hello):
        """Likewise, all that a socket says before it closes."""
        return self.page.evaluate(_LISTEN, [path, hello])

    @contextmanager
    def failing_requests(self):
        """Chromium logs each request that fails. In this block, that is expected."""
        yield
        self.page.evaluate("0")  # lets the last reports arrive
        failure = re.compile("Failed to load resource|WebSocket connection to")
        self.errors[:] = [error for error in self.errors if not failure.match(error)]
