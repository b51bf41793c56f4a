"""Every firm of a selection from Recherche d'entreprises, which gives at most 10,000 for one query."""

from collections.abc import Iterator, Sequence
from math import ceil

import polars as pl

from kg.geocode.communes import arrondissements
from kg.progress import progress
from kg.registry.search_client import NAME, PER_PAGE, Query, SearchClient
from kg.registry.selection import Selection
from kg.registry.values import STAFF_BANDS
from ontologies.errors import ServiceError
from ontologies.naf import subclasses
from ontologies.places import places
from ontologies.schemes import SCHEMES

CODES_PER_QUERY = 100
USE_THE_STOCK = "Set ENSEIGNE_REGISTRY_ROUTE=stock for the complete list."


def first_queries(selection: Selection) -> list[Query]:
    if not (selection.has_area or selection.naf):
        return []
    departments = selection.whole_departments
    communes = sirene_codes([c for c in selection.commune_codes if places().communes[c].department not in departments])
    areas = [*lists("departement", departments), *lists("code_commune", communes)] or [{}]
    trades = lists("activite_principale", selection.subclasses("naf")) if selection.naf else [{}]
    state = {} if selection.include_closed else {"etat_administratif": "A"}
    return [{**area, **trade, **state} for area in areas for trade in trades]


def sirene_codes(communes: Sequence[str]) -> list[str]:
    """SIRENE knows Paris, Lyon and Marseille by their arrondissements."""
    return sorted({code for commune in communes for code in arrondissements().get(commune, [commune])})


def lists(name: str, codes: Sequence[str], size: int = CODES_PER_QUERY) -> list[Query]:
    return [{name: ",".join(codes[start : start + size])} for start in range(0, len(codes), size)]


def split(query: Query) -> tuple[list[Query], str | None]:
    """Narrower queries, and what firms must have to be found by one of them. Splits that lose none come first."""
    for name in ("departement", "code_commune", "activite_principale"):
        if len(codes := query.get(name, "").split(",")) > 1:
            return [{**query, **half} for half in lists(name, codes, ceil(len(codes) / 2))], None
    if department := query.get("departement"):
        rest = {name: value for name, value in query.items() if name != "departement"}
        communes = sirene_codes([town.code for town in places().communes.values() if town.department == department])
        return [{**rest, **part} for part in lists("code_commune", communes)], None

    def by(name: str, values: Sequence[str]) -> list[Query]:
        return [{**query, name: value} for value in values]

    if "etat_administratif" not in query:
        return by("etat_administratif", ["A", "C"]), None
    if "est_entrepreneur_individuel" not in query:
        return by("est_entrepreneur_individuel", ["true", "false"]), None
    if "activite_principale" not in query:
        if section := query.get("section_activite_principale"):
            return [{**query, **part} for part in lists("activite_principale", subclasses("naf", section))], None
        return by(
            "section_activite_principale", sorted(set(SCHEMES["naf"].sections.values()))
        ), "a current activity code"
    if "tranche_effectif_salarie" not in query:
        return by("tranche_effectif_salarie", list(STAFF_BANDS.values())), "a staff band"
    raise ServiceError(f"{NAME} cannot list all the firms of {describe(query)}: there are too many. {USE_THE_STOCK}")


def describe(query: Query) -> str:
    return ", ".join(f"{name}={value[:30]}" for name, value in query.items())


def harvest(client: SearchClient, selection: Selection, cap: int, notes: list[str]) -> Iterator[pl.DataFrame]:
    """Whatever may be missing is said in `notes`."""
    totals = [pair for query in first_queries(selection) for pair in under_cap(client, query, cap, notes)]
    with progress(NAME, sum(total for _, total in totals) + len(selection.identifiers)) as advance:
        for query, total in totals:
            sirens: set[str] = set()
            for number in range(1, max(ceil(total / PER_PAGE), 1) + 1):
                page = client.page(query, number)
                sirens.update(page.rows["siren"])
                notes += [
                    f"{NAME} did not list every establishment of {siren}. {USE_THE_STOCK}" for siren in page.cut_firms
                ]
                advance(min(PER_PAGE, total - (number - 1) * PER_PAGE))
                yield page.rows
            if len(sirens) < total:
                notes.append(
                    f"{NAME} gave {len(sirens):,} of the {total:,} firms of {describe(query)}. {USE_THE_STOCK}"
                )
        for identifier in selection.identifiers:
            yield client.page({"q": identifier}).rows
            advance(1)


def under_cap(client: SearchClient, query: Query, cap: int, notes: list[str]) -> Iterator[tuple[Query, int]]:
    total = client.page(query).total
    if total < cap - cap % PER_PAGE:
        yield query, total
        return
    parts, needed = split(query)
    if needed:
        notes.append(
            f"{describe(query)} is too large for one query; any firm without {needed} is missed. {USE_THE_STOCK}"
        )
    for part in parts:
        yield from under_cap(client, part, cap, notes)
