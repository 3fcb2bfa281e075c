"""A program that stands in an app's network namespace, and hands out sockets that are made there.

A socket belongs to the namespace that it was made in, whoever connects it later. So nothing has to
listen outside the jail, no byte passes through this program, and the app cannot see it.

Its standard input is a Unix socket, where it greets. Each byte that comes is an address family.
"""

import socket

if __name__ == "__main__":
    asker = socket.socket(fileno=0)
    asker.send(b"!")
    while family := asker.recv(1):
        with socket.socket(family[0]) as made:
            socket.send_fds(asker, [family], [made.fileno()])
