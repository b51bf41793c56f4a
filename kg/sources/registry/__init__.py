"""Firms, establishments and managers, from SIRENE's files, any spreadsheet, or the live services."""

from kg.sources.registry.assembly import Registry
from kg.sources.registry.loading import load_registry, search_names
from kg.sources.registry.selection import Selection
from kg.sources.registry.summary import Summary

__all__ = ["Registry", "Selection", "Summary", "load_registry", "search_names"]
