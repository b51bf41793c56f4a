"""French postal addresses: found from each postcode outwards, then from each street word that no postcode explains."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from extractors.fields.addresses import grammar, towns
from extractors.fields.addresses.streets import AddressPart, Found, find_parts, last_word, opens_segment, read_street
from extractors.fields.addresses.towns import Town
from extractors.html.limits import MAX_LEADS
from extractors.html.pagetext import find_numbers
from extractors.matching.communes import CONNECTORS, POSTCODE_LENGTH
from extractors.model import PostalAddress
from extractors.text.wordlists import FIRST_NAMES, word_group
from ontologies.places import is_area, places
from ontologies.text import Folded, flatten

_LONGEST_LINE, _LINES_REACH = 1000, 150  # characters: of a typed address, and of the street lines before a town
_ABROAD = grammar.WORDS.compile(r"[ ,(\n-]{1,4}<ABROAD>\b")

# From a postcode.
_TO_TOWN = re.compile(r"[ ,.|)-]{0,4}\n?(?:(?:ville|commune|localite) ?:?\s|a )?")
_TO_POSTCODE = re.compile(r"(?: \d\d?(?:er|eme|e)\b)?[ ,(\n-]{1,4}(?:(?:cp|code postal) ?:?\s)?\Z")
_NOT_A_POSTCODE = re.compile(
    r"(?=[bcinrst0-9])(?:\b(?:b\.? ?p|c\.? ?s|tsa|capital(?: social)?(?: de)?|iso|ref|nf|siret|siren)\.? ?:? ?(?:n° ?)?"
    r"|\d{3} \d{3} ?)\Z"
)
_LAST_PROSE = grammar.WORDS.compile(r".* (?=<BEFORE_AN_ADDRESS> )", re.S)
_ASIDE = 55  # characters of directions that may stand between a street and its town
_FRENCH = re.compile(r"(?!00|96|980|989|99)")  # 980 is Monaco
# How far back each is sought, in characters.
_LABEL_REACH, _GAP_REACH, _AREA_REACH, _TYPE_REACH, _HEADING_REACH = 24, 20, 30, 16, 4
_QUANTITY = re.compile(r" ?(?:[$%]|(?:euros?|eur|km|m2?|kg|ans|h)\b)|[.,]\d")

# From a street word.
_SHORT_POSTCODE = re.compile(r"[ ,\n-]{1,3}(?:[a-z]{1,2}-)?(\d{4}) (?=[a-z])")
_NUMBERED = re.compile(r"\d[ ,]{0,2}(?:bis|ter|[a-z])?[ ,\n]{0,2}\Z")
_CAPITALISED = re.compile(r"[ :]{0,2}(?:(?:de|du|des|la|le|les|aux?) |[dl]['’]){0,2}[A-ZÀ-Ý0-9«]")
_MONTHS = word_group("addresses", "months")
_EVERYDAY_TYPES = re.compile(r"cour|passage|promenade|voie|cite|rond")
_ANNOUNCED = re.compile(r".* (?:a|aux?) (?=[a-z])")
_AFTER_TOWN = re.compile(r"(?: (?:cedex|france|\d{1,2} ?(?:er|eme|e)?))*\Z")
_END_OF_TOWN = grammar.WORDS.compile(r" ?(?:[^a-z' ]|\Z)| <AFTER_A_TOWN>\b")
_EVERYDAY_NAMES = word_group("addresses", "everyday_towns")
# In characters.
_BEFORE_TYPE, _AFTER_TYPE, _NUMBER_REACH, _LONGEST_GAP = 40, 120, 9, 30
_FULL_NAME = 3  # words: "Général Leclerc" may go on, "Général Jacques Leclerc" is whole
_LARGE_TOWN, _EVIDENT_TOWN = 30_000, 3000  # inhabitants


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
            address = towns.with_town(lines.address if lines else PostalAddress(), town, None)
            return _as_written(Found(address, 0, len(line)), folded).address
    return None


def find_addresses(folded: Folded, typed: bool = False, caseless: bool = False) -> list[Found]:
    """Addresses, bare towns ("64000 Pau") and streets without a town. `typed` means the text is known to be one."""
    text, flat = folded.text, folded.flat
    found = list(_around_postcodes(text, flat, typed))
    found += list(_around_streets(text, flat, found, typed, caseless))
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


def _around_postcodes(text: str, flat: str, typed: bool) -> Iterator[Found]:
    """The addresses and bare towns that have a postcode, in order."""
    floor = 0
    for match in find_numbers(grammar.POSTCODE, flat, POSTCODE_LENGTH)[:MAX_LEADS]:
        start, end = match.span()
        postcode = match[0][:2] + match[0][-3:]
        if start < floor or not _FRENCH.match(postcode):
            continue
        if _QUANTITY.match(flat, end) or _NOT_A_POSTCODE.search(flat, max(0, start - _LABEL_REACH), start):
            continue
        if found := _at_postcode(text, flat, max(floor, start - _LINES_REACH), start, end, postcode, typed):
            floor = found.end
            yield found


def _at_postcode(text: str, flat: str, floor: int, start: int, end: int, postcode: str, typed: bool) -> Found | None:
    gap = _TO_TOWN.match(flat, end)
    ahead = gap.end() if gap else end
    bracketed = flat[start - 1] == "(" and _town_before(text, flat, floor, start, postcode)  # "Langon (33210), Bazas"
    town = (
        bracketed or towns.town_after(text, flat, ahead, postcode) or _town_before(text, flat, floor, start, postcode)
    )
    if town:
        start, end = min(start, town.start), max(end, town.end)
    elif not flat[start:end].isdigit() and not text[ahead : ahead + 1].isupper():
        return None
    floor = _first_street_line(flat, floor, start)
    lines = read_street(text[floor:start], flat[floor:start]) if start > floor + 2 else None
    if not town and lines and (heading := _town_heading(text, flat, floor + lines.start, postcode)):
        return Found(towns.with_town(lines.address, heading, postcode), floor + lines.start, end, lines.guessed)
    if not town:
        known = bool(places().by_postcode(postcode))
        if not lines or lines.guessed or _ABROAD.match(flat, end):
            return Found(towns.with_town(PostalAddress(), None, postcode), start, end) if typed and known else None
        if not flat[end:ahead].strip(" ,-"):
            town = towns.unknown_town(text, flat, ahead, postcode)
        if not known and not (town and _is_french(text, flat, town, lines)):
            return None
        end = town.end if town else end
    address, end = towns.with_tail(
        flat, towns.with_town(lines.address if lines else PostalAddress(), town, postcode), end
    )
    if lines and lines.guessed and town and flatten(lines.address.street or "") == flatten(town.name):
        return Found(address._replace(street=None), start, end)
    return Found(address, floor + lines.start if lines else start, end, bool(lines and lines.guessed))


def _town_heading(text: str, flat: str, street: int, postcode: str) -> Town | None:
    """Lists of branches put the town first: "VESOUL 24 rue Gérôme (70000)"."""
    gap = flat[max(0, street - _HEADING_REACH) : street]
    end = street - len(gap) + len(gap.rstrip(" ,:|(-\n"))
    found = towns.town_ending(text, flat, end, postcode)
    return next((town for town in found if town.commune and postcode in town.commune.postcodes), None)


def _first_street_line(flat: str, floor: int, end: int) -> int:
    """No address goes back beyond an e-mail or its own label, nor far beyond a word of a sentence."""
    floor = max(floor, flat.rfind("@", floor, end) + 1, flat.rfind("\nadresse", floor, end))
    prose = _LAST_PROSE.match(flat, floor, max(floor, end - _ASIDE))
    return prose.end() if prose else floor


def _is_french(text: str, flat: str, town: Town, lines: Found) -> bool:
    """For a postcode that no commune has: a CEDEX code, or a slip."""
    if grammar.CEDEX.match(flat, town.end) or towns.town_alone(text, flat, town.start):
        return True
    french_street = lines.address.box or grammar.STREET_WORD.match(flatten(f" {lines.address.street} "))
    return bool(french_street) and not _ABROAD.match(flat, town.end)


def _town_before(text: str, flat: str, floor: int, start: int, postcode: str) -> Town | None:
    gap = _TO_POSTCODE.search(flat, max(floor, start - _GAP_REACH), start)
    if gap is None:
        return None
    comma = flat.rfind(", ", max(floor, gap.start() - _AREA_REACH), gap.start())
    in_area = comma >= 0 and is_area(flat[comma + 2 : gap.start()])  # "Langon, Gironde, 33210"
    for town in towns.town_ending(text, flat, comma if in_area else gap.start(), postcode):
        word = "" if opens_segment(flat, town.start) else last_word(flat, town.start)
        after_type = grammar.STREET_WORD.search(flat, max(0, town.start - _TYPE_REACH), town.start)
        in_street_name = word in grammar.TYPE_WORDS or (word in ("de", "d", "du") and after_type)
        if town.start >= floor and not in_street_name:
            return town
    return None


def _around_streets(text: str, flat: str, known: list[Found], typed: bool, caseless: bool) -> Iterator[Found]:
    """The addresses that lie outside those already `known`, in order."""
    starts, done = [item.start for item in known], 0
    for match in islice(grammar.HEAD.finditer(flat) if typed else grammar.street_words(flat), MAX_LEADS):
        at = match.start() + (not typed)
        index = bisect_right(starts, at)
        floor = max(done, known[index - 1].end if index else 0)
        if at < floor or not (typed or _may_be_street(text, flat, at, match.end())):
            continue
        ceiling = starts[index] if index < len(known) else len(flat)
        start, limit = max(floor, at - _BEFORE_TYPE), min(at + _AFTER_TYPE, ceiling)
        parts = [part.shifted(start) for part in find_parts(text[start:limit], flat[start:limit])]
        part = next((part for part in parts if part.name_start <= at < part.end), None)
        rest = [(other.start, other.end) for other in parts if other is not part]
        if part and (found := _without_postcode(text, flat, floor, part, rest, typed, caseless)):
            done = found.end
            yield found


def _may_be_street(text: str, flat: str, start: int, end: int) -> bool:
    """Cheap test: a number before the street word, or a capital soon after it."""
    return bool(_NUMBERED.search(flat, max(0, start - _NUMBER_REACH), start) or _CAPITALISED.match(text, end))


def _without_postcode(
    text: str, flat: str, floor: int, part: AddressPart, rest: list[tuple[int, int]], typed: bool, caseless: bool
) -> Found | None:
    end, postcode = part.end, None
    for start, stop in rest:
        if start >= end and grammar.FILLER.fullmatch(flat, end, start) and "\n" not in flat[end:start]:
            end = stop
    if short := _SHORT_POSTCODE.match(flat, end) or _SHORT_POSTCODE.search(flat, part.name_start, end):
        town = towns.town_after(text, flat, short.end(), f"0{short[1]}")
        if town:  # a spreadsheet dropped the leading zero
            end, postcode = short.start(), f"0{short[1]}"
        elif last_word(flat, short.start()) not in _MONTHS:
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
    floor = max(floor, end - _LINES_REACH)
    lines = read_street(text[floor:end], flat[floor:end])
    if lines is None or lines.guessed:
        return None
    address = lines.address
    if town:
        address, end = towns.with_tail(flat, towns.with_town(address, town, postcode), town.end)
    return Found(address, floor + lines.start, end)


def _town_following(text: str, flat: str, end: int, caseless: bool) -> Town | None:
    gap = grammar.FILLER.match(flat, end, end + _LONGEST_GAP)
    start = gap.end() if gap else end
    apart = flat.count("\n", end, start) > 1 or flat.startswith(".", end)
    if start == end or apart or not (caseless or text[start : start + 1].isupper()):
        return None
    town = towns.town_alone(text, flat, start)
    if town is None or flat[town.start : town.end] in _EVERYDAY_NAMES:
        return None
    announced = flat[end:start].endswith(" a ")
    return town if announced or caseless or _END_OF_TOWN.match(flat, town.end) else None


def _town_within(text: str, flat: str, part: AddressPart, end: int, typed: bool, caseless: bool) -> Town | None:
    """A town that nothing parts from the street: "10 place de la Bourse Bordeaux", but not "8 rue Paul Bert"."""
    if announced := _ANNOUNCED.match(flat, part.name_start, end):
        town = towns.town_alone(text, flat, announced.end())
        named = flat.count(" ", part.name_start, announced.end()) >= _FULL_NAME and not announced[0].endswith("four a ")
        sure = town and (announced[0].endswith(" a ") or town.is_well_known)
        if town and named and sure and (caseless or text[town.start].isupper()):
            return town
    tail = _AFTER_TOWN.search(flat, part.name_start, end)
    for town in towns.town_ending(text, flat, tail.start() if tail else end):
        name = flat[part.name_start : town.start].split()[1:]
        if town.commune is None or flat[town.start - 1] != " " or not (name or part.kind == "whole"):
            continue
        word = last_word(flat, town.start)
        compound = flat.count("-", town.start, town.end) > 1
        if word in CONNECTORS or (word in grammar.NAME_OPENERS and len(name) < _FULL_NAME and not compound):
            continue
        large = town.commune.population >= _LARGE_TOWN or town.has_long_name
        if not large and word in FIRST_NAMES and set(name) <= FIRST_NAMES | CONNECTORS:
            continue
        written = text[town.start : town.end]
        stands_out = written.isupper() and not text[part.name_start : town.start].isupper()
        evident = stands_out or town.commune.population >= _EVIDENT_TOWN or town.has_long_name
        if (typed or evident) and (caseless or written[0].isupper()) and written.lower() not in _EVERYDAY_NAMES:
            return town
    return None
