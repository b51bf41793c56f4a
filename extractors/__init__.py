"""Pages in, findings and their triples out. What is exported here is the API; the rest is private."""

from typing import TYPE_CHECKING

from extractors.findings import Page, SiteReading
from ontologies.exports import lazily

if TYPE_CHECKING:
    from extractors.addresses import parse_address
    from extractors.site import SiteReader
    from extractors.triples import reading_triples

__all__ = ["Page", "SiteReader", "SiteReading", "parse_address", "reading_triples"]
__getattr__ = lazily(__name__, {"SiteReader": "site", "parse_address": "addresses", "reading_triples": "triples"})
