"""When waiting on a program stops being ordinary.

A model may think for as long as it likes. All else has a deadline, or is at least reported.
"""

from enum import Enum, auto

from attrs import evolve, frozen

from protocols.transcript import Progress
from protocols.vendor import Activity, InputBox

_DIALOG_SECONDS = 2
_BLOCKED_DEADLINES = 10


class Alarm(Enum):
    BLOCKED = auto()
    """Something other than the input box has the keyboard: tell the room, and go on waiting."""
    SILENT = auto()
    """The program is at work, and has reported nothing for long: likewise."""
    STUCK = auto()
    """It will not get any further: end it, and let its transcript decide."""


@frozen
class Vigil:
    """Seconds spent in each kind of waiting, since it last looked like progress."""

    deadline: float
    patience: float
    _stalled: float = 0
    _in_dialog: float = 0
    _silent: float = 0

    @property
    def alarm(self) -> Alarm | None:
        if self._stalled >= self.deadline:
            return Alarm.STUCK
        if self._in_dialog >= _DIALOG_SECONDS:
            return Alarm.BLOCKED
        return Alarm.SILENT if self._silent >= self.patience else None

    def before_prompt(self, seconds: float, activity: Activity, box: InputBox) -> "Vigil":
        """Wait for the input box. An operator has ten deadlines in which to answer a dialog."""
        if activity is Activity.BUSY:  # with a turn of its own
            return evolve(self, silent=self._silent + seconds, in_dialog=0)
        if activity is Activity.IDLE and box is InputBox.HOLDS_TEXT:  # it would join the prompt
            return evolve(self, stalled=self._stalled + seconds * self.deadline / _DIALOG_SECONDS)
        # A program that has not said so may only be slow to start.
        weight = 1 if activity is Activity.DIALOG else _DIALOG_SECONDS / self.deadline
        return evolve(
            self,
            stalled=self._stalled + seconds / _BLOCKED_DEADLINES,
            in_dialog=self._in_dialog + seconds * weight,
        )

    def during_turn(
        self, seconds: float, activity: Activity, progress: Progress, may_be_compacting: bool
    ) -> "Vigil":
        if progress.delivered:
            stalling = activity is Activity.IDLE
        else:
            stalling = not (
                activity is Activity.BUSY and (progress.compacting or may_be_compacting)
            )
        return evolve(
            self,
            stalled=self._stalled + seconds * stalling,
            in_dialog=self._in_dialog + seconds if activity is Activity.DIALOG else 0,
            silent=self._silent + seconds,
        )

    def heard(self, progress: Progress) -> "Vigil":
        """The transcript has grown."""
        return evolve(self, silent=0, stalled=0 if progress.delivered else self._stalled)
