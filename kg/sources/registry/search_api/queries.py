"""Queries to Recherche d'entreprises: those that cover an area, and ways to divide one that finds too many firms."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from math import ceil
from typing import NamedTuple

from kg.sources.registry.cleaning.values import STAFF_BANDS
from ontologies.codes.naf import subclasses
from ontologies.codes.schemes import EDITIONS, SCHEMES
from ontologies.places import Commune, places

CODES_PER_QUERY = 100
LONGEST_SHOWN = 30  # characters of a value, in a message
CORSICA = ("2A", "2B")
UNDIVIDED_CORSICA = "20"  # the service refuses the commune codes of before 1976
PLACE_FILTERS = ("departement", "epci", "code_commune", "code_postal")

Query = Mapping[str, str]


class Split(NamedTuple):
    parts: list[Query]
    needs: str | None = None  # what a firm must have to be in one of the parts, if not every firm has it


def lists(name: str, codes: Sequence[str], size: int = CODES_PER_QUERY) -> list[Query]:
    return [{name: ",".join(codes[start : start + size])} for start in range(0, len(codes), size)]


def describe(query: Query) -> str:
    return ", ".join(f"{name}={value[:LONGEST_SHOWN]}" for name, value in query.items())


def sirene_codes(communes: Collection[str]) -> list[str]:
    """SIRENE knows Paris, Lyon and Marseille by their arrondissements."""
    return sorted({code for commune in communes for code in places().arrondissements.get(commune, [commune])})


def by_commune(communes: Collection[str]) -> list[Query]:
    """With the codes of the communes that these absorbed, which records keep for a time."""
    former = [
        code
        for code, today in places().former_codes.items()
        if today in communes and not code.startswith(UNDIVIDED_CORSICA)
    ]
    return lists("code_commune", sirene_codes([*communes, *former]))


def around(department: str, communes: Sequence[Commune]) -> list[list[Query]]:
    """Ever wider ways to ask for Corsican communes, whose codes the service indexes in lower case and asks in upper.

    Postcodes would miss the establishments that have a CEDEX code, or whose address is restricted.
    """
    whole = {"departement": department}
    epcis = sorted({town.epci for town in communes if town.epci})
    return [by_commune({town.code for town in communes}), [{**whole, **part} for part in lists("epci", epcis)], [whole]]


def splits(query: Query) -> Iterator[Split]:
    """Those that lose no firm come first."""

    def by(name: str, values: Sequence[str], size: int = 1) -> list[Query]:
        return [{**query, **part} for part in lists(name, values, size)]

    for name in (*PLACE_FILTERS, "activite_principale"):
        if len(codes := query.get(name, "").split(",")) > 1:
            yield Split(by(name, codes, ceil(len(codes) / 2)))
    if "departement" in query:
        rest = {name: value for name, value in query.items() if name != "departement"}
        yield Split([{**rest, **part} for part in by_commune({town.code for town in communes_of(query)})])
    if "etat_administratif" not in query:
        yield Split(by("etat_administratif", ["A", "C"]))
    if "est_entrepreneur_individuel" not in query:
        yield Split(by("est_entrepreneur_individuel", ["true", "false"]))

    if "activite_principale" not in query:
        if letter := query.get("section_activite_principale"):
            parts = [
                part for codes in section_codes(letter) for part in by("activite_principale", codes, CODES_PER_QUERY)
            ]
        else:
            letters = {letter for edition in EDITIONS for letter in SCHEMES[edition].sections.values()}
            parts = by("section_activite_principale", sorted(letters))
        yield Split(parts, "a current activity code")
    if query.keys().isdisjoint(PLACE_FILTERS):
        yield Split(by("departement", sorted(places().departments)), "an address in France")
    elif "code_postal" not in query:
        prefixes = sorted({postcode[:2] for town in communes_of(query) for postcode in town.postcodes})
        postcodes = [f"{prefix}{number:03}" for prefix in prefixes for number in range(1000)]  # CEDEX codes too
        yield Split(by("code_postal", postcodes, CODES_PER_QUERY), "a public postcode")
    if "tranche_effectif_salarie" not in query:
        yield Split(by("tranche_effectif_salarie", list(STAFF_BANDS.values())), "a staff band")


def communes_of(query: Query) -> list[Commune]:
    if "code_commune" in query:
        return [town for code in query["code_commune"].split(",") if (town := places().commune(code))]
    departments = query["departement"].split(",")
    return [town for town in places().communes.values() if town.department in departments]


def section_codes(letter: str) -> list[list[str]]:
    """For each edition, the subclasses that the service may file under a letter: its letters may be of the other."""
    divisions = {number for key in EDITIONS for number, section in SCHEMES[key].sections.items() if section == letter}
    return [[code for code in subclasses(edition) if code[:2] in divisions] for edition in EDITIONS]
