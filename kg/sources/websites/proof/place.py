"""How close a site's own addresses come to a firm's."""

import re
from enum import IntEnum

from rapidfuzz import fuzz

from extractors.model import Address, SiteReading
from extractors.text.numerals import in_digits
from kg.sources.websites.firms import Firm, Premises
from ontologies.places import Commune, name_key, places

SAME_STREET = 85  # of 100
CITY = 50_000  # inhabitants; in a larger town, two firms often share a name
_FILLER = frozenset(
    [
        "rue",
        "r",
        "avenue",
        "av",
        "ave",
        "boulevard",
        "bd",
        "bld",
        "route",
        "rte",
        "chemin",
        "ch",
        "che",
        "chem",
        "place",
        "pl",
        "allee",
        "allees",
        "all",
        "impasse",
        "imp",
        "quai",
        "cours",
        "crs",
        "lieu",
        "dit",
        "lieudit",
        "ld",
        "za",
        "zi",
        "zac",
        "zone",
        "square",
        "sq",
        "bis",
        "ter",
        "a",
        "au",
        "aux",
        "d",
        "de",
        "des",
        "du",
        "en",
        "et",
        "l",
        "la",
        "le",
        "les",
    ]
)
_SHORT = {"gal": "general", "gen": "general", "mal": "marechal", "dr": "docteur", "pdt": "president", "fg": "faubourg"}


class AddressMatch(IntEnum):
    ELSEWHERE = 0
    UNKNOWN = 1
    DEPARTMENT = 2
    NEARBY = 3  # the same department, and the site names the firm's town
    CLAIMED = 4  # its address is elsewhere, but it presents itself as of the firm's town
    CITY_OTHER_STREET = 5
    NAMED = 6  # the site gives no address of its own, but names the firm's town
    OTHER_STREET = 7
    TOWN = 8
    STREET = 9
    ADDRESS = 10


def street_key(name: str) -> str:
    key = name_key(name)
    return (
        " ".join(_SHORT.get(word, word) for word in in_digits([word for word in key.split() if word not in _FILLER]))
        or key
    )


def house_number(written: str | None) -> str:
    found = re.search(r"[1-9]\d*", written or "")
    return found[0] if found else ""


def city_of(code: str) -> str:
    """Today's commune; an arrondissement counts as its city."""
    commune = places().commune(code)
    return (commune.parent or commune.code) if commune else code


def closest(firm: Firm, reading: SiteReading, text: str) -> tuple[AddressMatch, str]:
    """The best agreement over the firm's premises, with the site's words for it. `text` is in `name_key` form."""
    own = [address for address in reading.addresses if address.role == "own"]
    found = (_agreement(premises, own, reading, text) for premises in firm.premises)
    return max(found, default=(AddressMatch.UNKNOWN, ""), key=lambda agreement: agreement[0])


def _agreement(premises: Premises, own: list[Address], reading: SiteReading, text: str) -> tuple[AddressMatch, str]:
    commune, town = premises.commune, premises.town_name
    if not commune and not town:
        return AddressMatch.UNKNOWN, ""
    named = bool(town) and f" {name_key(town)} " in text
    claimed = commune is not None and city_of(commune.code) in map(city_of, reading.towns)
    in_town = [address for address in own if _same_town(address, premises, commune)]
    townless = reading.address_candidates if claimed or named else []
    for address in sorted([*in_town, *townless], key=lambda address: not _same_number(address, premises)):
        if _same_street(address, premises):
            return AddressMatch.ADDRESS if _same_number(address, premises) else AddressMatch.STREET, address.text
    if in_town and premises.street and all(address.street for address in in_town):
        large = commune is not None and places().communes[city_of(commune.code)].population > CITY
        return AddressMatch.CITY_OTHER_STREET if large else AddressMatch.OTHER_STREET, in_town[0].text
    if in_town or (claimed and not own):
        return AddressMatch.TOWN, town
    if claimed:
        return AddressMatch.CLAIMED, own[0].text
    theirs = [address.commune for address in own if address.commune] or ([] if own else reading.towns)
    departments = {found.department for code in theirs if (found := places().commune(code))}
    departments |= {address.postcode[:2] for address in own if address.postcode and not address.commune}
    where = own[0].text if own else ", ".join(found.name for code in theirs[:3] if (found := places().commune(code)))
    if not own and not theirs:
        return (AddressMatch.NAMED, town) if named else (AddressMatch.UNKNOWN, "")
    if commune and commune.department in departments:
        return (
            (AddressMatch.NEARBY if own else AddressMatch.NAMED, where if own else town)
            if named
            else (AddressMatch.DEPARTMENT, where)
        )
    return AddressMatch.ELSEWHERE, where


def _same_town(address: Address, premises: Premises, commune: Commune | None) -> bool:
    if address.commune and commune and city_of(address.commune) == city_of(commune.code):
        return True
    same_postcode = bool(address.postcode) and address.postcode == premises.postcode
    if address.commune and commune:
        # Sites on a town's edge often give the neighbouring post town.
        return same_postcode and _same_street(address, premises) and _same_number(address, premises)
    same_name = bool(address.city) and name_key(address.city or "") == name_key(premises.town_name)
    near = not address.postcode or not premises.postcode or address.postcode[:2] == premises.postcode[:2]
    return same_postcode or (same_name and near)


def _same_number(address: Address, premises: Premises) -> bool:
    numbers = house_number(address.number), house_number(premises.number)
    return not all(numbers) or numbers[0] == numbers[1]


def _same_street(address: Address, premises: Premises) -> bool:
    theirs = [street_key(name) for name in (address.street, address.supplement) if name]
    ours = [street_key(name) for name in (premises.street, premises.supplement) if name]
    # The registry cuts long names and leaves out first names: "RUE DE GAULLE", "AV LECLERC DE HAUTECLOCQU".
    return any(
        fuzz.token_sort_ratio(one, other) >= SAME_STREET
        or (min(len(one), len(other)) >= 5 and fuzz.token_set_ratio(one, other) == 100)
        for one in theirs
        for other in ours
    )
