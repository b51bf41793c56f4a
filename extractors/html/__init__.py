"""Bytes to lines of text, each with where it stands on its page."""
