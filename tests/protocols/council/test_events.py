"""Stored councils must open in every later release. Add to this record, and never change it."""

import json
from typing import get_args

from protocols.council import events as e
from protocols.council import views
from protocols.council.state import Council

STORED = json.loads(r"""[
["Opened", {"by": "alice", "question": "Shard?", "roles": {"bo": "", "ada": "the sceptic"},
            "turns": 12, "minutes": 60, "tokens": 5000000, "documents": ["schema.sql"]}],
["Woken", {"seat": "ada", "asked_again": false}],
["Found", {"seat": "ada", "text": "It is big."}],
["Proposed", {"seat": "ada", "text": "abc", "base": 0}],
["Challenged", {"seat": "bo", "text": "No.", "seen": 4}],
["Withdrew", {"seat": "bo", "challenge": 5, "seen": 5}],
["Commented", {"by": "bob", "text": "Costs?"}],
["Rested", {"seat": "ada", "through": 4, "tokens": 900, "failed": false}],
["Added", {"by": "alice", "seat": "cy", "role": "the accountant"}],
["Removed", {"by": "alice", "seat": "cy"}],
["Paused", {"by": "alice"}],
["Resumed", {"by": "alice"}],
["CommentsClosed", {"by": "alice"}],
["GaveUp", {"reason": "its 60 minutes ran out"}],
["Reopened", {"by": "alice", "question": "Try again.", "goal": "outcome"}],
["Agreed", {"seat": "ada", "version": 1, "digest": "ba7816bf8f01", "seen": 15}],
["Agreed", {"seat": "bo", "version": 1, "digest": "ba7816bf8f01", "seen": 16}],
["Closed", {}],
["Reopened", {"by": "alice", "question": "Plan it.", "goal": "plan"}],
["Proposed", {"seat": "bo", "base": 1, "text":
  "{\"steps\":[{\"id\":\"a\",\"title\":\"T\",\"details\":\"\",\"depends_on\":[],\"checks\":[\"C\"]}]}"}],
["Cancelled", {"by": "alice"}]
]""")


def folded(count):
    council = Council()
    for kind, fields in STORED[:count]:
        council = council.after(e.decode(kind, fields), 0)
    return council


def test_every_kind_of_event_is_stored_as_it_always_was():
    assert {kind for kind, _ in STORED} == {kind.__name__ for kind in get_args(e.Event)}
    assert json.loads(json.dumps([e.encode(e.decode(*row)) for row in STORED])) == STORED


def test_a_stored_agreement_means_what_it_did():
    panel = views.panel(folded(18))
    assert (panel["phase"], panel["version"]["digest"][:12]) == ("agreed", "ba7816bf8f01")
    assert [(s["name"], s["agrees"]) for s in panel["seats"]] == [("ada", True), ("bo", True)]
    assert [(c["number"], c["fate"]) for c in panel["challenges"]] == [(5, "withdrawn")]


def test_a_stored_plan_still_reads():
    panel = views.panel(folded(len(STORED)))
    assert (panel["phase"], panel["goal"]) == ("cancelled", "plan")
    assert panel["version"]["markdown"] == "1. **T** (`a`)\n   - Check: C"
