"""Wikidata's items that bear a SIREN (P1616): their official website (P856), and the link to the item."""

from collections.abc import Collection, Iterator, Sequence

from extractors.model import Fact
from kg.core.http import UnexpectedReply
from kg.core.remote_sparql import RemoteEndpoint
from kg.core.settings import Settings
from kg.sources.open_lists.source import Credit, ListRow, PublicFirms, Source, in_batches
from kg.sources.registry.cleaning.identifiers import LA_POSTE
from ontologies.errors import ServiceError
from ontologies.rdf.statements import literal
from ontologies.vocabulary import Vocabulary

FORMER_URL = "https://query.wikidata.org/sparql"  # announced to close in June 2027
BATCH = 200
MAX_BATCHES = 25  # past that, one query for every firm in Wikidata is lighter on the service
QUERY = """PREFIX wdt: <http://www.wikidata.org/prop/direct/>
SELECT ?item ?siren ?site WHERE {{ {values} ?item wdt:P1616 ?siren . OPTIONAL {{ ?item wdt:P856 ?site }} }}"""


class Wikidata(Source):
    key = "wikidata"
    name = service = "Wikidata"
    credit = Credit("Wikidata", "https://www.wikidata.org/", "CC0 1.0")
    url = "https://query-next.wikidata.org/sparql"
    description = "Wikidata's SPARQL endpoint."
    otherwise = "set ENSEIGNE_CONTACT, without which it may refuse you"

    def fetch(self, firms: PublicFirms, settings: Settings) -> list[ListRow]:
        return self._items(firms.sirens, settings)

    def check(self, settings: Settings) -> str:
        if not self._items([LA_POSTE], settings):
            raise UnexpectedReply("It answers, but does not know La Poste by its SIREN.")
        return "It finds a firm by its SIREN."

    def facts(self, rows: Sequence[ListRow], vocabulary: Vocabulary) -> Iterator[Fact]:
        """One item for each firm: `owl:sameAs` would merge two items that share a SIREN."""
        for siren, item in dict(sorted((row["siren"], row["item"]) for row in rows)).items():
            yield Fact(siren, "wikidata", item, self.evidence(item), "listed")

    def _items(self, sirens: Collection[str], settings: Settings) -> list[ListRow]:
        """While Wikidata moves, either of its two addresses may refuse. One that the user gave is asked alone."""
        try:
            return self._items_at(self.address(settings), sirens, settings)
        except ServiceError:
            if self.address(settings) != self.url:
                raise
            return self._items_at(FORMER_URL, sirens, settings)

    def _items_at(self, url: str, sirens: Collection[str], settings: Settings) -> list[ListRow]:
        batches = [f"VALUES ?siren {{ {' '.join(map(literal, batch))} }}" for batch in in_batches(sirens, BATCH)]
        endpoint = RemoteEndpoint(self.service, url, settings)
        return [
            row
            for values in (batches if len(batches) <= MAX_BATCHES else [""])
            for row in endpoint.select(QUERY.format(values=values), ["item", "siren"])
        ]
