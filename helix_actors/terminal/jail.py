"""Confinement: the command line and environment under which a vendor's program runs."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from attrs import field, frozen

from helix_actors.terminal import profile
from helix_actors.terminal.program import Program
from protocols.vendor import Launch, Session

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
# /etc holds the host's secrets too, which a daemon run as root could read.
_SYSTEM_SETTINGS = (
    "alternatives", "ca-certificates", "crypto-policies", "gai.conf", "group", "host.conf",
    "hosts", "ld.so.cache", "localtime", "nsswitch.conf", "os-release", "passwd", "pki/ca-trust",
    "pki/tls/certs", "protocols", "resolv.conf", "services", "ssl/cert.pem", "ssl/certs",
    "ssl/openssl.cnf", "terminfo",
)  # fmt: skip
_PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
# The network is shared: the program must reach its vendor.
_ISOLATION = (
    *("--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts"),
    *("--cap-drop", "ALL", "--die-with-parent"),
    *("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"),
)
_UNPRIVILEGED = "65534"


@frozen
class Command:
    argv: Sequence[str]
    env: Mapping[str, str] = field(repr=False)
    cwd: Path


@frozen
class Jail:
    bubblewrap: str | None
    problem: str | None = None
    """Why programs run unconfined, and so without tools."""
    private: Sequence[Path] = ()
    """Helix's own files, to be hidden even where they lie within a system directory."""

    @classmethod
    def probe(cls, private: Iterable[Path] = ()) -> "Jail":
        bubblewrap = shutil.which("bwrap")
        if bubblewrap is None:
            return cls(None, "bubblewrap is not installed; install the `bubblewrap` package")
        argv = [bubblewrap, *_ISOLATION, *_system_mounts(), "/bin/sh", "-c", ":"]
        trial = subprocess.run(argv, capture_output=True, text=True, env={}, check=False)
        if trial.returncode:
            why = " ".join(trial.stderr.split())
            return cls(None, f"bubblewrap cannot run ({why}); allow it to create user namespaces")
        return cls(bubblewrap, private=[path.resolve() for path in private])

    def command(self, program: Program, session: Session, launch: Launch) -> Command:
        """Prepare the conversation's directories, and return what starts its program."""
        home = Path(session.profile)
        for directory in (home, session.workdir, session.inbox, session.account.directory):
            Path(directory).mkdir(mode=0o700, parents=True, exist_ok=True)
        profile.prepare(home, launch)
        argv = [str(program.executable), *launch.args]
        if self.bubblewrap:
            mounts = self._mounts(program, session, profile.mount_points(home, launch))
            argv = [self.bubblewrap, *_ISOLATION, *_identity(), *mounts, "--", *argv]
        # Secrets travel in the environment: anyone on the host can read a command line.
        return Command(argv, {**environment(program, home), **launch.env}, Path(session.workdir))

    def _mounts(self, program: Program, session: Session, binds: Mapping[Path, Path]) -> list[str]:
        mounts = _system_mounts()
        shown = [*map(Path, _SYSTEM), *program.files]
        for path in program.files:
            mounts += ["--ro-bind", str(path), str(path)]
        for path in self.private:
            if path.exists() and any(path.is_relative_to(tree) for tree in shown):
                mounts += ["--tmpfs"] if path.is_dir() else ["--ro-bind", os.devnull]
                mounts.append(str(path))
        writable = [session.profile, session.workdir]
        if session.account.api_key is None:
            writable.append(session.account.directory)
        for directory in writable:
            mounts += ["--bind", str(directory), str(directory)]
        mounts += ["--ro-bind", str(session.inbox), str(session.inbox)]
        for target, source in binds.items():
            mounts += ["--bind", str(source), str(target)]
        return mounts


def environment(program: Program, home: Path) -> dict[str, str]:
    """All that a program inherits. Only the way out to the network comes from the daemon's own."""
    return {
        "HOME": str(home),
        "TMPDIR": str(home / "tmp"),
        "PATH": program.search_path,
        "TERM": "xterm-256color",
        "LANG": "C.UTF-8",
        **{name: value for name, value in os.environ.items() if name.upper() in _PROXY_VARIABLES},
    }


def _system_mounts() -> list[str]:
    paths = (*_SYSTEM, *(f"/etc/{name}" for name in _SYSTEM_SETTINGS))
    return [word for path in paths for word in ("--ro-bind-try", path, path)]


def _identity() -> list[str]:
    # Claude Code will not run tools unattended as root.
    return ["--uid", _UNPRIVILEGED, "--gid", _UNPRIVILEGED] if os.geteuid() == 0 else []
