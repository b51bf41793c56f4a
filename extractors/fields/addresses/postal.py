"""An address in its components, and when two of them are the same place."""

import re
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from extractors.fields.addresses.grammar import CONNECTORS, TYPE_WORDS
from ontologies.places import name_key

_SPELT_OUT = {"gal": "general", "gen": "general", "mal": "marechal", "dr": "docteur", "pdt": "president"}
_TYPE_FAMILIES = {"r": "ru", "bd": "bo", "bl": "bo", "bv": "bo", "rt": "ro"}


class PostalAddress(NamedTuple):
    number: str | None = None
    street: str | None = None  # the thoroughfare or, failing one, the place name or zone
    supplement: str | None = None
    box: str | None = None
    postcode: str | None = None
    city: str | None = None
    cedex: str | None = None  # "CEDEX" or "CEDEX 2"
    department: str | None = None  # as the text names it
    country: str | None = None
    commune: str | None = None  # INSEE code

    @property
    def text(self) -> str:
        street = " ".join(filter(None, (self.number, self.street)))
        town = " ".join(filter(None, (self.postcode, self.city, self.cedex)))
        return ", ".join(filter(None, (self.supplement, street, self.box, town)))

    @property
    def has_street(self) -> bool:
        return bool(self.street or self.box)

    @property
    def has_town(self) -> bool:
        return bool(self.postcode or self.city)

    def covers(self, other: "PostalAddress") -> bool:
        """Whether `other` is this address again, perhaps spelt otherwise or with parts left out."""
        if other.number and _house(other.number) != _house(self.number or ""):
            return False
        if other.has_town and not self._same_town(other):
            return False
        kind, name = _street_key(other.street or other.box or "")
        own_kind, own_name = _street_key(self.street or self.box or "")
        if ratio(name, own_name) >= 85 and (kind == own_kind or not kind or not own_kind or bool(other.number)):
            return True
        rest = name_key(f"{self.supplement or ''} {self.box or ''}")
        return not other.number and bool(name) and set(name.split()) <= set(rest.split())

    def _same_town(self, other: "PostalAddress") -> bool:
        if self.commune and self.commune == other.commune:
            return True
        if self.postcode and other.postcode:
            return self.postcode == other.postcode and not (self.commune and other.commune)
        return name_key(self.city or "") == name_key(other.city or "")


def _house(number: str) -> list[str]:
    """ "12 bis" and "12B" are one house; so are "12-14" and "12"."""
    return re.findall(r"^\d+|(?<=\d) ?[a-z](?!.*\d)", number.lower().replace(" ", ""))


@lru_cache(maxsize=4096)
def _street_key(street: str) -> tuple[str, str]:
    words = [_SPELT_OUT.get(word, word) for word in name_key(street).split() if word not in CONNECTORS]
    kind = words[0][:2] if words and words[0] in TYPE_WORDS else ""
    name = [word for word in words if word not in TYPE_WORDS] or words
    return _TYPE_FAMILIES.get(kind, kind), " ".join(name)
