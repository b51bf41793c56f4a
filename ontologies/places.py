"""Communes, EPCI, departments and regions, from the shipped official list."""

import gzip
import json
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ontologies.text import words

PLACES_FILE = Path(__file__).parent / "data" / "places.json.gz"
_ABBREVIATIONS = {"st": "saint", "ste": "sainte", "sts": "saints", "stes": "saintes", "s": "sur", "ss": "sous"}


class Commune(NamedTuple):
    code: str
    name: str
    postcodes: tuple[str, ...]
    department: str
    region: str
    epci: str | None
    population: int
    parent: str | None  # Paris, Lyon or Marseille, for one of their arrondissements


def name_key(name: str) -> str:
    """One spelling for "St-Étienne", "SAINT ETIENNE" and "Saint-Étienne"."""
    return " ".join(_ABBREVIATIONS.get(word, word) for word in words(name))


class Places:
    def __init__(self, tables: dict[str, Any]) -> None:
        self.communes: dict[str, Commune] = {
            code: Commune(code, name, tuple(postcodes), *rest) for code, name, postcodes, *rest in tables["communes"]
        }
        self.departments: dict[str, str] = tables["departments"]
        self.regions: dict[str, str] = tables["regions"]
        self.epcis: dict[str, str] = tables["epcis"]
        self.former_codes: dict[str, str] = tables["former_codes"]
        self.names: dict[str, list[str]] = tables["names"]
        """Each `name_key`, those of former communes included, with the codes of today's communes."""

    def commune(self, code: str) -> Commune | None:
        """A former code gives the commune that absorbed it; an arrondissement's gives the arrondissement."""
        code = code.strip().upper()
        return self.communes.get(self.former_codes.get(code, code))

    def by_postcode(self, postcode: str) -> list[Commune]:
        """Most populous first, except that an arrondissement comes before its city. CEDEX codes are unknown."""
        return list(self._postcodes.get(postcode, ()))

    def by_name(self, name: str) -> list[Commune]:
        """Those that bear the name today, most populous first; then those that absorbed one that did."""
        return [self.communes[code] for code in self.names.get(name_key(name), ())]

    @cached_property
    def _postcodes(self) -> dict[str, list[Commune]]:
        index = defaultdict(list)
        for commune in sorted(self.communes.values(), key=lambda commune: (not commune.parent, -commune.population)):
            for postcode in commune.postcodes:
                index[postcode].append(commune)
        return index


@cache
def places() -> Places:
    return Places(json.loads(gzip.decompress(PLACES_FILE.read_bytes())))
