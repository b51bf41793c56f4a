"""Picks a media type from the Accept header or a `format` parameter."""

from functools import lru_cache

from werkzeug.http import parse_accept_header

from kg.sparql.media_types import OFFERS, named_type


@lru_cache(maxsize=512)
def negotiate(kind: str, accept: str, formats: tuple[str, ...] = ()) -> str | None:
    """None when nothing on offer is acceptable. A format that does not suit this kind of result is ignored."""
    offers = OFFERS[kind]
    for name in formats:
        if offer := named_type(kind, name):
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
