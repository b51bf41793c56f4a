"""Addresses that lack a postcode, found from their street word."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice

from extractors.fields.addresses import grammar, towns
from extractors.fields.addresses.assembly import ABROAD, REACH, with_tail, with_town
from extractors.fields.addresses.streets import AddressPart, Found, find_parts, last_word, read_street
from extractors.fields.addresses.towns import Town
from extractors.html.limits import MAX_LEADS
from extractors.matching.communes import CONNECTORS
from extractors.text.wordlists import FIRST_NAMES, word_group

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


def around_streets(text: str, flat: str, known: list[Found], typed: bool, caseless: bool) -> Iterator[Found]:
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
    if town and ABROAD.match(flat, town.end):
        return None
    named = not text[part.name_start + 1 : min(part.end, town.start) if town else part.end].islower()
    if _EVERYDAY_TYPES.match(flat, part.name_start):
        credible = bool(part.number and named)
    else:
        credible = bool((town and (part.number or named)) or (part.number and (named or part.kind == "sure")))
    if not (typed or credible):
        return None
    end = min(end, town.start) if town else end
    floor = max(floor, end - REACH)
    lines = read_street(text[floor:end], flat[floor:end])
    if lines is None or lines.guessed:
        return None
    address = lines.address
    if town:
        address, end = with_tail(text, flat, with_town(address, town, postcode), town.end)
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
