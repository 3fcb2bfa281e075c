"""An operator at `helix seat attach`."""

from ptyprocess import PtyProcessUnicode


class Viewer:
    def __init__(self, helix, *words):
        argv = helix.argv("seat", "attach", *words)
        self._pty = PtyProcessUnicode.spawn(argv, env=helix.env, dimensions=(50, 130))

    def sees(self, text):
        shown = ""
        while text not in shown:
            shown += self._pty.read(65536)

    def types(self, text):
        self._pty.write(text)
        self.sees(text)

    def leaves(self):
        self._pty.write("\x1d")
        self.sees("\x1b[?1049l")
        assert self._pty.wait() == 0
