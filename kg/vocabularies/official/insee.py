"""Reads NAF and CPF from INSEE's SPARQL endpoint, the one source of their notes, English labels and links."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from kg.core.remote_sparql import RemoteEndpoint
from kg.core.settings import Settings
from ontologies.codes.schemes import SCHEMES
from ontologies.converters.editions import ImportedSchemes
from ontologies.errors import ServiceError
from ontologies.rdf.statements import NOTE_PROPERTIES, SKOS, XKOS, local_name

NAME = "INSEE's endpoint"
PAGE_ROWS = 10_000
_MOST_PAGES = 20
_GRAPHS = {"naf": "nafr2", "naf2025": "naf2025", "cpf": "cpfr21"}
_NOTE_KINDS = {predicate: kind for kind, predicate in NOTE_PROPERTIES.items()}
_BLOCK_TAG = re.compile(r"</?(?:\w+:)?(?:li|p|ul|ol|div|br)\b[^>]*>")

_LABELS = "?item skos:notation ?code ; skos:inScheme [] ; skos:prefLabel ?label . BIND(LANG(?label) AS ?lang)"
_NOTES = """
    VALUES ?kind { xkos:coreContentNote xkos:additionalContentNote xkos:exclusionNote }
    ?item skos:notation ?code ; ?kind ?note .
    ?note <http://purl.org/dc/terms/language> ?lang ; <http://eurovoc.europa.eu/schema#noteLiteral> ?html .
    FILTER(STR(?lang) = "fr")
    FILTER NOT EXISTS { ?note <http://rdf.insee.fr/def/base#validUntil> [] }"""
_LINKS = "?association xkos:sourceConcept ?source ; xkos:targetConcept ?target"


def read_scheme(key: str, harvest: ImportedSchemes, settings: Settings) -> None:
    labels = list(_select("?code ?lang ?label", _GRAPHS[key], _LABELS, settings))
    notes = list(_select("?code ?kind ?note ?html", _GRAPHS[key], _NOTES, settings))
    edition = harvest.editions[key]
    for row in labels:
        if code := edition.scheme.normalise(row["code"]):
            edition.label(code, row["label"], row["lang"] or "fr")
    for row in notes:
        if code := edition.scheme.normalise(row["code"]):
            edition.note(code, _NOTE_KINDS[row["kind"]], _items(row["html"]))


def read_product_links(harvest: ImportedSchemes, settings: Settings) -> None:
    for row in list(_select("?source ?target", "nafr2-cpfr21", _LINKS, settings)):
        activity = SCHEMES["naf"].normalise(local_name(row["source"]))
        if activity and (product := SCHEMES["cpf"].normalise(local_name(row["target"]))):
            harvest.link(activity, "cpf", product)


def has_labels(key: str, settings: Settings) -> bool:
    """Whether the scheme's graph answers the query for labels. It asks for one row."""
    return bool(_rows("?code ?lang ?label", _GRAPHS[key], _LABELS, "LIMIT 1", settings))


def _items(html: str) -> list[str]:
    """A note's paragraphs and bullet points."""
    lines = _BLOCK_TAG.sub("\n", " ".join(html.split()))
    return [item.strip(" -•") for item in LexborHTMLParser(lines).text().splitlines()]


def _select(columns: str, graph: str, pattern: str, settings: Settings) -> Iterator[dict[str, str]]:
    for offset in range(0, _MOST_PAGES * PAGE_ROWS + 1, PAGE_ROWS):
        rows = _rows(columns, graph, pattern, f"ORDER BY {columns} LIMIT {PAGE_ROWS} OFFSET {offset}", settings)
        yield from rows
        if len(rows) < PAGE_ROWS:
            return
    raise ServiceError(f"{NAME} sent far more rows than a classification has.")


def _rows(columns: str, graph: str, pattern: str, modifiers: str, settings: Settings) -> list[dict[str, str]]:
    query = (
        f"PREFIX skos: <{SKOS}>\nPREFIX xkos: <{XKOS}>\nSELECT DISTINCT {columns} "
        f"WHERE {{ GRAPH <http://rdf.insee.fr/graphes/codes/{graph}> {{ {pattern} }} }} {modifiers}"
    )
    return RemoteEndpoint(NAME, settings.insee_sparql_url, settings).select(query, columns.replace("?", "").split())
