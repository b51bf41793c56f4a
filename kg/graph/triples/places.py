"""The communes in use, with their EPCI, departments and regions, as triples."""

from collections.abc import Iterator

import polars as pl

from extractors.rdf import statement
from kg.graph.iris import place_iri
from kg.graph.tables import Tables
from kg.graph.triples.columns import joined, point_triples, series
from ontologies.namespaces import expand
from ontologies.places import places
from ontologies.rdf.statements import iri, literal

_CLASSES = {"commune": "ens:Commune", "epci": "ens:EPCI", "department": "ens:Department", "region": "ens:Region"}


def commune_centres(tables: Tables) -> pl.DataFrame:
    """Every commune in use, with the median of its known points, if any."""
    rows = pl.concat([tables.scan(name).select("commune", "lon", "lat") for name in ("establishments", "addresses")])
    return rows.drop_nulls("commune").group_by("commune").median().collect()


def place_triples(tables: Tables, base: str) -> pl.Series:
    centres = commune_centres(tables)
    lines = series({line for code in centres["commune"] for line in _commune_lines(code, base)})
    return joined([lines, point_triples(centres, "commune", place_iri(base, "commune"))])


def _commune_lines(code: str, base: str) -> Iterator[str]:
    known = places()
    commune = known.commune(code)
    if commune is None:  # abroad, or newer than the shipped list
        yield from _place_lines("commune", code, code, [], base)
        return
    region = [("region", commune.region)] if commune.region in known.regions else []
    around = [("department", commune.department), *region]
    yield from _place_lines("department", commune.department, known.departments.get(commune.department), region, base)
    if region:
        yield from _place_lines("region", commune.region, known.regions[commune.region], [], base)
    if commune.epci:
        around.append(("epci", commune.epci))
        yield from _place_lines("epci", commune.epci, known.epcis.get(commune.epci), [], base)
    if commune.parent:
        around.append(("commune", commune.parent))
        yield from _commune_lines(commune.parent, base)
    yield from _place_lines("commune", code, commune.name, around, base)


def _place_lines(kind: str, code: str, name: str | None, around: list[tuple[str, str]], base: str) -> Iterator[str]:
    place = place_iri(base, kind, code)
    yield statement(place, "rdf:type", iri(expand(_CLASSES[kind])))
    yield statement(place, "rdfs:label", literal(name or code))
    yield statement(place, "skos:notation", literal(code))
    for outer_kind, outer_code in around:
        yield statement(place, "ens:within", iri(place_iri(base, outer_kind, outer_code)))
