"""How close a site's own addresses come to a firm's."""

from enum import IntEnum

from extractors.matching.communes import Locality, same_town
from extractors.matching.streets import Tolerance, house_number, same_street
from extractors.model import Address, SiteReading
from kg.sources.websites.firms import Firm, Premises
from ontologies.places import Commune, city_of, name_key, places

CITY = 50_000  # inhabitants; in a larger town, two firms often share a name
_SHOWN_TOWNS = 3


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
        large = commune is not None and places().city(commune).population > CITY
        return AddressMatch.CITY_OTHER_STREET if large else AddressMatch.OTHER_STREET, in_town[0].text
    if in_town or (claimed and not own):
        return AddressMatch.TOWN, town
    if claimed:
        return AddressMatch.CLAIMED, own[0].text
    theirs = [address.commune for address in own if address.commune] or ([] if own else reading.towns)
    if not own and not theirs:
        return (AddressMatch.NAMED, town) if named else (AddressMatch.UNKNOWN, "")
    communes = list(filter(None, map(places().commune, theirs)))
    departments = {one.department for one in communes}
    departments |= {address.postcode[:2] for address in own if address.postcode and not address.commune}
    where = own[0].text if own else ", ".join(one.name for one in communes[:_SHOWN_TOWNS])
    if not commune or commune.department not in departments:
        return AddressMatch.ELSEWHERE, where
    if not named:
        return AddressMatch.DEPARTMENT, where
    return (AddressMatch.NEARBY, where) if own else (AddressMatch.NAMED, town)


def _same_town(address: Address, premises: Premises, commune: Commune | None) -> bool:
    ours = Locality(commune and commune.code, premises.postcode, premises.town_name)
    if same_town(Locality(address.commune, address.postcode, address.city), ours):
        return True
    # Sites on a town's edge often give the neighbouring post town.
    same_postcode = bool(address.postcode) and address.postcode == premises.postcode
    return same_postcode and _same_street(address, premises) and _same_number(address, premises)


def _same_number(address: Address, premises: Premises) -> bool:
    numbers = house_number(address.number), house_number(premises.number)
    return not all(numbers) or numbers[0] == numbers[1]


def _same_street(address: Address, premises: Premises) -> bool:
    # The registry cuts long names and leaves out first names: "RUE DE GAULLE", "AV LECLERC DE HAUTECLOCQU".
    tolerance = Tolerance.TRAILING_WORDS | Tolerance.MISSING_WORDS
    if house_number(address.number) == house_number(premises.number) != "":
        tolerance |= Tolerance.OTHER_TYPE
    theirs, ours = (address.street, address.supplement), (premises.street, premises.supplement)
    return any(same_street(one, other, tolerance) for one in theirs for other in ours)
