"""Reads NAF and CPF from INSEE's SPARQL endpoint, the one source of their notes, English labels and links."""

import json
import re
from collections.abc import Iterator
from http.client import HTTPException
from itertools import count
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser
from SPARQLWrapper import JSON, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import SPARQLWrapperException

from kg.services import reachable
from kg.settings import Settings
from ontologies.converters.harvest import Harvest
from ontologies.errors import ServiceError
from ontologies.schemes import SCHEMES
from ontologies.statements import NOTE_PROPERTIES, SKOS, XKOS, local_name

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


def read_scheme(key: str, harvest: Harvest, settings: Settings) -> None:
    labels = list(_select("?code ?lang ?label", _GRAPHS[key], _LABELS, settings))
    notes = list(_select("?code ?kind ?note ?html", _GRAPHS[key], _NOTES, settings))
    edition = harvest.editions[key]
    for row in labels:
        if code := edition.scheme.normalise(row["code"]):
            edition.label(code, row["label"], row["lang"] or "fr")
    for row in notes:
        if code := edition.scheme.normalise(row["code"]):
            edition.note(code, _NOTE_KINDS[row["kind"]], _items(row["html"]))


def read_product_links(harvest: Harvest, settings: Settings) -> None:
    for row in list(_select("?source ?target", "nafr2-cpfr21", _LINKS, settings)):
        activity = SCHEMES["naf"].normalise(local_name(row["source"]))
        if activity and (product := SCHEMES["cpf"].normalise(local_name(row["target"]))):
            harvest.link(activity, "cpf", product)


def _items(html: str) -> list[str]:
    """A note's paragraphs and bullet points."""
    lines = _BLOCK_TAG.sub("\n", " ".join(html.split()))
    return [item.strip(" -•") for item in LexborHTMLParser(lines).text().splitlines()]


def _select(columns: str, graph: str, pattern: str, settings: Settings) -> Iterator[dict[str, str]]:
    url = settings.insee_sparql_url
    if not reachable(url, settings):
        raise ServiceError(f"INSEE's endpoint is at {urlsplit(url).hostname}, which --offline forbids.")
    endpoint = SPARQLWrapper(url, returnFormat=JSON, agent=settings.user_agent)
    endpoint.setTimeout(max(1, round(settings.service_timeout)))
    names = columns.replace("?", "").split()
    for page in count():
        endpoint.setQuery(
            f"PREFIX skos: <{SKOS}>\nPREFIX xkos: <{XKOS}>\nSELECT DISTINCT {columns} "
            f"WHERE {{ GRAPH <http://rdf.insee.fr/graphes/codes/{graph}> {{ {pattern} }} }} "
            f"ORDER BY {columns} LIMIT {PAGE_ROWS} OFFSET {page * PAGE_ROWS}"
        )
        try:
            bindings = json.load(endpoint.query().response)["results"]["bindings"]
            rows = [{name: binding[name]["value"] for name in names} for binding in bindings]
        except (OSError, HTTPException, SPARQLWrapperException) as error:
            raise ServiceError(f"INSEE's endpoint failed: {str(error).splitlines()[0].rstrip('. ')}.") from error
        except (ValueError, KeyError, TypeError) as error:
            raise ServiceError("INSEE's endpoint sent something other than SPARQL results.") from error
        yield from rows
        if len(rows) < PAGE_ROWS:
            return
        if page == _MOST_PAGES:
            raise ServiceError("INSEE's endpoint sent far more rows than a classification has.")
