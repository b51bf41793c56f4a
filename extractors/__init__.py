"""Pages in, findings and their triples out. What is exported here is the API; the rest is private."""

from typing import TYPE_CHECKING

from extractors.model import Page, SiteReading
from ontologies.exports import lazily

if TYPE_CHECKING:
    from extractors.fields.addresses import parse_address
    from extractors.rdf import reading_triples
    from extractors.site import SiteReader

__all__ = ["Page", "SiteReader", "SiteReading", "parse_address", "reading_triples"]
__getattr__ = lazily(__name__, {"SiteReader": "site", "parse_address": "fields.addresses", "reading_triples": "rdf"})
