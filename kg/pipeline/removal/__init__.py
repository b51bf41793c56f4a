"""Removals and restrictions, carried out in the graph and in every copy of it."""
