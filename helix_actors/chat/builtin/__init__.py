"""The built-in chat: a small server inside the daemon, and the seats' way into it."""
