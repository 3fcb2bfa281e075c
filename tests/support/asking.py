"""A seat's requests, as people see them."""

import re

from tests.support.helix import eventually
from tests.support.model.script import Run

PROOF, ANSWER = Run("echo $((6 * 7007))"), "42042"
"""A command, and what only running it can give."""


def pending(team, question, number=1):
    """The post to answer, of the question's first or later request."""

    def probe():
        posts = team.responses(question, "ask")
        codes = list(dict.fromkeys(map(code_of, posts)))
        last = [post for post in posts if code_of(post) in codes[number - 1 : number]][-1:]
        return last and last[0]["message"].endswith(("minutes.", "answer.")) and last[0]

    return eventually(probe, what=lambda: f"{team.responses(question)}\n{team.helix.log}")


def code_of(post):
    return re.search(r":ask-(\w+):", post["props"]["helix_key"])[1]


def closed_as(team, question, words):
    eventually(lambda: any(words in post["message"] for post in team.responses(question, "ask")))
