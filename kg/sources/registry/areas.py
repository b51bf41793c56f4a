"""Places as users name them: "Pujols-sur-Ciron", "33343", "Pujols (33)", "Gironde", "Bordeaux Métropole"."""

import re
from collections.abc import Mapping

from rapidfuzz import fuzz, process

from ontologies.errors import InputError
from ontologies.places import Commune, name_key, places

QUALIFIED = re.compile(r"(.+?)[\s,]*\(?\b(\d[\dAB]\d{0,3})\)?", re.IGNORECASE)
EPCI_KIND = re.compile(r"^(cc|ca|cu|communaute (de communes|d agglomeration|urbaine)|metropole) ((de|du|des|d|la|l) )*")


def find_commune(given: str) -> Commune:
    given = given.strip()
    if commune := places().commune(given.zfill(5) if len(given) == 4 else given):
        return commune
    found = places().by_postcode(given) or places().by_name(given)
    name = given
    if not found and (qualified := QUALIFIED.fullmatch(given)):
        name, code = qualified[1], qualified[2].upper()
        found = [town for town in places().by_name(name) if code in (town.department, town.code, *town.postcodes)]
    found = [town for town in found if name_key(town.name) == name_key(name)] or found
    if len(found) == 1:
        return found[0]
    if found:
        choices = "".join(f"\n  {town.code}  {town.name} ({town.department})" for town in found)
        raise InputError(f"{given!r} names several communes. Give one by its code, or with its department:{choices}")
    close = process.extract(name_key(name), list(places().names), limit=3, score_cutoff=80, scorer=fuzz.ratio)
    hints = [f"{town.name} ({town.department})" for key, _, _ in close for town in places().by_name(key)[:3]]
    raise InputError(f"No commune is called {given!r}.{did_you_mean(hints)}")


def find_area(kind: str, given: str, names: Mapping[str, str]) -> str:
    """The code of an EPCI, department or region. An EPCI's name may leave out "CC" or "Communauté de communes"."""
    if (code := given.strip().upper().zfill(2)) in names:
        return code
    key = name_key(given)
    keys = {code: name_key(name) for code, name in names.items()}
    found = [code for code in keys if keys[code] == key] or [
        code for code in keys if EPCI_KIND.sub("", keys[code]) == EPCI_KIND.sub("", key)
    ]
    if len(found) == 1:
        return found[0]
    if found:
        choices = "".join(f"\n  {code}  {names[code]}" for code in found)
        raise InputError(f"{given!r} names several of them. Give the {kind}'s code:{choices}")
    hints = [f"{names[code]} ({code})" for _, _, code in process.extract(key, keys, limit=5, score_cutoff=86)]
    raise InputError(f"No {kind} is called {given!r}.{did_you_mean(hints)}")


def did_you_mean(hints: list[str]) -> str:
    return f" Did you mean {', '.join(hints)}?" if hints else ""
