"""Helix as the client of a workspace's MCP servers. No seat holds their secrets."""
