"""Picks a media type from the Accept header or a `format` parameter."""

from functools import lru_cache

from werkzeug.http import parse_accept_header

HTML = "text/html"
# Each offer, best first, with the other media types and the short names that ask for it. The first is its extension.
TABLES = {
    "application/sparql-results+json": ("json", "srj", "application/json"),
    "application/sparql-results+xml": ("xml", "srx", "application/xml", "text/xml"),
    "text/csv": ("csv",),
    "text/tab-separated-values": ("tsv",),
}
GRAPHS = {
    "text/turtle": ("ttl", "turtle", "n3", "application/turtle", "application/x-turtle", "text/n3"),
    "application/n-triples": ("nt", "ntriples", "n-triples", "text/plain"),
    "application/ld+json": ("jsonld", "json-ld", "json", "application/json"),
    "application/rdf+xml": ("rdf", "xml", "rdf+xml", "application/xml", "text/xml"),
}
DOCUMENTS = {**GRAPHS, HTML: ("html", "application/xhtml+xml")}
OFFERS = {"table": TABLES, "graph": GRAPHS, "document": DOCUMENTS}


@lru_cache(maxsize=512)
def negotiate(kind: str, accept: str, formats: tuple[str, ...] = ()) -> str | None:
    """None when nothing on offer is acceptable. A format that does not suit this kind of result is ignored."""
    offers = OFFERS[kind]
    for name in formats:
        for offer, aliases in offers.items():
            if name.lower().replace(" ", "+") in (offer, *aliases):
                return offer
    ranges = parse_accept_header(accept.strip().lower() or "*/*")
    qualities = {value.partition(";")[0].strip(): quality for value, quality in reversed(ranges)}

    def rank(offer: str) -> tuple[float, int]:
        """The most specific range decides, as RFC 9110 says."""
        levels = [[offer], [alias for alias in offers[offer] if "/" in alias], [offer.split("/")[0] + "/*"], ["*/*"]]
        for vagueness, names in enumerate(levels):
            if found := [qualities[name] for name in names if name in qualities]:
                return max(found), -vagueness
        return 0, 0

    best = max(offers, key=rank)
    return best if rank(best)[0] > 0 else None
