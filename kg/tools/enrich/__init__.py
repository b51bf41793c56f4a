"""A user's list of firms, returned row for row with their websites, contacts and observed activities."""

from kg.tools.enrich.enriching import Enrichment, enrich

__all__ = ["Enrichment", "enrich"]
