"""A site's addresses, each told once, and the communes it claims as its own place."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from extractors.fields.addresses import find_addresses
from extractors.fields.addresses.streets import looks_rural
from extractors.fields.addresses.towns import Town, is_ambiguous, town_alone
from extractors.html.pagetext import FieldMatch, PageText
from extractors.matching.communes import Locality, same_town
from extractors.matching.streets import Tolerance, house_number, same_street, street_key
from extractors.model import Address, PostalAddress
from extractors.roles.owner import Owner
from extractors.roles.verdicts import JudgedValue
from ontologies.places import places
from ontologies.text import Folded, flatten

_COMPARED = 50  # distinct addresses with one house number
_BASED_IN = re.compile(r"(?:base|situe|installe|implante|etabli)e?s? (?:a|au coeur de|sur la commune de) ")
_IN_TOWN = re.compile(r"(?:^|\b(?:a|au|sur|de|in) |[|,-] )(?=[a-z])")
_STOCK_ADDRESS = re.compile(r" (?:75000|75001|12345)$|rue de la paix|rue principale|champs.elysees")
_INVENTED = re.compile(r"\b(?:ex[ae]mple|lorem|ipsum|xx+|nom de (?:la )?rue|votre|adresse|fictive)\b")
_DEPARTMENT = re.compile(r"\b\d{2,3}(?=(?:\d{3})?\b)")  # alone, or opening a postcode
_NEXT_POSTCODE = re.compile(r" \(?\d{5}\b")
_SIGNED = re.compile(r"[a-z][a-z &'-]{4,50}(?:,| [|-]) ")  # a name opens the line, so what follows is not one
_INSTITUTION = re.compile(r"\b(?:assurances?|mutuelles?|banque|sa|sas)(?:,| -) \Z")
_SMALL_COMMUNE = 15_000
_MOST_BARE_TOWNS, _MOST_CLAIMS, _MOST_NAMESAKES, _MOST_TOWNS = 3, 3, 5, 20
_UNPLACED = 0.85  # of its confidence, for an address with no postcode or no commune
# In characters.
_NAME_REACH, _INSTITUTION_REACH, _DEPARTMENT_REACH, _LONGEST_TITLE, _LONGEST_DESCRIPTION = 50, 30, 60, 200, 300


def find_address_hits(page: PageText, owner: Owner) -> Iterator[FieldMatch]:
    """The addresses in a page's text, placeholders marked as faulty."""
    for address, start, end, guessed in find_addresses(page.folded):
        listed = _NEXT_POSTCODE.match(page.flat, end)  # "La Baule 44500, Le Croisic 44490"
        if guessed and (listed or not _is_place_name(page, address, start, owner)):
            address = address._replace(street=None)
        yield FieldMatch(
            "address", address.text, page, start, end, address=address, fault=page.example(start) or _fault(address)
        )


def _is_place_name(page: PageText, address: PostalAddress, start: int, owner: Owner) -> bool:
    """A bare name above "postcode town" is the firm's own, unless it reads like a lieu-dit or follows the firm's."""
    name, commune = address.street or "", places().commune(address.commune or "")
    if owner.is_called(name) or commune is None or page.block_at(start).tag in ("h1", "h2", "h3", "h4", "option"):
        return False
    if any(not looks_rural(name) or town.department == commune.department for town in places().by_name(name)):
        return False
    after_name = owner.is_named_in(page.text[max(0, start - _NAME_REACH) : start])
    line = page.line_at(start)
    signed = page.blocks[line].zone == "footer" and bool(_SIGNED.fullmatch(page.flat, page.starts[line], start))
    after_name |= bool(_INSTITUTION.search(page.flat, max(0, start - _INSTITUTION_REACH), start))
    rural = commune.population < _SMALL_COMMUNE
    return (looks_rural(name) and (rural or after_name or signed)) or (after_name and rural and name.count(" ") == 0)


def _fault(address: PostalAddress) -> str:
    street = flatten(f"{address.number or ''} {address.street or ''}")
    invented = _INVENTED.search(street)
    stock = address.number == "123" and (
        not address.commune or bool(_STOCK_ADDRESS.search(f"{street} {address.postcode}"))
    )
    return "a placeholder" if invented or stock or flatten(address.city or "") in ("ville", "votre ville") else ""


