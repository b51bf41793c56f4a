"""Firms, establishments and managers, from SIRENE's files, any spreadsheet, or the live services."""

from kg.registry.assembly import Registry
from kg.registry.loading import load_registry
from kg.registry.lookup import search_names
from kg.registry.selection import Selection
from kg.registry.summary import Summary

__all__ = ["Registry", "Selection", "Summary", "load_registry", "search_names"]
