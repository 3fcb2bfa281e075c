"""How long Chromium takes to draw a large tree and a large patch, both made up."""

import shutil
import statistics
import tempfile
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

from playwright.sync_api import sync_playwright

from bench.stage import leave_the_network, show
from tests.browser.visitor import Visitor
from tests.support.talk import open_team

ROUNDS = 9
MEGABYTE = 1_000_000
# A message posted in an animation frame arrives once that frame has been painted.
PAINTED = """() => new Promise((resolve) => requestAnimationFrame(() => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(performance.now());
    port2.postMessage(0);
}))"""
CLICK = f"""async (button) => {{
    const began = performance.now();
    button.click();
    return await ({PAINTED})() - began;
}}"""
OPEN_BRANCH = f"""async (branch) => {{
    performance.clearResourceTimings();
    location.hash = `#/operator/workspaces/1/${{branch}}`;
    while (!document.querySelector(".hx-diff")) await new Promise(requestAnimationFrame);
    const painted = await ({PAINTED})();
    const answer = performance.getEntriesByType("resource").find((r) => r.name.endsWith(".diff"));
    return painted - answer.responseEnd;
}}"""


def node(number, kind, parent, channels=()):
    named = {"id": number, "name": f"{kind}-{number}", "kind": kind, "parent": parent}
    return {**named, "archived": False, "channels": list(channels), "settings": None}


def time_tree(visitor, state, count):
    """One system of projects with ten channels each. Every third is private, and unread."""
    channels = [
        {**state["channels"][0], "id": f"c{n}", "name": f"channel-{n}", "read_at": 0}
        | {"private": n % 3 == 0, "last_post_at": int(n % 3 == 0)}
        for n in range(count)
    ]
    projects = [node(2 + n, "project", 1, channels[n : n + 10]) for n in range(0, count, 10)]
    everything = {**state, "channels": state["channels"] + channels}
    page = visitor.page
    page.route("**/api/state", lambda route: route.fulfill(json=everything))
    page.route(
        "**/api/tree", lambda route: route.fulfill(json=[node(1, "system", None), *projects])
    )
    page.reload()
    root = page.get_by_title("system-1")
    for _ in range(ROUNDS):
        root.click()
        page.reload()  # folded, so that unfolding it is this page's first drawing
        visitor.box.click()
        yield root.evaluate(CLICK)
        assert page.locator("a.hx-tree-row").count() == count
    page.unroute_all()


def patch_of(files, line):
    lines = max(1, (MEGABYTE // files - 50) // (len(line) + 2))
    body = f"@@ -0,0 +1,{lines} @@\n" + f"+{line}\n" * lines
    return "".join(f"diff --git a/{n}.py b/{n}.py\n{body}" for n in range(files))


def time_patch(visitor, patch):
    page, diff = visitor.page, {"commit": "0" * 40, "cut": False, "patch": patch}
    page.route("**/workspace.list", lambda route: route.fulfill(json=[node(1, "project", None)]))
    page.route("**/workspace.diff", lambda route: route.fulfill(json=diff))
    for _ in range(ROUNDS):
        visitor.operate("Workspaces")
        yield page.evaluate(OPEN_BRANCH, "branch")


def report(name, times):
    times = list(times)
    show(name, f"{statistics.median(times):.0f}", f"{max(times):.0f}", width=28)


def main():
    leave_the_network()
    with (
        tempfile.TemporaryDirectory() as directory,
        redirect_stdout(StringIO()),  # the daemon's log
        open_team(Path(directory), {"helix": {"account": "local"}}, chat="built-in") as team,
        sync_playwright() as playwright,
    ):
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        visitor = Visitor(chromium.new_context())
        visitor.log_in(team.helix.call("person.invite")["link"])
        show("ms until painted", "median", "worst", width=28)
        state = team.site.admin.api("GET", "/state")
        for count in (10, 1000):
            report(f"a tree of {count} channels", time_tree(visitor, state, count))
        visitor.page.reload()
        code = "    total = sum(item.price for item in items)"
        for name, files, line in [
            ("100 files", 100, code),
            ("10,000 files", 10_000, code),
            ("500,000 lines", 1, ""),
            ("one line", 1, code * (MEGABYTE // len(code))),
        ]:
            report(f"a 1 MB patch, {name}", time_patch(visitor, patch_of(files, line)))


if __name__ == "__main__":
    main()
