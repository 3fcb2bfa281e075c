"""How operators reach the daemon: the actions, and the sockets that lead to them."""
