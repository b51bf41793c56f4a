"""Open lists that give leads and facts. Each is a `Source` in one file, with one line in `registered`."""

from kg.sources.open_lists.consulting import Listings, consult
from kg.sources.open_lists.registered import SOURCES, check_settings, is_chosen, is_licensed

__all__ = ["SOURCES", "Listings", "check_settings", "consult", "is_chosen", "is_licensed"]
