"""Confinement: the command line and environment under which a vendor's program runs."""

import os
import secrets
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from attrs import evolve, field, frozen

from helix_actors.terminal import profile
from helix_actors.terminal.folder import Folder
from helix_actors.terminal.program import Program
from protocols.vendor import Account, Launch, Link, Session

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

    def command(
        self, program: Program, session: Session, launch: Launch, borrowed: Sequence[Path] = ()
    ) -> Command:
        """Prepare the conversation's directories, and return what starts its program."""
        account = [] if session.account.api_key else [Path(session.account.directory)]
        for directory in (*account, Path(session.inbox)):
            profile.make_usable(directory)
        places = Path(session.profile), Path(session.workdir)
        command = self.confine(program, launch, *places, account, [Path(session.inbox), *borrowed])
        return _without_proxy_for(session.link, command) if session.link else command

    def tool(self, program: Program, folder: Folder, launch: Launch) -> Command:
        """A command of a local model's, which sees no transcript and no credential."""
        assert self.bubblewrap
        profile.make_usable(folder.inbox)
        readable = [folder.inbox, *folder.borrowed]
        return self.confine(program, launch, folder.path / "home", folder.workdir, (), readable)

    def login(self, program: Program, account: Account, launch: Launch) -> Command:
        """A login is confined too: a seat with tools can leave settings in the account."""
        home = Path(account.directory)
        return self.confine(program, launch, home, home)

    def confine(
        self,
        program: Program,
        launch: Launch,
        home: Path,
        workdir: Path,
        writable: Sequence[Path] = (),
        readable: Sequence[Path] = (),
        *,
        network: bool = True,
    ) -> Command:
        profile.make_usable(home)
        profile.make_enterable(workdir)
        profile.prepare(home, launch)
        argv = [str(program.executable), *launch.args]
        if self.bubblewrap:
            mounts = [
                *_system_mounts(),
                *_mounts("--ro-bind", program.files),
                *self._masks([*map(Path, _SYSTEM), *program.files]),
                *_mounts("--bind", [home, workdir, *writable]),
                *_mounts("--ro-bind", readable),
            ]
            for target, source in profile.mount_points(home, launch).items():
                mounts += ["--bind", str(source), str(target)]
            for name in launch.hidden:
                mounts += _hiding(workdir / name)
            isolation = [*_ISOLATION, *_identity(), *([] if network else ["--unshare-net"])]
            argv = [self.bubblewrap, *isolation, *mounts, "--chdir", str(workdir), "--", *argv]
        # Secrets travel in the environment: anyone on the host can read a command line.
        return Command(argv, {**environment(program, home), **launch.env}, workdir)

    def bare(
        self, own: Mapping[str, Path], readable: Sequence[Path], *, network: bool
    ) -> list[str]:
        """Bubblewrap with options. Each of `own` is writable, at the path that is its key."""
        assert self.bubblewrap
        return [
            *(self.bubblewrap, *_ISOLATION, *_identity(), *([] if network else ["--unshare-net"])),
            *(word for name, path in own.items() for word in ("--bind", str(path), name)),
            *_system_mounts(),
            *_mounts("--ro-bind", readable),
            *self._masks([*map(Path, _SYSTEM), *readable]),
        ]

    def _masks(self, shown: Sequence[Path]) -> Iterator[str]:
        for path in self.private:
            if path.exists() and any(path.is_relative_to(tree) for tree in shown):
                yield from ["--tmpfs"] if path.is_dir() else ["--ro-bind", os.devnull]
                yield str(path)


def _mounts(how: str, paths: Iterable[Path | str]) -> list[str]:
    return [word for path in paths for word in (how, str(path), str(path))]


def _hiding(path: Path) -> list[str]:
    """What has that name may be a person's own, so it is never removed."""
    if path.is_symlink():  # a mount would follow it
        path.rename(f"{path}.aside-{secrets.token_hex(4)}")
    if path.exists() and not path.is_dir():
        return _mounts("--ro-bind", [path])
    path.mkdir(exist_ok=True)
    return ["--tmpfs", str(path), "--remount-ro", str(path)]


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


def _without_proxy_for(link: Link, command: Command) -> Command:
    """A proxy cannot reach Helix's loopback, and must not see its token."""
    direct = [command.env.get("NO_PROXY"), command.env.get("no_proxy"), urlsplit(link.url).hostname]
    hosts = "*" if "*" in direct else ",".join(filter(None, direct))
    return evolve(command, env={**command.env, "NO_PROXY": hosts, "no_proxy": hosts})


def _system_mounts() -> list[str]:
    return _mounts("--ro-bind-try", [*_SYSTEM, *(f"/etc/{name}" for name in _SYSTEM_SETTINGS)])


def _identity() -> list[str]:
    # Claude Code will not run tools unattended as root.
    return ["--uid", _UNPRIVILEGED, "--gid", _UNPRIVILEGED] if os.geteuid() == 0 else []
