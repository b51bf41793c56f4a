"""Recherche d'entreprises' replies, as the cells of a registry file. Birth dates and nationalities are never read."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from kg.core.tabular import FAULT, ROW
from kg.sources.registry.cleaning.values import SOLE_TRADER
from kg.sources.registry.columns import COLUMNS, HEADERS

Json = dict[str, Any]

FIRM, ESTABLISHMENT = COLUMNS["api_firm"], COLUMNS["api_establishment"]
OTHER_NAMES = re.compile(r"\s*\(.*")  # `nom_complet` ends with usage and trade names in brackets
OLDER_CODES = {r"\d\d\.\d[A-Z]": "NAFRev1", r"\d\d\.\d\d": "NAP"}  # the service names no nomenclature


def reply_cells(results: list[Json]) -> pl.DataFrame:
    """A row for each establishment, numbered, and one with no number for each manager."""
    rows = [
        {field: (str(value).strip() or None) for field, value in row.items() if value is not None}
        for result in results
        for row in _firm_rows(result)
    ]
    cells = pl.DataFrame(rows, schema=dict.fromkeys([FAULT, *HEADERS], pl.String))
    return cells.with_columns(
        pl.when(pl.col("manager").is_null()).then(pl.int_range(1, pl.len() + 1, dtype=pl.UInt32)).alias(ROW)
    )


def _firm_rows(result: Json) -> Iterator[Json]:
    head = result.get("siege") or {}
    firm = {field: result.get(key) for field, key in FIRM.items()} | {"head_siret": head.get("siret")}
    full_name = result.get("nom_complet") or ""
    person = result.get("nature_juridique") == SOLE_TRADER
    firm["name"] = result.get("nom_raison_sociale") or (OTHER_NAMES.sub("", full_name) if person else full_name)
    firm["firm_nomenclature"] = _nomenclature(firm["firm_activity"])
    # The head office comes last: its record is the fuller one.
    listed = [*(result.get("matching_etablissements") or []), head]
    places = {place["siret"]: place for place in listed if place.get("siret")}
    for place in places.values():
        signs = dict(zip(["shop_name", "shop_name_2", "shop_name_3"], place.get("liste_enseignes") or [], strict=False))
        own = {field: place.get(key) for field, key in ESTABLISHMENT.items()}
        yield firm | own | signs | {"nomenclature": _nomenclature(own["activity"])}
    if not places:
        yield firm
    for manager in result.get("dirigeants") or []:
        name = manager.get("denomination") or " ".join(filter(None, [manager.get("prenoms"), manager.get("nom")]))
        if name.strip():
            yield {
                "siren": firm["siren"],
                "manager": name,
                "manager_role": manager.get("qualite"),
                "manager_siren": manager.get("siren"),
            }


def _nomenclature(code: str | None) -> str | None:
    return next((name for shape, name in OLDER_CODES.items() if re.fullmatch(shape, code or "")), None)
