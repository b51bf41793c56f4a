"""Finding addresses: from each postcode outwards, then from each street word that no postcode explains."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from extractors.addresses import grammar, towns
from extractors.addresses.postal import PostalAddress
from extractors.addresses.streets import Part, StreetLines, find_parts, last_word, opens_segment, read_street
from extractors.addresses.towns import Town
from extractors.limits import MAX_LEADS
from extractors.pagetext import flatten
from ontologies.places import places

_REACH = 150  # characters of street lines before a town
_LONGEST_LINE = 1000
_TO_TOWN = re.compile(r"[ ,.|)-]{0,4}\n?(?:(?:ville|commune|localite) ?:?\s|a )?")
_TO_POSTCODE = re.compile(r"[ ,(\n-]{1,4}(?:(?:cp|code postal) ?:?\s)?\Z")
_TO_NEXT = re.compile(r"[ ,(\n|-]{1,4}(?:(?:en|dans le|dans l') ?)?")
_NOT_A_POSTCODE = re.compile(
    r"(?:\b(?:b\.? ?p|c\.? ?s|tsa|capital(?: social)?(?: de)?|iso|ref|nf|siret|siren)\.? ?:? ?(?:n° ?)?"
    r"|\d{3} \d{3} ?)\Z"
)
_QUANTITY = re.compile(r" ?(?:[$%]|(?:euros?|eur|km|m2?|kg|ans|h)\b)|[.,]\d")
_COUNTRY = re.compile(r"[ ,(\n|-]{1,4}france\b(?! ?[a-z])\)?")
_DEPARTMENT_CODE = re.compile(r" ?\((\d{2,3}|2[ab])\)")
_SHORT_POSTCODE = re.compile(r"[ ,\n-]{1,3}(?:[a-z]{1,2}-)?(\d{4}) (?=[a-z])")
_MONTH = re.compile(r"\w+bre|janvier|fevrier|mars|avril|mai|juin|juillet|aout")
_EVERYDAY_TYPES = re.compile(r"cours|passage|promenade|voie|cite|rond")
_DISTRICT = re.compile(r"(?: [a-z-]+){1,2}(?= cedex)")  # "Paris La Défense Cedex"
_ANNOUNCED = re.compile(r".* a (?=[a-z])")
_AFTER_TOWN = re.compile(r"(?: (?:cedex|france|\d{1,2} ?(?:er|eme|e)?))*\Z")
_ABROAD = re.compile(r"[ ,(\n-]{1,4}(?:belgique|suisse|luxembourg|canada|quebec|qc|monaco|maroc|tunisie|algerie)\b")
_END_OF_TOWN = re.compile(r" ?(?:[^a-z' ]|\Z)| (?:cedex|france|tel|en|et|est|pour|depuis|dans|du|au|vous|ou|de \d)\b")
_EVERYDAY_NAMES = grammar.word_set(
    "plan rue mer port bureau parking services contact ville centre bourg france village"
)


class Found(NamedTuple):
    address: PostalAddress
    start: int
    end: int
    guessed: bool = False  # its street is a bare name, which could be the firm's


def parse_address(text: str) -> PostalAddress | None:
    """The components of one typed address; None if it has neither street nor town."""
    line = "\n".join(" ".join(row.split()) for row in text[:_LONGEST_LINE].splitlines() if row.strip())
    lenient = not any(word[:1].isupper() for word in line.split()[2:])
    line = f"\n{line}\n"
    flat = flatten(line)
    found = [item.address for item in find_addresses(line, flat, typed=True, caseless=lenient)]
    if found:
        return max(found, key=lambda address: (address.has_street, address.has_town))
    for town in towns.town_ending(line, flat, len(line) - 1):  # "Langon", "4 Les Charrons Poulaines"
        lines = read_street(line[: town.start], flat[: town.start])
        if town.start == 1 or (lines and (lines.number or opens_segment(flat, town.start))):
            return _with_town(_street_address(lines), town, None)
    return None


def find_addresses(text: str, flat: str, typed: bool = False, caseless: bool = False) -> list[Found]:
    """Addresses, bare towns ("64000 Pau") and streets without a town. `typed` means the text is known to be one."""
    found = list(_around_postcodes(text, flat, typed))
    found += list(_around_streets(text, flat, found, typed, caseless))
    joined: list[Found] = []
    for item in sorted(found, key=lambda item: item.start):
        if joined and _town_then_street(flat, joined[-1], item):
            town, street = joined.pop(), item.address
            address = replace(town.address, number=street.number, street=street.street, supplement=street.supplement)
            item = Found(address, town.start, item.end)
        joined.append(item)
    return joined


def _town_then_street(flat: str, first: Found, second: Found) -> bool:
    bare = not first.address.has_street and not second.address.has_town
    return bare and flat[first.end : second.start].strip(" ,-:") == ""


def _around_postcodes(text: str, flat: str, typed: bool) -> Iterator[Found]:
    floor = 0
    for match in islice(grammar.POSTCODE.finditer(flat), MAX_LEADS):
        start, end = match.span()
        postcode = match[0][:2] + match[0][-3:]
        if start < floor or not "01000" <= postcode < "98900" or postcode[:2] == "96" or postcode[:3] == "980":
            continue
        if _QUANTITY.match(flat, end) or _NOT_A_POSTCODE.search(flat, max(0, start - 24), start):
            continue
        if found := _at_postcode(text, flat, max(floor, start - _REACH), start, end, postcode, typed):
            floor = found.end
            yield found


def _at_postcode(text: str, flat: str, floor: int, start: int, end: int, postcode: str, typed: bool) -> Found | None:
    gap = _TO_TOWN.match(flat, end)
    ahead = gap.end() if gap else end
    town = towns.town_after(text, flat, ahead, postcode) or _town_before(text, flat, floor, start, postcode)
    if town:
        start, end = min(start, town.start), max(end, town.end)
    elif not flat[start:end].isdigit() and not text[ahead : ahead + 1].isupper():
        return None
    lines = read_street(text[floor:start], flat[floor:start]) if start > floor else None
    if not town:
        known = bool(places().by_postcode(postcode))
        if not lines or lines.guessed or _ABROAD.match(flat, end):
            return Found(_with_town(PostalAddress(), None, postcode), start, end) if typed and known else None
        if not flat[end:ahead].strip(" ,-"):
            town = towns.unknown_town(text, flat, ahead, postcode)
        if not known and not (town and _is_french(text, flat, town, lines)):
            return None
        end = town.end if town else end
    address, end = _with_tail(text, flat, _with_town(_street_address(lines), town, postcode), end)
    if lines and lines.guessed and town and flatten(lines.street or "") == flatten(town.name):
        return Found(replace(address, street=None), start, end)
    return Found(address, floor + lines.start if lines else start, end, bool(lines and lines.guessed))


def _is_french(text: str, flat: str, town: Town, lines: StreetLines) -> bool:
    """For a postcode that no commune has: a CEDEX code, or a slip."""
    if grammar.CEDEX.match(flat, town.end) or towns.town_alone(text, flat, town.start):
        return True
    return bool(lines.box or grammar.STREET_WORD.match(flatten(f" {lines.street} "))) and not _ABROAD.match(
        flat, town.end
    )


def _town_before(text: str, flat: str, floor: int, start: int, postcode: str) -> Town | None:
    gap = _TO_POSTCODE.search(flat, max(floor, start - 20), start)
    if gap is None:
        return None
    comma = flat.rfind(", ", max(floor, gap.start() - 30), gap.start())
    in_area = comma >= 0 and towns.is_area(flat[comma + 2 : gap.start()])  # "Langon, Gironde, 33210"
    for town in towns.town_ending(text, flat, comma if in_area else gap.start(), postcode):
        word = "" if opens_segment(flat, town.start) else last_word(flat, town.start)
        in_street_name = word in grammar.TYPE_WORDS or (
            word in ("de", "d", "du") and grammar.STREET_WORD.search(flat, max(0, town.start - 16), town.start)
        )
        if town.start >= floor and not in_street_name:
            return town
    return None


def _street_address(lines: StreetLines | None) -> PostalAddress:
    return PostalAddress(lines.number, lines.street, lines.supplement, lines.box) if lines else PostalAddress()


def _with_town(address: PostalAddress, town: Town | None, postcode: str | None) -> PostalAddress:
    commune = town.commune if town else towns.sole_commune(postcode or "")
    city = town.name if town else commune and commune.name
    if town and not postcode and towns.is_ambiguous(town):
        commune = None
    return replace(address, postcode=postcode, city=city, commune=commune.code if commune else None)


def _with_tail(text: str, flat: str, address: PostalAddress, end: int) -> tuple[PostalAddress, int]:
    """CEDEX, department and country."""
    district = _DISTRICT.match(flat, end)
    if cedex := grammar.CEDEX.match(flat, district.end() if district else end):
        address, end = replace(address, cedex=f"CEDEX {cedex[1] or cedex[2] or ''}".strip()), cedex.end()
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
        address, end = replace(address, country="France"), country.end()
    return address, end


def _in_department(address: PostalAddress, code: str) -> PostalAddress | None:
    """The address with its department, which also tells namesakes apart; None if it lies elsewhere."""
    commune = places().commune(address.commune or "") if address.postcode else None
    for candidate in [commune] if commune else places().by_name(address.city or ""):
        if candidate.department == code:
            return replace(address, department=places().departments.get(code), commune=candidate.code)
    return None


def _around_streets(text: str, flat: str, known: list[Found], typed: bool, caseless: bool) -> Iterator[Found]:
    starts, done = [item.start for item in known], 0
    for match in islice((grammar.HEAD if typed else grammar.STREET_WORD).finditer(flat), MAX_LEADS):
        at = match.start() + (not typed)
        index = bisect_right(starts, at)
        floor = max(done, known[index - 1].end if index else 0)
        if at < floor or not (typed or _may_be_street(text, flat, at, match.end())):
            continue
        floor, limit = max(floor, at - 40), min(at + 120, starts[index] if index < len(known) else len(flat))
        parts = find_parts(text[floor:limit], flat[floor:limit])
        part = next((part for part in parts if part.name_start <= at - floor < part.end), None)
        if part is None:
            continue
        part.start, part.name_start, part.end = part.start + floor, part.name_start + floor, part.end + floor
        rest = [(floor + other.start, floor + other.end) for other in parts if other is not part]
        if found := _without_postcode(
            text, flat, max(done, known[index - 1].end if index else 0), part, rest, typed, caseless
        ):
            done = found.end
            yield found


def _may_be_street(text: str, flat: str, start: int, end: int) -> bool:
    """Cheap test: a number before the street word, or a capital soon after it."""
    before = flat[max(0, start - 7) : start].rstrip(" ,").removesuffix("bis").removesuffix("ter").rstrip(" ,")
    return any(map(str.isdigit, before[-3:])) or not text[end : end + 14].partition("\n")[0].islower()


def _without_postcode(
    text: str, flat: str, floor: int, part: Part, rest: list[tuple[int, int]], typed: bool, caseless: bool
) -> Found | None:
    end, postcode = part.end, None
    for start, stop in rest:
        if start >= end and grammar.FILLER.fullmatch(flat, end, start) and "\n" not in flat[end:start]:
            end = stop
    if short := _SHORT_POSTCODE.match(flat, end) or _SHORT_POSTCODE.search(flat, part.name_start, end):
        town = towns.town_after(text, flat, short.end(), f"0{short[1]}")
        if town:  # a spreadsheet dropped the leading zero
            end, postcode = short.start(), f"0{short[1]}"
        elif not _MONTH.fullmatch(last_word(flat, short.start())):
            return None  # Belgium, Switzerland, Luxembourg
    if not postcode:
        town = _town_following(text, flat, end, caseless) or _town_within(text, flat, part, end, typed, caseless)
    if town and _ABROAD.match(flat, town.end):
        return None
    named = not text[part.name_start + 1 : min(part.end, town.start) if town else part.end].islower()
    if _EVERYDAY_TYPES.match(flat, part.name_start):
        credible = bool(part.number and named)
    else:
        credible = bool((town and (part.number or named)) or (part.number and (named or part.kind == "sure")))
    if not (typed or credible):
        return None
    end = min(end, town.start) if town else end
    floor = max(floor, end - _REACH)
    lines = read_street(text[floor:end], flat[floor:end])
    if lines is None or lines.guessed:
        return None
    address = _street_address(lines)
    if town:
        address, end = _with_tail(text, flat, _with_town(address, town, postcode), town.end)
    return Found(address, floor + lines.start, end)


def _town_following(text: str, flat: str, end: int, caseless: bool) -> Town | None:
    gap = grammar.FILLER.match(flat, end, end + 30)
    start = gap.end() if gap else end
    if (
        start == end
        or flat.count("\n", end, start) > 1
        or flat[end] == "."
        or not (caseless or text[start : start + 1].isupper())
    ):
        return None
    town = towns.town_alone(text, flat, start)
    if town is None or flat[town.start : town.end] in _EVERYDAY_NAMES:
        return None
    announced = flat[end:start].endswith(" a ")
    return town if announced or caseless or _END_OF_TOWN.match(flat, town.end) else None


def _town_within(text: str, flat: str, part: Part, end: int, typed: bool, caseless: bool) -> Town | None:
    """A town that nothing parts from the street: "10 place de la Bourse Bordeaux", but not "8 rue Paul Bert"."""
    if announced := _ANNOUNCED.match(flat, part.name_start, end):
        town = towns.town_alone(text, flat, announced.end())
        named = flat.count(" ", part.name_start, announced.end()) > 2 and "four a " not in announced[0][-7:]
        if town and named and (caseless or text[town.start].isupper()):
            return town
    tail = _AFTER_TOWN.search(flat, part.name_start, end)
    for town in towns.town_ending(text, flat, tail.start() if tail else end):
        name = flat[part.name_start : town.start].split()[1:]
        if town.commune is None or flat[town.start - 1] != " " or not (name or part.kind == "whole"):
            continue
        word = last_word(flat, town.start)
        compound = flat.count("-", town.start, town.end) > 1
        if word in grammar.CONNECTORS or (word in grammar.NAME_OPENERS and len(name) < 3 and not compound):
            continue
        large = town.commune.population >= 30_000 or town.end - town.start > 12
        if not large and word in grammar.FIRST_NAMES and set(name) <= grammar.FIRST_NAMES | grammar.CONNECTORS:
            continue
        written = text[town.start : town.end]
        stands_out = written.isupper() and not text[part.name_start : town.start].isupper()
        evident = stands_out or town.commune.population >= 3000 or len(written) > 12
        if (typed or evident) and (caseless or written[0].isupper()) and written.lower() not in _EVERYDAY_NAMES:
            return town
    return None
