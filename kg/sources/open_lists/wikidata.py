"""Wikidata's items that bear a SIREN (P1616): their official website (P856), and the link to the item."""

from collections.abc import Collection, Iterator, Sequence

from extractors.model import Fact
from kg.core.http import UnexpectedReply
from kg.core.remote_sparql import RemoteEndpoint
from kg.core.settings import Settings
from kg.sources.open_lists.source import Credit, ListRow, PublicFirms, Source
from kg.sources.registry.cleaning.identifiers import LA_POSTE
from ontologies.rdf.statements import literal
from ontologies.vocabulary import Vocabulary

BATCH = 200
MAX_BATCHES = 25  # past that, one query for every firm in Wikidata is lighter on the service
QUERY = """PREFIX wdt: <http://www.wikidata.org/prop/direct/>
SELECT ?item ?siren ?site WHERE {{ {values} ?item wdt:P1616 ?siren . OPTIONAL {{ ?item wdt:P856 ?site }} }}"""


class Wikidata(Source):
    key = "wikidata"
    name = service = "Wikidata"
    credit = Credit("Wikidata", "https://www.wikidata.org/", "CC0 1.0")
    url = "https://query.wikidata.org/sparql"
    description = "Wikidata's SPARQL endpoint."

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
        terms = [literal(siren) for siren in sorted(sirens)]
        batches = [f"VALUES ?siren {{ {' '.join(terms[at : at + BATCH])} }}" for at in range(0, len(terms), BATCH)]
        endpoint = RemoteEndpoint(self.service, self.address(settings), settings)
        return [
            row
            for values in (batches if len(batches) <= MAX_BATCHES else [""])
            for row in endpoint.select(QUERY.format(values=values), ["item", "siren"])
        ]
