"""French postal addresses, in running text or typed on one line."""

from extractors.fields.addresses.finder import find_addresses, parse_address
from extractors.fields.addresses.postal import PostalAddress

__all__ = ["PostalAddress", "find_addresses", "parse_address"]
