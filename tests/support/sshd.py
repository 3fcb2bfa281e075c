"""Another host: a real sshd on loopback, whose one user cannot see the daemon's home."""

import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.support.helix import PROJECT, directory_of, eventually, living
from tests.support.programs import INSTALLED

HOST = "far"
"""Its alias in the daemon's SSH configuration. `stranger` is the same, with its key unknown."""
_USER = "outpost"


def _script(path, *words):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n')
    path.chmod(0o755)


def _key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


class Sshd:
    def __init__(self, directory, helix):
        self.directory, self._helix = directory, helix
        self.home = directory / "home of outpost"
        self.state = self.home / ".local/share/helix/outpost"
        self.process = None
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._furnish_host()
        self._furnish_client()

    def _furnish_host(self):
        python = "env", f"PYTHONPATH={PROJECT}", sys.executable
        _script(self.home / "bin/helix", *python, "-m", "helix_actors")
        path = ":".join(map(str, [INSTALLED, *map(directory_of, ("node", "bwrap"))]))
        (self.home / ".profile").write_text(
            f'printf "Welcome!"\nexport PATH="$HOME/bin:{path}:/usr/bin:/bin"\n'
        )
        (self.directory / "passwd").write_text(f"{_USER}:x:1000:1000::{self.home}:/bin/sh\n")
        (self.directory / "authorized").write_text(_key(self.directory / "user"))
        (self.directory / "sshd_config").write_text(
            f"""ListenAddress 127.0.0.1:{self.port}
                HostKey {self.directory}/host
                AuthorizedKeysFile {self.directory}/authorized
                AllowTcpForwarding no
                PasswordAuthentication no
                PidFile none
                StrictModes no
            """
        )

    def _furnish_client(self):
        (self.directory / "known").write_text(f"{HOST} {_key(self.directory / 'host')}")
        (config := self.directory / "ssh_config").write_text(
            f"""Host {HOST} keyless
                    HostKeyAlias {HOST}
                Host keyless
                    User nobody-at-all
                Host *
                    HostName 127.0.0.1
                    Port {self.port}
                    User {_USER}
                    IdentityFile {self.directory}/user
                    IdentitiesOnly yes
                    UserKnownHostsFile {self.directory}/known
                    GlobalKnownHostsFile /dev/null
                    StrictHostKeyChecking no
            """
        )
        _script(self._helix.directory / "bin/ssh", shutil.which("ssh"), "-F", config)

    def start(self):
        view = [
            *("--dev-bind", "/", "/", "--tmpfs", self._helix.home.state),
            *("--ro-bind", self.directory / "passwd", "/etc/passwd"),
            *("--dev-bind", "/dev/null", "/etc/profile"),
            # Terminals of its own, with no `tty` group to give them to.
            *("--dev", "/dev", "--dev-bind", "/dev/null", "/etc/group"),
        ]
        sshd = Path(shutil.which("sshd") or "/usr/sbin/sshd").absolute()
        with (log := self.directory / "sshd.log").open("w") as file:
            self.process = subprocess.Popen(
                [
                    *("bwrap", "--unshare-user", "--uid", "1000", "--gid", "1000", *view),
                    *("--die-with-parent", sshd, "-De", "-f", self.directory / "sshd_config"),
                ],
                env={"PATH": f"{directory_of('bwrap')}:/usr/bin:/bin"},
                stdin=subprocess.DEVNULL,
                stderr=file,
            )
        eventually(lambda: "Server listening" in log.read_text(), what=log.read_text)

    def stop(self):
        family = psutil.Process(self.process.pid).children(recursive=True)
        for process in living(process for process in family if process.name().startswith("sshd")):
            process.kill()
        self.process.wait()
        eventually(lambda: not living(family), what=lambda: living(family))

    def sessions(self):
        """Every process of every connection."""
        (server,) = psutil.Process(self.process.pid).children()
        return living(server.children(recursive=True))


@contextmanager
def open_sshd(directory, helix):
    directory.mkdir(exist_ok=True)
    (sshd := Sshd(directory, helix)).start()
    try:
        yield sshd
    finally:
        sshd.stop()
