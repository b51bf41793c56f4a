"""Factories and loopback servers that tests share."""
