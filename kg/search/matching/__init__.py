"""From a row of someone's list to an establishment. `extractors.matching.linkage` weighs what is retrieved here."""

from kg.search.matching.directory import Directory, open_directory
from kg.search.matching.rows import Row

__all__ = ["Directory", "Row", "open_directory"]
