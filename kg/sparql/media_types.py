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
_NOT_IN_XML = bytes(code for code in range(32) if code not in b"\t\n\r")
OFFERS = {"table": TABLES, "graph": GRAPHS, "document": DOCUMENTS}


def named_type(kind: str, name: str) -> str | None:
    """None when the name does not suit this kind of result."""
    name = name.lower().replace(" ", "+")  # an unescaped + in a URL
    return next((offer for offer, aliases in OFFERS[kind].items() if name in (offer, *aliases)), None)


def well_formed(body: bytes, media_type: str) -> bytes:
    """XML cannot hold a few characters, even escaped, and one of them in a name would spoil the whole answer."""
    if not media_type.endswith("+xml"):
        return body
    return body.translate(None, _NOT_IN_XML).replace("\ufffe".encode(), b"").replace("\uffff".encode(), b"")
