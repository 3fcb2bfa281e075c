"""Agent profiles and skills."""
