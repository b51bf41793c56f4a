"""Ranked search over place, theme and full text, and the matching of names to SIRENs."""
