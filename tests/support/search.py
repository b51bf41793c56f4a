"""Snapshots of invented firms, made straight from tables."""

from functools import cache

import polars as pl
from stdnum import luhn

from kg.graph.snapshots import new_snapshot, point_to
from kg.graph.tables import SCHEMAS
from kg.pipeline.opening import open_workspace
from kg.search.indexing import write_index
from ontologies.codes.schemes import concept_iri
from ontologies.places import places
from ontologies.vocabulary import load_vocabulary

PUJOLS, LANGON, BORDEAUX, PAU, BAZAS = "33343", "33227", "33063", "64445", "33036"
POINTS = {PUJOLS: (-0.354, 44.562), LANGON: (-0.249, 44.553), BORDEAUX: (-0.579, 44.838), PAU: (-0.370, 43.295)}
ZINC = "https://w3id.org/enseigne/speciality/zinguerie"
vocabulary = cache(load_vocabulary)


def siren_of(number):
    return f"0009{number:04}" + luhn.calc_check_digit(f"0009{number:04}")


def siret_of(number, rank=0):
    start = f"{siren_of(number)}{rank + 1:04}"
    return start + luhn.calc_check_digit(start)


def firm(number, name, code="70.22Z", towns=(LANGON,), text=None, observed=(), facts=(), shop=None, **columns):
    """One firm's rows, by table. `observed` holds NAF codes or IRIs."""
    siren = siren_of(number)
    activity = {"activity_code": code, "activity_scheme": columns.pop("scheme", "naf")}
    common = {"siren": siren, "active": True, "restricted": False, **activity}
    page = f"https://firm{number}.example/"
    fact = {"siren": siren, "basis": "observed", "page": page, "confidence": 0.9, "personal": False}
    found = [{"kind": "website", "value": page}] if text else []
    for concept in observed:
        found.append({"kind": "activity", "value": concept if "/" in concept else concept_iri("naf", concept)})
    return {
        "firms": [common | {"name": name, "legal_name": name, "head_office": siret_of(number)} | columns],
        "establishments": [
            common
            | {"siret": siret_of(number, rank), "head_office": rank == 0, "shop_names": [shop] if shop else []}
            | {"number": "1", "street": "RUE DES PINS", "commune": town, "town": places().communes[town].name}
            | {"postcode": places().communes[town].postcodes[0]}
            | dict(zip(("lon", "lat"), POINTS.get(town, ()), strict=False))
            for rank, town in enumerate(towns)
        ],
        "facts": [fact | {"quote": text} | row for row in (*found, *facts)],
        "texts": [{"siren": siren, "page": page, "text": text}] if text else [],
    }


def snapshot_of(folder, firms, source=None, changed=(), words=None):
    workspace = open_workspace(folder, create=True)
    snapshot = new_snapshot(workspace)
    for name, schema in SCHEMAS.items():
        snapshot.tables.write(name, pl.DataFrame([row for one in firms for row in one.get(name, ())], schema=schema))
    (words or vocabulary()).save(snapshot.vocabulary_path)
    write_index(snapshot, source, pl.Series([siren_of(number) for number in changed], dtype=pl.String))
    snapshot.seal({"base_uri": "http://localhost:8000/", "built": "2026-01-01T00:00:00Z", "sources": []})
    point_to(workspace, snapshot)
    return snapshot


def town():
    """Firms around Langon, and two far from it."""
    phone = {"kind": "phone", "value": "+33536490001"}
    private = {"kind": "email", "value": "odile.secret@firm1.example", "personal": True}
    zinc = "Nous réalisons vos travaux de zinguerie et la pose de gouttières en cuivre."
    return [
        firm(1, "TOITURES LACOSTE", "43.91B", [PUJOLS], zinc, [ZINC, "43.91B"], [private, phone], staff_band="03"),
        firm(2, "SARL DUPONT & FILS", "43.91B", [LANGON], staff_band="03"),
        firm(3, "GARONNE ÉNERGIES", "43.21A", [LANGON], "Électricien, et couvreur à vos heures.", ["43.91B"]),
        firm(4, "ZINC DU BÉARN", "43.91B", [PAU], zinc, [ZINC, "43.91B"]),
        firm(5, "GROUPE OCÉAN", "43.91B", [BORDEAUX, LANGON], "Couverture.", ["43.91B"], [phone]),
        firm(6, "MARTIN", "10.71C", [LANGON], "Pain au levain cuit au feu de bois.\nŒufs frais.", shop="AU BON PAIN"),
        firm(7, "MARTIN", "43.22A", [PAU]),
        firm(8, None, "43.91B", [LANGON], restricted=True),
        firm(9, "CAFÉ DE BORDEAUX", "56.30Z", [PAU]),
        firm(10, "BAZAS COUVERTURE", "43.91B", [BAZAS]),
        firm(11, "ANCIENS TOITS", "43.91B", [LANGON], active=False),
        firm(12, '=HYPERLINK("http://x.example")<b>', "96.02A", [LANGON]),
        firm(13, "PLOMBERIE DU CIRON", "70.22Z", [PUJOLS]),
        firm(14, "SANS ADRESSE", "70.22Z", []),
    ]


def numbers(results):
    return [int(hit.siren[4:8]) for hit in results.hits]
