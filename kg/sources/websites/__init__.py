"""Each firm's website: leads from many sources, and proof before any is attached."""

from kg.sources.websites.finder import find_websites
from kg.sources.websites.verdicts import SiteVerdict

__all__ = ["SiteVerdict", "find_websites"]
