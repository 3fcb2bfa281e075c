"""Run the stand-in as its own process, so that it shares no interpreter with a benchmark."""

import json
import signal

from .server import StandIn

if __name__ == "__main__":
    endings = {signal.SIGINT, signal.SIGTERM}
    signal.pthread_sigmask(signal.SIG_BLOCK, endings)  # before the server's thread inherits it
    with StandIn() as standin:
        print(json.dumps({"url": standin.url, "admin_token": standin.admin_token}), flush=True)
        signal.sigwait(endings)
