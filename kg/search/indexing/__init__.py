"""Writes the search index, which is a projection of the public tables and of the pages' text."""
