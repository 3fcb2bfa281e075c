"""Git repositories that a test makes, as a person would."""

import os
import subprocess

PERSON = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{
        f"GIT_{who}_{what}": "alice"
        for who in ("AUTHOR", "COMMITTER")
        for what in ("NAME", "EMAIL")
    },
}


def git(directory, *words):
    done = subprocess.run(
        ["git", "-C", directory, *words], env=PERSON, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    git(directory, "add", "--all", "--force")
    git(directory, "commit", "--message", "By a person")
    return git(directory, "rev-parse", "HEAD")


def repository(directory, files=None, *options):
    directory.mkdir(parents=True)
    git(directory, "init", "--initial-branch=trunk", *options)
    if files:
        commit(directory, files)
    return directory
