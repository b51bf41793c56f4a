"""French postal addresses, in running text or typed on one line."""

from extractors.addresses.finder import find_addresses, parse_address
from extractors.addresses.postal import PostalAddress

__all__ = ["PostalAddress", "find_addresses", "parse_address"]
