"""Addresses as a kind of fact, and in structured data. `extractors.roles.locality` finds those of the text."""

from collections.abc import Iterator
from typing import Any

from extractors.fields import FieldKind
from extractors.fields.addresses import parse_address
from extractors.fields.structured import ItemProperty, objects, texts
from extractors.html.pagetext import FieldMatch
from extractors.text.wordlists import word_group

_FRENCH_COUNTRIES = word_group("schema_org", "french_countries")
_PARTS = ("streetAddress", "postOfficeBoxNumber", "postalCode", "addressLocality", "addressCountry")
_POSTCODE_DIGITS = 5


def _read_property(found: ItemProperty) -> Iterator[FieldMatch]:
    for written in _lines(found.content):
        if address := parse_address(written):
            yield found.match(address.text, written, address=address)


def _lines(content: Any) -> Iterator[str]:
    if isinstance(content, str):
        yield from texts(content)
    for address in objects(content):
        street, box, postcode, town, country = (" ".join(texts(address.get(name))) for name in _PARTS)
        if len(country) == 2 and country.upper() not in _FRENCH_COUNTRIES:
            continue
        place = f"{postcode and postcode.zfill(_POSTCODE_DIGITS)} {town}".strip()
        in_street = postcode and postcode in street
        yield ", ".join(filter(None, (street, f"BP {box}" if box.isdigit() else box, "" if in_street else place)))


ADDRESS = FieldKind(
    "address",
    "schema:address",
    "Address",
    "Adresse",
    value_type="address",
    plural="addresses",
    properties={"address": _read_property},
)
