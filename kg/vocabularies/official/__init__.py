"""Imports NAF, CPF and ROME from their publishers, or from their files."""
