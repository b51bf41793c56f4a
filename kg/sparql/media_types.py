"""The media types that results come in, and the names that people give them."""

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


def named_type(kind: str, name: str) -> str | None:
    """None when the name does not suit this kind of result."""
    name = name.lower().replace(" ", "+")  # an unescaped + in a URL
    return next((offer for offer, aliases in OFFERS[kind].items() if name in (offer, *aliases)), None)
