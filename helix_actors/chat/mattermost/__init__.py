"""Mattermost, over its REST API and WebSocket, with one bot for each seat."""
