"""A site's addresses, each told once, and the communes it claims as its own place."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from extractors.fields.addresses import PostalAddress, find_addresses
from extractors.fields.addresses.streets import looks_rural
from extractors.fields.addresses.towns import is_ambiguous, town_alone
from extractors.html.pagetext import FieldMatch, PageText, flatten
from extractors.model import Address
from extractors.roles import JudgedValue, Owner
from ontologies.places import places

_COMPARED = 50  # distinct addresses with one house number
_BASED_IN = re.compile(r"(?:base|situe|installe|implante|etabli)e?s? (?:a|au cour de|sur la commune de) ")
_IN_TOWN = re.compile(r"(?:^|\b(?:a|au|sur|de|in) |[|,-] )(?=[a-z])")
_STOCK_ADDRESS = re.compile(r" (?:75000|75001|12345)$|rue de la paix|rue principale|champs.elysees")
_INVENTED = re.compile(r"\b(?:ex[ae]mple|lorem|ipsum|xx+|nom de (?:la )?rue|votre|adresse|fictive)\b")
_DEPARTMENT = re.compile(r"\b\d{2,3}(?:\d{3})?\b")  # alone, or opening a postcode
_NEXT_POSTCODE = re.compile(r" \(?\d{5}\b")
_SIGNED = re.compile(r"[a-z][a-z &'-]{4,50}(?:,| [|-]) ")  # a name opens the line, so what follows is not one
_INSTITUTION = re.compile(r"\b(?:assurances?|mutuelles?|banque|sa|sas)(?:,| -) \Z")
_SMALL_COMMUNE = 15_000
_MOST_BARE_TOWNS = 3


def find_address_hits(page: PageText, owner: Owner) -> Iterator[FieldMatch]:
    for address, start, end, guessed in find_addresses(page.text, page.flat):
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
    after_name = owner.is_named_in(page.text[max(0, start - 50) : start])
    line = page.line_at(start)
    signed = page.blocks[line].zone == "footer" and bool(_SIGNED.fullmatch(page.flat, page.starts[line], start))
    after_name |= bool(_INSTITUTION.search(page.flat, max(0, start - 30), start))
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
        house = re.match(r"\d*", address.number or "")[0]  # type: ignore[index]
        fullest[address] = next((other for other in known[house][:_COMPARED] if other.covers(address)), address)
        if fullest[address] is address:
            for key in {house, ""}:
                known[key].append(address)
    communes = {hit.address.commune for hit in hits if hit.address and hit.address.commune}
    for hit, address in located:
        hit.address = _among(fullest[address], communes)
        hit.value = hit.address.text


def _among(address: PostalAddress, communes: set[str]) -> PostalAddress:
    """Of several communes with its town's name, the one that the site mentions elsewhere."""
    if address.commune or not address.city:
        return address
    return address._replace(commune=next((c.code for c in places().by_name(address.city) if c.code in communes), None))


def as_address(fact: JudgedValue, address: PostalAddress) -> Address:
    best = fact.best
    confidence = fact.confidence * (1 if address.postcode and address.commune else 0.85)
    return Address(
        address.text,
        best.role,
        best.evidence(round(confidence, 2)),
        best.reason,
        **address._asdict(),
    )


def own_towns(facts: Sequence[JudgedValue], home: PageText) -> list[str]:
    """INSEE codes: those of its addresses, then those that the home page's title or introduction names."""
    located = [address for fact in facts if fact.role == "own" and (address := fact.hits[0].address)]
    bare = {address.commune: None for address in located if not address.has_street}
    codes = [address.commune for address in located if address.has_street]
    codes += bare if len(bare) <= _MOST_BARE_TOWNS else ()  # a longer list is the area it serves
    document = home.document
    heading = next((block.text for block in document.blocks if block.tag == "h1"), "")
    places_named = [(home.text, home.flat, match.end()) for match in _based_in(home)]
    for text in (document.title[:200], heading[:200], document.meta.get("description", "")[:300]):
        flat = flatten(text)
        places_named += [(text, flat, match.end()) for match in _IN_TOWN.finditer(flat)]
    for text, flat, start in places_named:
        town = town_alone(text, flat, start) if text[start : start + 1].isupper() else None
        if town and town.commune and _is_a_town(text, flat, town.start, town.end, town.commune.population):
            namesakes = places().by_name(town.name)[:5] if is_ambiguous(town) else [town.commune]
            departments = {number[:-3] or number for number in _DEPARTMENT.findall(flat[start : start + 60])}
            told = [commune for commune in namesakes if commune.code in codes or commune.department in departments]
            codes += [commune.code for commune in told or namesakes]
    return list(dict.fromkeys(filter(None, codes)))[:20]


def _based_in(home: PageText) -> list[re.Match[str]]:
    offsets = sorted(home.find_all("base", "situe", "installe", "implante", "etabli"))
    return [match for offset in offsets if (match := _BASED_IN.match(home.flat, offset))][:3]


def _is_a_town(text: str, flat: str, start: int, end: int, population: int) -> bool:
    """Many villages share a name with a person or a thing, so a small one needs "à" before it."""
    goes_on = flat[end : end + 1] == " " and text[end + 1 : end + 2].isupper()
    return not goes_on and (flat[max(0, start - 3) : start] == " a " or population >= 5000 or end - start > 12)
