"""The paper's linker: DBpedia Spotlight for concepts, DBpedia's SPARQL endpoint for their categories."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from SPARQLWrapper import POST

from kg.core.cache import Cache, cache_key
from kg.core.http import service_client
from kg.core.remote_sparql import RemoteEndpoint
from kg.core.settings import Settings
from kg.core.storage import Storage
from kg.sources.discovery.linkers import PAGE_CONCEPTS, LinkedConcept
from ontologies.errors import ServiceError
from ontologies.rdf import statements

MAX_TEXT = 10_000
RESOURCES = {"en": "http://dbpedia.org/resource/", "fr": "http://fr.dbpedia.org/resource/"}
_CATEGORIES = """
    SELECT ?resource ?category WHERE {{
        VALUES ?resource {{ {} }} ?resource <http://purl.org/dc/terms/subject> ?category
    }}
"""


class SpotlightLinker:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.storage = settings, Storage(str(settings.cache_dir / "dbpedia"))

    def link(self, text: str, language: str) -> Counter[LinkedConcept]:
        if not text.strip():
            return Counter()
        counts = dict(Counter(self._annotate(text[:MAX_TEXT], language)).most_common(PAGE_CONCEPTS))
        return Counter({concept: counts[concept.iri] for concept in self._describe(list(counts), language)})

    def named(self, name: str) -> LinkedConcept | None:
        """By IRI, or by its article's title. DBpedia knows a resource if it has a category."""
        given = {language: name for language, prefix in RESOURCES.items() if name.startswith(prefix)}
        title = (name[:1].upper() + name[1:]).replace(" ", "_")
        for language, iri in (given or {language: prefix + title for language, prefix in RESOURCES.items()}).items():
            if (concept := self._describe([iri], language)[0]).categories != {iri}:
                return concept
        return None

    def _annotate(self, text: str, language: str) -> list[str]:
        url = self.settings.spotlight_url.replace("{language}", language)
        form = {"text": text, "confidence": self.settings.spotlight_confidence}
        if (found := self._recall(url, language, form)) is None:
            with service_client("DBpedia Spotlight", self.settings) as client:
                answer = client.post(url, data=form, headers={"Accept": "application/json"}).raise_for_status().json()
            try:
                found = [str(resource["@URI"]) for resource in answer.get("Resources") or []]
            except (KeyError, TypeError, AttributeError):
                raise ServiceError("DBpedia Spotlight sent a reply in an unknown form.") from None
            self._keep(found, url, language, form)
        return list(found)

    def _describe(self, iris: Sequence[str], language: str) -> list[LinkedConcept]:
        url = self.settings.dbpedia_fr_url if language == "fr" else self.settings.dbpedia_url
        categories = {iri: self._recall(url, iri) for iri in iris}
        if unknown := [iri for iri in iris if categories[iri] is None]:
            query = _CATEGORIES.format(" ".join(map(statements.iri, unknown)))
            endpoint = RemoteEndpoint("DBpedia's endpoint", url, self.settings, POST)
            rows = endpoint.select(query, ["resource", "category"])
            for iri in unknown:
                categories[iri] = [row["category"] for row in rows if unquote(row["resource"]) == unquote(iri)]
                self._keep(categories[iri], url, iri)
        # With no category, a concept could not even match itself.
        return [LinkedConcept(iri, _label(iri), frozenset(categories[iri] or [iri])) for iri in iris]

    def _recall(self, *question: object) -> Any:
        content = Cache().read(self.storage, cache_key(*question))
        return content and json.loads(content)

    def _keep(self, answer: list[str], *question: object) -> None:
        Cache().write(self.storage, cache_key(*question), json.dumps(answer).encode())


def _label(iri: str) -> str:
    return unquote(iri.partition("/resource/")[2] or iri).replace("_", " ")
