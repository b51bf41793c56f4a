"""Addresses found from their postcode, the surest sign of one."""

import re
from collections.abc import Iterator

from extractors.fields.addresses import grammar, towns
from extractors.fields.addresses.assembly import ABROAD, REACH, with_tail, with_town
from extractors.fields.addresses.streets import Found, last_word, opens_segment, read_street
from extractors.fields.addresses.towns import Town
from extractors.html.limits import MAX_LEADS
from extractors.html.pagetext import find_numbers
from extractors.matching.communes import POSTCODE_LENGTH
from extractors.model import PostalAddress
from ontologies.places import is_area, places
from ontologies.text import flatten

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


def around_postcodes(text: str, flat: str, typed: bool) -> Iterator[Found]:
    """The addresses and bare towns that have a postcode, in order."""
    floor = 0
    for match in find_numbers(grammar.POSTCODE, flat, POSTCODE_LENGTH)[:MAX_LEADS]:
        start, end = match.span()
        postcode = match[0][:2] + match[0][-3:]
        if start < floor or not _FRENCH.match(postcode):
            continue
        if _QUANTITY.match(flat, end) or _NOT_A_POSTCODE.search(flat, max(0, start - _LABEL_REACH), start):
            continue
        if found := _at_postcode(text, flat, max(floor, start - REACH), start, end, postcode, typed):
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
        return Found(with_town(lines.address, heading, postcode), floor + lines.start, end, lines.guessed)
    if not town:
        known = bool(places().by_postcode(postcode))
        if not lines or lines.guessed or ABROAD.match(flat, end):
            return Found(with_town(PostalAddress(), None, postcode), start, end) if typed and known else None
        if not flat[end:ahead].strip(" ,-"):
            town = towns.unknown_town(text, flat, ahead, postcode)
        if not known and not (town and _is_french(text, flat, town, lines)):
            return None
        end = town.end if town else end
    address, end = with_tail(text, flat, with_town(lines.address if lines else PostalAddress(), town, postcode), end)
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
    return bool(french_street) and not ABROAD.match(flat, town.end)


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
