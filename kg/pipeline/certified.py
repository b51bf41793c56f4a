"""RGE qualifications in force, as the facts of the "certified" basis."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

import polars as pl

from kg.core.progress import log
from kg.core.tabular.cells import dates
from kg.core.urls import typed_url
from kg.graph.tables import FACTS
from kg.sources.websites.leads.rge import SOURCE
from ontologies.namespaces import expand
from ontologies.text import fold
from ontologies.vocabulary import Vocabulary

# Words of ADEME's fields of work, most particular first: the subclass that they certify, and its speciality.
FIELDS = (
    ("architecte", "71.11Z", None),
    ("audit|etude|commissionnement", "71.12B", "etudes-thermiques"),
    ("photovolta", "43.21A", "installation-photovoltaique"),
    ("radiateurs? electrique", "43.21A", None),
    ("pompes? a chaleur|thermodynamique", "43.22B", "installation-de-pompes-a-chaleur"),
    ("poele|insert", "43.22B", "installation-de-poeles"),
    ("chaudiere", "43.22B", "installation-de-chaudieres"),
    ("ventilation", "43.22B", "installation-de-ventilation"),
    ("solaire", "43.22B", "installation-solaire-thermique"),
    ("fenetres? de toit", "43.91B", "pose-de-fenetres-de-toit"),
    ("fenetre|volet", "43.32A", "pose-de-fenetres"),
    ("combles", "43.29A", "isolation-des-combles"),
    ("murs par l'exterieur", "43.29A", "isolation-thermique-par-l-exterieur"),
    ("isolation", "43.29A", None),
    ("forage", "43.13Z", None),
    ("projet complet|renovation globale", "41.20A", "renovation-tous-corps-d-etat"),
)


def certified_facts(
    rows: Sequence[Mapping[str, Any]], sirets: pl.Series, vocabulary: Vocabulary, today: date
) -> pl.DataFrame:
    """A qualification held by an establishment outside the graph is still its firm's."""
    starts, ends = (
        dates(pl.Series([row.get(name) for row in rows], dtype=pl.String))
        for name in ("lien_date_debut", "lien_date_fin")
    )
    known, facts, unreadable = set(sirets) if rows else set(), [], 0
    for row, start, end in zip(rows, starts, ends, strict=True):
        if (row.get("lien_date_debut") and not start) or (row.get("lien_date_fin") and not end):
            unreadable += 1
        elif (start or today) <= today <= (end or today):
            holder = {"siren": row["siren"], "siret": row["siret"] if row["siret"] in known else None}
            facts += [holder | fact for fact in _facts(row, start or today, end, vocabulary)]
    if unreadable:
        log.warning("%d RGE qualifications are set aside: their dates cannot be read.", unreadable)
    latest_first = pl.DataFrame(facts, schema=FACTS).sort("date", "quote", descending=True)
    return latest_first.unique(["siren", "siret", "kind", "value"], keep="first", maintain_order=True)


def _facts(row: Mapping[str, Any], start: date, end: date | None, vocabulary: Vocabulary) -> Iterator[dict[str, Any]]:
    field = row.get("domaine") or row.get("nom_qualification")
    if not field:
        return
    named = ", ".join(filter(None, [row.get("nom_qualification"), row.get("organisme")]))
    common = {
        "basis": "certified",
        "page": typed_url(row.get("url_qualification") or "") or SOURCE.url,
        "quote": f"RGE : {field}"
        + (f" ({named})" if named else "")
        + (f", valable jusqu'au {end:%d/%m/%Y}" if end else ""),
        "date": f"{start}T00:00:00Z",
        "extractor": SOURCE.key,
        "confidence": 1.0,
        "personal": False,
    }
    yield common | {"kind": "qualification", "value": f"RGE : {field}"}
    for words, subclass, speciality in FIELDS:
        if re.search(words, fold(field)):
            narrowest = vocabulary.concept(expand(f"spec:{speciality}")) or vocabulary.by_code("naf", subclass)
            if narrowest:
                yield common | {"kind": "activity", "value": narrowest.iri}
            return
