"""People asking things. Each question carries a tag, which the scripted model's answer repeats."""

import re
import secrets
from contextlib import ExitStack, contextmanager

from tests.support import builtin
from tests.support.helix import Helix, eventually
from tests.support.mattermost.fixtures import open_site
from tests.support.model.script import Hold, Say, Use
from tests.support.model.server import ModelServer
from tests.support.postgres import skip_initdb

TAG = re.compile(r"\btag[0-9a-f]{8}\b")
_MESSAGE = re.compile(
    r"^\[helix (\w+) answer\][^\n]*\n(.*?)\n\[helix \1 (?:file|end)\]", re.S | re.M
)
_QUOTED_MESSAGE = re.compile(
    r"^[^>\n]* asks you:\n((?:> .*\n)*> .*)(?:\n\nAttached[\s\S]*)?\Z", re.M
)


def new_tag():
    return "tag" + secrets.token_hex(4)


def message_in(prompt):
    """The message that a prompt asks to have answered."""
    if quoted := _QUOTED_MESSAGE.search(prompt):  # a local seat's
        return re.sub("(?m)^> ", "", quoted[1])
    found = _MESSAGE.findall(prompt)
    return found[-1][1] if found else ""


def tag_in(text):
    found = TAG.search(text)
    return found[0] if found else None


class Script:
    """Answers `answer to TAG`, after any actions that were planned for that tag."""

    def __init__(self):
        self.plans = {}
        self.council = self.crew = None

    def __call__(self, request):
        if self.council and "council_agree" in message_in(request.prompt):
            return self.council(request)
        if self.crew and re.match(r"You are the \w+ of work order", message_in(request.prompt)):
            return self.crew(request)
        tag = tag_in(message_in(request.prompt))
        plan = self.plans.get(tag)
        if callable(plan):
            return plan(request)
        return plan.pop(0) if plan else Say(f"answer to {tag}")


class Team:
    """A Helix, its scripted model, and alice in a mapped channel."""

    def __init__(self, helix, channel=None):
        self.helix, self.site, self.model = helix, helix.site, helix.model
        self.alice = self.site.person("alice")
        self.channel = channel or self.site.channel(self.alice)
        self._names = {}

    def configure(self, seat=None, **settings):
        """Replace some of a seat's settings, or else whole tables."""
        (self.helix.config["seats"][seat] if seat else self.helix.config).update(settings)
        self.helix.save()
        return self.helix.call("reload")["changed"]

    def name_operators(self, *names):
        table = "mattermost" if "mattermost" in self.helix.config else "web"
        self.configure(**{table: {**self.helix.config[table], "operators": list(names)}})

    def say(self, text, root=None, by=None, channel=None):
        """Post just this text, with no tag."""
        by, channel = by or self.alice, channel or (root["channel"] if root else self.channel)
        return {**by.post(channel, text, root=root), "channel": channel, "by": by}

    def room(self, *seats, **options):
        """A new channel, into which alice has invited these seats."""
        return self.site.channel(self.alice, *seats, **options)

    def ask(self, text, *plan, channel=None, by=None, tag=None, **options):
        """Post the text, with a tag in place of `{}` or else at its end."""
        tag = tag or new_tag()
        self.model.script.plans[tag] = plan[0] if plan and callable(plan[0]) else list(plan)
        text = text.replace("{}", tag, 1) if "{}" in text else f"{text} {tag}"
        channel = channel or self.channel
        post = (by or self.alice).post(channel, text, **options)
        return {**post, "tag": tag, "channel": channel, "by": by or self.alice}

    def held(self, text, **where):
        """A question, and the hold that will keep the model thinking about it."""
        tag = new_tag()
        hold = Hold(Say(f"answer to {tag}"))
        return self.ask(text, hold, tag=tag, **where), hold

    def under_way(self, seat, **where):
        """Likewise, once its prompt is proven delivered."""
        question, hold = self.held(f"@{seat}", **where)
        assert hold.reached.wait(60)
        eventually(lambda: self.helix.trace(question)["turns"][0]["state"] == "delivered")
        return question, hold

    def said(self, channel, reader=None):
        """What the seats have posted there, each post with its `seat`."""
        for seat in self.helix.config["seats"].keys() - self._names.values():
            self._names[self.site.user_id(seat)] = seat
        posts = (reader or self.alice).posts(channel)
        return [
            {**p, "seat": self._names[p["user_id"]]} for p in posts if p["user_id"] in self._names
        ]

    def responses(self, question, topic=""):
        """The seats' posts for this question, by their outbox keys. Progress only if asked for."""
        key = re.compile(rf"{question['id']}:[^:]+:{topic or '(?!progress)'}")
        said = self.said(question["channel"], question["by"])
        return [post for post in said if key.match(post["props"].get("helix_key", ""))]

    def answers(self, question, count=1, topic="reply"):
        def probe():
            found = self.responses(question, topic)
            return found if len(found) >= count else None

        return eventually(probe, what=lambda: f"{self.responses(question)}\n{self.helix.log}")

    def answer(self, question):
        (post,) = self.answers(question)
        return post

    def notice(self, question, topic):
        (post,) = self.answers(question, topic=topic)
        assert post["root_id"] == (question["root_id"] or question["id"])
        return post["message"]

    def results(self, question):
        """What the model was told by its tools, once it has answered."""
        self.answer(question)
        return "\n".join(self.requests(question)[-1].tool_results)

    def use(self, tool, seat="ada", channel=None, **arguments):
        """What one of Helix's tools tells the seat."""
        return self.results(self.ask(f"@{seat}", Use(tool, arguments), channel=channel))

    def requests(self, question):
        return [r for r in self.model.requests if tag_in(message_in(r.prompt)) == question["tag"]]

    def prompt(self, question):
        self.answer(question)
        return self.requests(question)[-1].prompt

    def asked(self, post):
        """The seats that got a turn from a post."""
        return [turn["seat"] for turn in self.helix.trace(post)["turns"]]

    def answered_once_in_order(self, questions):
        for question in questions:
            self.answers(question)
        self.helix.quiet()
        tags = [question["tag"] for question in questions]
        texts = [post["message"] for post in self.said(questions[0]["channel"])]
        assert [text for text in texts if tag_in(text) in tags] == [f"answer to {t}" for t in tags]


@contextmanager
def open_team(directory, seats=None, *, chat="mattermost", site=None, up=True, **tables):
    with ExitStack() as stack:
        if chat == "mattermost":
            site = site or stack.enter_context(open_site())
        model = stack.enter_context(ModelServer(Script()))
        helix = stack.enter_context(Helix(directory, site, model, seats, **tables))
        if "database" not in tables:
            skip_initdb(helix.home.postgres)
        if site:
            team = Team(helix)
            helix.init(team.channel)
            if up:
                helix.up()
        else:
            helix.up()
            helix.site = stack.enter_context(builtin.Site(helix))
            team = Team(helix, helix.site.general)
        yield team
