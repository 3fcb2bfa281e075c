"""The faults. Each returns what it struck, or None if it struck nothing."""

import re
import time
from contextlib import suppress

import psutil

from helix_actors.errors import HelixError
from tests.support.helix import VENDORS, living

_HIT_SECONDS = 5


def kill_daemon(run):
    with run.aim() as aim:
        aim.arrive(tool="tail -f /dev/null")  # would be an orphan for ever
        alive = run.helix.process.poll() is None
        run.service.kill()
        run.mark()
    for _ in range(run.random.randrange(4)):
        run.people.mention()
    run.service.start()
    return aim.moment if alive else None


def kill_program(run):
    with run.aim() as aim:
        ptys = {p: node for p, node in run.service.tree().items() if p.endswith("/pty")}
        path = aim.conversation() or run.pick([p.removesuffix("/pty") for p in ptys])
        inside = _descendants(ptys.get(f"{path}/pty"))
        program = next((process for process in inside if _name(process) != "bwrap"), None)
        aim.arrive()
        return _kill(program) and f"{path}, {aim.moment}"


def kill_postmaster(run):
    with run.aim() as aim:
        server = _process(run.service.tree().get("database/postgres"))
        aim.arrive()
        return _kill(server) and aim.moment


def kill_backend(run):
    with run.aim() as aim:
        backend = run.pick(_descendants(run.service.tree().get("database/postgres")))
        aim.arrive()
        return _kill(backend) and aim.moment


def crash_actor(run):
    with run.aim() as aim:
        if (path := _pick_actor(run, aim)) is None:
            return None
        aim.arrive()
        offset = run.helix.log_file.stat().st_size
        with suppress(HelixError):  # the control socket may go down with it
            run.helix.crash(path)
        run.mark()

    def logged():
        with run.helix.log_file.open("rb") as log:
            log.seek(offset)
            return re.search(rb"actor\.crashed .*InjectedFault", log.read())

    return run.wait(logged, _HIT_SECONDS) and f"{path or 'root'}, {aim.moment}"


def cut_socket(run, *, resumable=True):
    seat = run.random.choice([*VENDORS, None])
    with run.aim() as aim:
        aim.arrive()
        if not run.server.sockets(seat):
            return None
        run.server.cut_sockets(seat, resumable=resumable)
    run.people.mention()
    return f"{seat or 'all'}, {aim.moment}"


def cut_socket_for_good(run):
    return cut_socket(run, resumable=False)


def restart_server(run, seconds=0):
    with run.aim() as aim:
        aim.arrive()
        connected = run.server.sockets()
        run.server.stop()
        run.mark()
    time.sleep(seconds)
    run.server.start()
    run.people.mention()
    return aim.moment if connected else None


def server_outage(run):
    return restart_server(run, run.random.uniform(0.2, 1))


def lose_response(run):
    return _await_hit(run, run.server.lose_next_response(bots_only=True), "POST /posts")


def lose_response_and_cache(run):
    """The server forgets pending ids until the next fault, so it would take a repeat."""
    run.server.pending_lifetime = 0
    return lose_response(run)


def refuse(run, status):
    method, path = run.random.choice([("POST", "/posts")] * 3 + [("GET", "/.*")])
    times, wait = run.random.randint(1, 3), run.random.choice([0, 0, 0, 1])
    fault = run.server.fail_next(method, path, status, times, bots_only=True, retry_after=wait)
    if method == "GET":  # Helix reads only when it has missed something
        run.server.cut_sockets(run.random.choice(VENDORS), resumable=False)
    return _await_hit(run, fault, f"{method} {path}")


def http_429(run):
    return refuse(run, 429)


def http_500(run):
    return refuse(run, 500)


WEIGHTS = {
    kill_daemon: 5,
    kill_program: 15,
    kill_postmaster: 2,
    kill_backend: 2,
    crash_actor: 24,
    cut_socket: 9,
    cut_socket_for_good: 6,
    restart_server: 3,
    server_outage: 2,
    lose_response: 7,
    lose_response_and_cache: 9,
    http_429: 6,
    http_500: 10,
}


def _await_hit(run, fault, what):
    run.wait(fault.reached.is_set, _HIT_SECONDS, busy=True)
    run.mark()
    time.sleep(0.05)  # for the retry to meet it too
    run.server.clear_faults()
    return what if fault.hits else None


def _pick_actor(run, aim):
    """A kind of actor first, so that the many rooms do not crowd out the one outbox."""
    kinds = {}
    for path in run.service.tree():
        kind = re.sub(r"^(rooms|seats|councils|chat/mattermost|chat/built-in)/[^/]+", r"\1/*", path)
        kinds.setdefault(re.sub(r"^seats/\*/[^/]+", "seats/*/*", kind), []).append(path)
    if not kinds:
        return None
    # A whole branch takes every program with it, which costs seconds.
    weights = [1 if "/" not in k or k.startswith("database") else 6 for k in kinds]
    (paths,) = run.random.choices(list(kinds.values()), weights)
    busy = aim.conversation()
    near = [p for p in paths if busy and f"{busy}/".startswith(f"{p}/")]
    near += [p for p in paths if busy and p.startswith(f"{busy}/")]
    near += [p for p in paths if aim.room and p == f"rooms/{aim.room.id}"]
    return run.pick(near or paths)


def _process(node):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(node["details"]["pid"]) if node and node["details"]["pid"] else None
    return None


def _descendants(node):
    with suppress(psutil.NoSuchProcess):
        return process.children(recursive=True) if (process := _process(node)) else []
    return []


def _name(process):
    with suppress(psutil.NoSuchProcess):
        return process.name()
    return None


def _kill(process):
    with suppress(psutil.NoSuchProcess):
        if process and living([process]):
            process.kill()
            return True
    return None