def unify_addresses(hits: Sequence[FieldMatch]) -> None:
    """Gives every spelling of an address the value and components of its fullest one."""
    located = [(hit, hit.address) for hit in hits if hit.address and hit.address.has_street]
    counts = Counter(address for _, address in located)
    known: dict[str, list[PostalAddress]] = defaultdict(list)
    fullest: dict[PostalAddress, PostalAddress] = {}
    for address in sorted(counts, key=lambda a: (not a.postcode, not a.city, not a.number, -len(a.text), -counts[a])):
        house = house_number(address.number)
        fullest[address] = next((other for other in known[house][:_COMPARED] if _covers(other, address)), address)
        if fullest[address] is address:
            for key in {house, ""}:
                known[key].append(address)
    communes = {hit.address.commune for hit in hits if hit.address and hit.address.commune}
    for hit, address in located:
        hit.address = _among(fullest[address], communes)
        hit.value = hit.address.text


def _covers(full: PostalAddress, other: PostalAddress) -> bool:
    """Whether `other` is the same address, perhaps spelt otherwise or with parts left out."""
    if other.number and _door(other.number) != _door(full.number or ""):
        return False
    if other.has_town and not same_town(*(Locality(one.commune, one.postcode, one.city) for one in (full, other))):
        return False
    street = other.street or other.box or ""
    # One site seldom has the same number in a rue and an avenue of one name, and often mistakes one for the other.
    if same_street(street, full.street or full.box, Tolerance.OTHER_TYPE if other.number else Tolerance.STRICT):
        return True
    named, rest = street_key(street), map(street_key, (full.box or "", *(full.supplement or "").split(", ")))
    return bool(named) and not other.number and set(named.split()) <= set(" ".join(rest).split())


def _door(number: str) -> list[str]:
    """Its number and letter: "12 bis" and "12B" are one door; so are "12-14" and "12"."""
    return re.findall(r"^\d+|(?<=\d) ?[a-z](?!.*\d)", number.lower().replace(" ", ""))


def _among(address: PostalAddress, communes: set[str]) -> PostalAddress:
    """Of several communes with its town's name, the one that the site mentions elsewhere."""
    if address.commune or not address.city:
        return address
    return address._replace(commune=next((c.code for c in places().by_name(address.city) if c.code in communes), None))


def as_address(fact: JudgedValue, address: PostalAddress) -> Address:
    best = fact.best
    confidence = fact.confidence * (1 if address.postcode and address.commune else _UNPLACED)
    return Address(address.text, best.role, best.evidence(round(confidence, 2)), best.reason, **address._asdict())


def own_towns(facts: Sequence[JudgedValue], home: PageText) -> list[str]:
    """INSEE codes: those of its addresses, then those that the home page's title or introduction names."""
    located = [address for fact in facts if fact.role == "own" and (address := fact.hits[0].address)]
    bare = {address.commune: None for address in located if not address.has_street}
    codes = [address.commune for address in located if address.has_street]
    codes += bare if len(bare) <= _MOST_BARE_TOWNS else ()  # a longer list is the area it serves
    document = home.document
    heading = next((block.text for block in document.blocks if block.tag == "h1"), "")
    description = document.meta.get("description", "")[:_LONGEST_DESCRIPTION]
    places_named = [(home.text, home.flat, match.end()) for match in _based_in(home)]
    for text in (document.title[:_LONGEST_TITLE], heading[:_LONGEST_TITLE], description):
        folded = Folded(text)
        places_named += [(folded.text, folded.flat, match.end()) for match in _IN_TOWN.finditer(folded.flat)]
    for text, flat, start in places_named:
        town = town_alone(text, flat, start) if text[start : start + 1].isupper() else None
        if town and town.commune and _is_a_town(text, flat, town):
            namesakes = places().by_name(town.name)[:_MOST_NAMESAKES] if is_ambiguous(town) else [town.commune]
            departments = _DEPARTMENT.findall(flat[start : start + _DEPARTMENT_REACH])
            told = [commune for commune in namesakes if commune.code in codes or commune.department in departments]
            codes += [commune.code for commune in told or namesakes]
    return list(dict.fromkeys(filter(None, codes)))[:_MOST_TOWNS]


def _based_in(home: PageText) -> list[re.Match[str]]:
    offsets = sorted(home.find_all("base", "situe", "installe", "implante", "etabli"))
    return [match for offset in offsets if (match := _BASED_IN.match(home.flat, offset))][:_MOST_CLAIMS]


def _is_a_town(text: str, flat: str, town: Town) -> bool:
    """Many villages share a name with a person or a thing, so a small one needs "à" before it."""
    goes_on = flat.startswith(" ", town.end) and text[town.end + 1 : town.end + 2].isupper()
    return not goes_on and (flat.endswith(" a ", 0, town.start) or town.is_well_known or town.has_long_name)
