"""Wikidata's items that bear a SIREN (P1616), with their official website (P856)."""

from collections.abc import Collection

from kg.core.http import service_client
from kg.core.settings import Settings
from kg.sources.websites.leads import Credit
from ontologies.errors import ServiceError
from ontologies.rdf.statements import literal

SOURCE = Credit("wikidata", "Wikidata", "https://www.wikidata.org/", "CC0 1.0")
BATCH = 200
MAX_BATCHES = 25  # past that, one query for every firm in Wikidata is lighter on the service
QUERY = """PREFIX wdt: <http://www.wikidata.org/prop/direct/>
SELECT ?item ?siren ?site WHERE {{ {values} ?item wdt:P1616 ?siren . OPTIONAL {{ ?item wdt:P856 ?site }} }}"""


def download(sirens: Collection[str], settings: Settings) -> list[dict[str, str]]:
    terms = [literal(siren) for siren in sorted(sirens)]
    batches = [f"VALUES ?siren {{ {' '.join(terms[at : at + BATCH])} }}" for at in range(0, len(terms), BATCH)]
    rows = []
    with service_client("Wikidata", settings) as client:
        for values in batches if len(batches) <= MAX_BATCHES else [""]:
            parameters = {"format": "json", "query": QUERY.format(values=values)}
            answer = client.get(settings.wikidata_url, params=parameters).raise_for_status().json()
            try:
                rows += [{name: term["value"] for name, term in row.items()} for row in answer["results"]["bindings"]]
            except (KeyError, TypeError, AttributeError):
                raise ServiceError("Wikidata's reply is not a SPARQL result.") from None
    return [row for row in rows if row.get("siren") in sirens]
