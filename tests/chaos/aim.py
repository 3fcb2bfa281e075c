"""Times a fault: holds a live turn at the model while a target is found, then lets it go on."""

import time

MOMENTS = {"at any time": 4, "in mid-turn": 2, "in mid-tool": 1, "just after the answer": 3}
_TOOL_SECONDS = 3


class Aim:
    def __init__(self, run):
        self._run, self._held, self.room = run, None, None
        (self.moment,) = run.random.choices(list(MOMENTS), MOMENTS.values())

    def __enter__(self):
        run = self._run
        if self.moment != "at any time":
            trap = run.script.hold_next()
            run.wait(lambda: not trap.empty(), busy=True)
            self._held = trap.get()
            self.room = run.people.room_of[self._held.tag]
        return self

    def __exit__(self, *_):
        if self._held:
            self._held.release()

    def conversation(self):
        """The path of the held turn's actor."""
        for path, node in self._run.service.tree().items() if self._held else ():
            mine = path.startswith(f"seats/{self._held.seat}/")
            if mine and node["details"].get("room") == self.room.name:
                return path
        return None

    def arrive(self, tool="sleep 0.3"):
        """Return at the moment."""
        run = self._run
        match self.moment:
            case "at any time":
                time.sleep(run.random.uniform(0, 0.1))
                run.keep_busy()
            case "just after the answer":
                self._held.release()
                time.sleep(run.random.expovariate(1 / 0.03))
            case "in mid-tool":
                sign = f"began-{len(run.script.attempts)}"
                self._held.release(f"touch {sign}; {tool}")
                signs = run.helix.home.conversations.glob
                if not run.wait(lambda: any(signs(f"*/work/{sign}")), _TOOL_SECONDS):
                    self.moment = "before a tool began"
