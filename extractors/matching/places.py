"""Which commune, postcode, EPCI, department or region a text names.

`places_named` gives every reading, for a caller that shows which it chose. `find_commune` and `find_area` refuse a text
that has several.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from rapidfuzz import fuzz, process

from extractors.matching.communes import MISSPELT, Naming, communes_named, place_key, possible_communes, split_code
from ontologies.errors import InputError, Message, joined
from ontologies.places import Commune, PlaceCode, name_key, places

_HINTS = 3
_LEAST_AREA_LIKENESS = 86  # of 100, for a hint
_EPCI_KIND = re.compile(
    r"^(?:cc|ca|cu|communaute (?:de communes|d agglomeration|urbaine)|metropole) (?:(?:de|du|des|d|la|l) )*"
)


def places_named(text: str, approximate: bool = True) -> dict[PlaceCode, Naming]:
    """Every place that the text may name, and how."""
    key = place_key(text, approximate)
    found = {PlaceCode("postcode", key): Naming.OFFICIAL} if places().by_postcode(key) else {}
    found |= {PlaceCode("commune", one.code): how for one, how in communes_named(text, None, approximate).items()}
    found |= dict.fromkeys(_areas_named(key), Naming.OFFICIAL)
    return found or dict.fromkeys(_epcis_named(key) if approximate else (), Naming.APPROXIMATE)


def communes_within(town: str | None, postcode: str | None) -> set[str] | None:
    """The codes of the communes of any place that the town may be, narrowed by the postcode unless the two disagree.

    None if neither is given; empty if neither is known.
    """
    town, postcode = (town or "").strip(), (postcode or "").strip()
    if not (town or postcode):
        return None
    # A CEDEX code is in no list of postcodes, and may happen to be another commune's INSEE code.
    posted = [place for place in places_named(postcode) if place.kind != "commune" or not postcode.isdigit()]
    in_town, served = _members(places_named(town)), _members(posted)
    return in_town & served or in_town | served


def find_commune(text: str) -> Commune:
    """The one commune that the text names. Five digits are an INSEE code before they are a postcode."""
    found, key = possible_communes(None, None, text), place_key(text)
    if len(found) == 1:
        return found[0]
    if found:
        refusal = Message("%(text)r names several communes. Give one by its code, or with its department:", text=text)
        raise _ambiguous(refusal, {commune.code: commune.label for commune in found})
    close = process.extract(split_code(key)[0], list(places().names), scorer=fuzz.ratio, score_cutoff=MISSPELT)
    hints = [commune.label for name, _, _ in close[:_HINTS] for commune in places().by_name(name)[:_HINTS]]
    raise _unknown(Message("No commune is called %(text)r.", text=text), hints)


def find_area(kind: str, text: str) -> str:
    """The code of the one "epci", "department" or "region" that the text names."""
    names, key = places().areas[kind], place_key(text)
    if (code := key.upper().zfill(2)) in names:
        return code
    found = [area for area in _areas_named(key) if area.kind == kind] or (_epcis_named(key) if kind == "epci" else [])
    if len(found) == 1:
        return found[0].code
    noun = {"epci": Message("EPCI"), "department": Message("department"), "region": Message("region")}[kind]
    if found:
        refusal = Message("%(text)r names several of them. Give the %(kind)s's code:", text=text, kind=noun)
        raise _ambiguous(refusal, {code: names[code] for _, code in found})
    close = process.extract(key, names, processor=name_key, score_cutoff=_LEAST_AREA_LIKENESS)
    hints = [f"{name} ({code})" for name, _, code in close]
    raise _unknown(Message("No %(kind)s is called %(text)r.", kind=noun, text=text), hints)


def _areas_named(key: str) -> list[PlaceCode]:
    """By name, by code or by both. A region's code alone is left out, since it is a department's too."""
    known, (name, code) = places(), split_code(key)
    coded = [PlaceCode(kind, key.upper()) for kind in ("department", "epci") if key.upper() in known.areas[kind]]
    return coded or known.area_names.get(key) or [area for area in known.area_names.get(name, ()) if area.code == code]


def _epcis_named(key: str) -> list[PlaceCode]:
    """An EPCI's name may leave out "CC", or spell it out."""
    return _bare_epci_names().get(_EPCI_KIND.sub("", key), [])


@cache
def _bare_epci_names() -> dict[str, list[PlaceCode]]:
    found: dict[str, list[PlaceCode]] = defaultdict(list)
    for name, areas in places().area_names.items():
        found[_EPCI_KIND.sub("", name)] += [area for area in areas if area.kind == "epci"]
    return found


def _members(found: Iterable[PlaceCode]) -> set[str]:
    return {code for place in found for code in places().members(*place)}


def _ambiguous(refusal: Message, choices: dict[str, str]) -> InputError:
    return InputError(joined("\n  ", [refusal, *(f"{code}  {name}" for code, name in choices.items())]))


def _unknown(refusal: Message, hints: list[str]) -> InputError:
    question = [Message("Did you mean %(hints)s?", hints=", ".join(hints))] if hints else []
    return InputError(joined(" ", [refusal, *question]))
