"""Putting a found street and town together, with what follows the town."""

import re

from extractors.fields.addresses import grammar, towns
from extractors.fields.addresses.towns import Town
from extractors.model import PostalAddress
from ontologies.places import places

REACH = 150  # characters of street lines before a town
_TO_NEXT = re.compile(r"[ ,(\n|-]{1,4}(?:(?:en|dans le|dans l') ?)?")
_COUNTRY = re.compile(r"[ ,(\n|-]{1,4}france\b(?! ?[a-z])\)?")
_DEPARTMENT_CODE = re.compile(r" ?\((\d{2,3}|2[ab])\)")
_DISTRICT = re.compile(r"(?: [a-z-]+){1,2}(?= cedex)")  # "Paris La Défense Cedex"
ABROAD = grammar.WORDS.compile(r"[ ,(\n-]{1,4}<ABROAD>\b")


def with_town(address: PostalAddress, town: Town | None, postcode: str | None) -> PostalAddress:
    """The address with its town, and with its commune unless a namesake may be meant."""
    commune = town.commune if town else towns.sole_commune(postcode or "")
    city = town.name if town else commune and commune.name
    if town and not postcode and towns.is_ambiguous(town):
        commune = None
    return address._replace(postcode=postcode, city=city, commune=commune.code if commune else None)


def with_tail(text: str, flat: str, address: PostalAddress, end: int) -> tuple[PostalAddress, int]:
    """The address with the CEDEX, department and country that follow it, and its new end."""
    district = _DISTRICT.match(flat, end)
    if cedex := grammar.CEDEX.match(flat, district.end() if district else end):
        address, end = address._replace(cedex=f"CEDEX {cedex[1] or cedex[2] or ''}".strip()), cedex.end()
    if flat[end : end + 1] == ")":
        end += 1
    department, gap = None, _TO_NEXT.match(flat, end)
    if code := _DEPARTMENT_CODE.match(flat, end):
        department = code[1].upper(), code.end()
    elif gap:
        department = towns.department_at(text, flat, gap.end())
    if department and (located := _in_department(address, department[0])):
        address, end = located, department[1] + (flat[department[1] : department[1] + 1] == ")")
    if country := _COUNTRY.match(flat, end):
        address, end = address._replace(country="France"), country.end()
    return address, end


def _in_department(address: PostalAddress, code: str) -> PostalAddress | None:
    """The address with its department, which also tells namesakes apart; None if it lies elsewhere."""
    commune = places().commune(address.commune or "") if address.postcode else None
    for candidate in [commune] if commune else places().by_name(address.city or ""):
        if candidate.department == code:
            return address._replace(department=places().departments.get(code), commune=candidate.code)
    return None
