import pytest

from protocols.transcript import Progress
from protocols.vendor import Activity, InputBox
from protocols.vigil import Alarm, Vigil

VIGIL = Vigil(deadline=30, patience=600)
TYPED = Progress("p")
COMPACTING = Progress("p", compacting=True)
DELIVERED = Progress("p", delivered=True)


@pytest.mark.parametrize(
    ("activity", "box", "seconds", "earlier", "alarm"),
    [
        (Activity.BUSY, InputBox.EMPTY, 600, None, Alarm.SILENT),
        (Activity.IDLE, InputBox.HOLDS_TEXT, 2, None, Alarm.STUCK),
        (Activity.DIALOG, InputBox.ABSENT, 2, None, Alarm.BLOCKED),
        (Activity.DIALOG, InputBox.ABSENT, 300, Alarm.BLOCKED, Alarm.STUCK),
        (Activity.STARTING, InputBox.ABSENT, 30, None, Alarm.BLOCKED),
    ],
)
def test_when_waiting_for_the_input_box_raises_an_alarm(activity, box, seconds, earlier, alarm):
    assert VIGIL.before_prompt(seconds - 0.1, activity, box).alarm is earlier
    assert VIGIL.before_prompt(seconds + 0.1, activity, box).alarm is alarm


@pytest.mark.parametrize(
    ("activity", "progress", "unseen", "seconds", "alarm"),
    [
        (Activity.BUSY, TYPED, False, 29, None),
        (Activity.BUSY, TYPED, False, 30, Alarm.STUCK),
        (Activity.BUSY, TYPED, True, 599, None),
        (Activity.BUSY, COMPACTING, False, 599, None),
        (Activity.IDLE, COMPACTING, True, 30, Alarm.STUCK),
        (Activity.BUSY, DELIVERED, False, 599, None),
        (Activity.BUSY, DELIVERED, False, 10**6, Alarm.SILENT),
        (Activity.DIALOG, DELIVERED, False, 10**6, Alarm.BLOCKED),
        (Activity.IDLE, DELIVERED, False, 30, Alarm.STUCK),
    ],
)
def test_when_a_turn_raises_an_alarm(activity, progress, unseen, seconds, alarm):
    assert VIGIL.during_turn(seconds, activity, progress, unseen).alarm is alarm


def test_only_delivery_resets_the_deadline():
    late = VIGIL.during_turn(30, Activity.IDLE, TYPED, False)
    assert late.heard(TYPED).alarm is Alarm.STUCK
    assert late.heard(DELIVERED).alarm is None


def test_an_answered_dialog_and_a_broken_silence_are_forgotten():
    blocked = VIGIL.during_turn(600, Activity.DIALOG, DELIVERED, False)
    working = blocked.during_turn(1, Activity.BUSY, DELIVERED, False)
    assert working.alarm is Alarm.SILENT
    assert working.heard(DELIVERED).alarm is None
