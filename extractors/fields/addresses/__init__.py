"""French postal addresses: found from each postcode outwards, then from each street word that no postcode explains."""

from functools import lru_cache

from extractors.fields.addresses import towns
from extractors.fields.addresses.assembly import with_town
from extractors.fields.addresses.by_postcode import around_postcodes
from extractors.fields.addresses.by_street import around_streets
from extractors.fields.addresses.streets import Found, opens_segment, read_street
from extractors.model import PostalAddress
from ontologies.text import Folded

_LONGEST_LINE = 1000


@lru_cache(maxsize=256)
def parse_address(text: str) -> PostalAddress | None:
    """The components of one typed address; None if it has neither street nor town."""
    line = "\n".join(" ".join(row.split()) for row in text[:_LONGEST_LINE].splitlines() if row.strip())
    lenient = not any(word[:1].isupper() for word in line.split()[2:])
    folded = Folded(f"\n{line}\n")
    line, flat = folded.text, folded.flat
    found = [item.address for item in find_addresses(folded, typed=True, caseless=lenient)]
    if found:
        return max(found, key=lambda address: (address.has_street, address.has_town))
    for town in towns.town_ending(line, flat, len(line) - 1):  # "Langon", "4 Les Charrons Poulaines"
        lines = read_street(line[: town.start], flat[: town.start])
        if town.start == 1 or (lines and (lines.address.number or opens_segment(flat, town.start))):
            address = with_town(lines.address if lines else PostalAddress(), town, None)
            return _as_written(Found(address, 0, len(line)), folded).address
    return None


def find_addresses(folded: Folded, typed: bool = False, caseless: bool = False) -> list[Found]:
    """Addresses, bare towns ("64000 Pau") and streets without a town. `typed` means the text is known to be one."""
    text, flat = folded.text, folded.flat
    found = list(around_postcodes(text, flat, typed))
    found += list(around_streets(text, flat, found, typed, caseless))
    joined: list[Found] = []
    for item in sorted(found, key=lambda item: item.start):
        if joined and _town_then_street(flat, joined[-1], item):
            town, street = joined.pop(), item.address
            address = town.address._replace(number=street.number, street=street.street, supplement=street.supplement)
            item = Found(address, town.start, item.end)
        joined.append(item)
    return [_as_written(item, folded) for item in joined] if folded.ends else joined


def _as_written(found: Found, folded: Folded) -> Found:
    """With the ligatures that were spelt out for matching: "Rue du Sacré-Cœur"."""
    parts = (part and folded.restored(part, found.start, found.end) for part in found.address)
    return found._replace(address=PostalAddress(*parts))


def _town_then_street(flat: str, first: Found, second: Found) -> bool:
    bare = not first.address.has_street and not second.address.has_town
    return bare and flat[first.end : second.start].strip(" ,-:") == ""
