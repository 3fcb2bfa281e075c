"""How long Chromium takes to draw a large tree and a large patch, both made up."""

import gzip
import shutil
import statistics
import tempfile
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

from playwright.sync_api import sync_playwright

from bench.stage import leave_the_network, show
from tests.browser.host import Member, open_hosted_team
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

# From the daemon's answer to the paint, with the tree's rows taken out of Mattermost's own list.
FIRST_TREE = f"""async () => {{
    const island = () => document.querySelector(".sidebar--left__icons > div")?.shadowRoot;
    window.drawn = (async () => {{
        while (!island()?.querySelector(".hx-tree-row")) await new Promise(requestAnimationFrame);
        const painted = await ({PAINTED})();
        const asked = performance.getEntriesByType("resource");
        return painted - asked.find((r) => r.name.endsWith("/overview")).responseEnd;
    }})();
}}"""


def node(number, kind, parent, channels=()):
    named = {"id": number, "name": f"{kind}-{number}", "kind": kind, "parent": parent}
    return {**named, "archived": False, "channels": list(channels), "settings": None}


def tree_of(channels):
    """One system of projects with ten channels each."""
    starts = range(0, len(channels), 10)
    projects = [node(2 + n, "project", 1, channels[n : n + 10]) for n in starts]
    return [node(1, "system", None), *projects]


def time_tree(visitor, state, count):
    """Every third channel is private, and unread."""
    channels = [
        {**state["channels"][0], "id": f"c{n}", "name": f"channel-{n}", "read_at": 0}
        | {"private": n % 3 == 0, "last_post_at": int(n % 3 == 0)}
        for n in range(count)
    ]
    everything = {**state, "channels": state["channels"] + channels}
    page = visitor.page
    page.route("**/api/state", lambda route: route.fulfill(json=everything))
    page.route("**/api/tree", lambda route: route.fulfill(json=tree_of(channels)))
    page.reload()
    root = page.get_by_title("system-1")
    for _ in range(ROUNDS):
        root.click()
        page.reload()  # folded, so that unfolding it is this page's first drawing
        visitor.box.click()
        yield root.evaluate(CLICK)
        assert page.locator("a.hx-tree-row").count() == count
    page.unroute_all()


def time_plugins_tree(member, team, count):
    """Every third channel is private."""
    home = team.alice.api("GET", f"/channels/{team.channel.id}")
    channels = [
        {**home, "id": f"c{n}", "name": f"channel-{n}", "display_name": f"Channel {n}"}
        | {"type": "O" if n % 3 else "P"}
        for n in range(count)
    ]
    tree = tree_of([{key: each[key] for key in ("id", "name")} for each in channels])
    overview = {"me": {"operator": True}, "tree": tree, "seats": [], "seated": [], "activity": {}}
    page, waiting = member.page, []
    page.route("**/users/*/channels", lambda route: route.fulfill(json=[home, *channels]))
    page.route("**/api/overview", lambda route: waiting.append(route))
    for _ in range(ROUNDS):
        member.open(team.alice, team.channel)
        member.box.click()  # the host has drawn its own list
        page.evaluate(FIRST_TREE)
        waiting.pop().fulfill(json=overview)
        yield page.evaluate("drawn")
        assert page.locator("a.hx-tree-row").count() == count
        assert page.locator(".SidebarChannel:visible").count() == 1
    page.unroute_all()


def measure_plugin(chromium, directory):
    with open_hosted_team(directory, {"helix": {"account": "local"}}) as team:
        member, loaded = Member(chromium.new_context()), []
        member.page.on("response", lambda response: loaded.append(response))
        member.open(team.alice, team.channel)
        size = sum(len(gzip.compress(r.body())) for r in loaded if "/static/plugins/" in r.url)
        for count in (10, 1000):
            report(f"the plugin, {count} channels", time_plugins_tree(member, team, count))
        show("the plugin at first, KB gzip", f"{size / 1000:.0f}", width=28)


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
        measure_plugin(chromium, Path(directory, "plugin"))


if __name__ == "__main__":
    main()
