"""An establishment's stored card as a result, with the reasons why it matched and a quotation of the searched words."""

from collections.abc import Iterator, Sequence
from math import isnan
from typing import Any

import numpy as np
from tantivy import Document

from extractors.text.morphology import SMALL_WORDS
from kg.graph.iris import establishment_iri, firm_iri
from kg.search.columns import PER_FIRM
from kg.search.index import NOWHERE, Card, SearchIndex, card_of
from kg.search.parsing.parts import QueryPart
from kg.search.ranking.highlighting import Highlighter
from kg.search.ranking.selection import Matches
from kg.search.results import Branch, ConceptRef, Hit, Reason
from ontologies.codes.schemes import EDITIONS
from ontologies.namespaces import PREFIXES

SCORE_DIGITS = 4
BRANCHES_SHOWN = 5
_BATCH = 200  # documents hold their site's text, so few are in memory at once


def town_of(card: Card, index: SearchIndex) -> str | None:
    commune = index.gazetteer.known.communes.get(card["commune"])
    return commune.name if commune else card["town"]


def _spellings(part: QueryPart, index: SearchIndex) -> list[list[str]]:
    others = [wording[0] for wording in part.variants if len(wording) == 1]
    telling = [word for word in part.words if word not in SMALL_WORDS]
    return [[form for one in (word, *others) for form in index.forms(one)] for word in telling]


class HitWriter:
    """Writes the results of one search. `contact` is the phone, mailbox or site that was searched for."""

    def __init__(
        self, parts: Sequence[QueryPart], index: SearchIndex, lang: str, names: Sequence[str] = (), contact: str = ""
    ) -> None:
        self.index, self.concepts, self.lang, self.contact = index, index.concepts, lang, contact
        self.parts = [(part, Highlighter(_spellings(part, index))) for part in parts if part.required]
        groups = [group for part, _ in self.parts for group in _spellings(part, index)]
        self.highlighter = Highlighter([*groups, names])

    def hits(self, page: Matches) -> list[Hit]:
        """In the order of the matches."""
        return [self._hit(*entry) for entry in self._entries(page)]

    def add_branches(self, hit: Hit, branches: Matches) -> None:
        """Those of the hit's firm, among these."""
        own = branches.take(self.index.columns.siren[branches.rows] == int(hit.siren))
        hit.branch_count = len(own)
        for document, _, distance in self._entries(own.take(slice(BRANCHES_SHOWN))):
            card = card_of(document)
            address = card["address"], card["postcode"], town_of(card, self.index)
            title = self._sign(card) or card["name"]
            hit.branches.append(Branch(card["siret"], self._iri(card), title, self._activity(card), *address, distance))

    def _entries(self, matches: Matches) -> Iterator[tuple[Document, float, float | None]]:
        columns = self.index.columns
        for start in range(0, len(matches), _BATCH):
            batch = matches.take(slice(start, start + _BATCH))
            keys = columns.key[batch.rows].tolist()
            documents = self.index.documents(keys)
            distances = np.where(columns.located[batch.rows], batch.distances, np.nan).tolist()
            for key, score, distance in zip(keys, batch.scores.tolist(), distances, strict=True):
                yield documents[key], score, None if isnan(distance) else round(distance, 2)

    def _hit(self, document: Document, score: float, distance: float | None) -> Hit:
        card = card_of(document)
        name, sign = card["name"] or next(iter(card["names"] or ()), None), self._sign(card)
        return Hit(
            siren=card["siren"],
            name=name or sign,
            score=round(score, SCORE_DIGITS),
            iri=firm_iri(self.index.snapshot.base_uri, card["siren"]),
            active=card["firm_active"],
            activity=self._activity(card),
            staff_band=card["staff_band"],
            website=card["website"],
            phone=card["phone"],
            email=card["email"],
            siret=card["siret"],
            address=card["address"],
            postcode=card["postcode"],
            town=town_of(card, self.index),
            commune=None if card["commune"] == NOWHERE else card["commune"],
            country=card["country"],
            lon=card["lon"],
            lat=card["lat"],
            precision=card["precision"],
            distance_km=distance,
            why=self._reasons(card, document),
            sign=sign,
            title=sign or name,
            establishment_iri=self._iri(card),
            head_office=card["head_office"],
            open=card["open"],
        )

    def _sign(self, card: Card) -> str | None:
        """Of several, the one that was searched for."""
        signs: list[str] = card["signs"] or []
        return max(signs, key=lambda sign: len(self.highlighter.marks(sign))) if signs[1:] else next(iter(signs), None)

    def _iri(self, card: Card) -> str | None:
        return establishment_iri(self.index.snapshot.base_uri, card["siret"]) if card["siret"] else None

    def _activity(self, card: Card) -> ConceptRef | None:
        scheme, code = card["activity_scheme"], card["activity_code"]
        return self.concepts.reference(PREFIXES[scheme] + code, self.lang) if scheme in EDITIONS and code else None

    def _reasons(self, card: Card, document: Document) -> list[Reason]:
        """What its site says first, then the registry, then its name."""
        if self.contact:
            return [Reason("contact", self.contact, None, [], None)]
        found: dict[tuple[str, str], Reason] = {}
        pages: list[str] | None = None
        for part, highlighter in self.parts:
            own = list(self._concept_reasons(part, card))
            if card["pages"] and not any(reason.quote and reason.basis != "related" for reason in own):
                pages = pages or self._pages(card, document)
                if passage := highlighter.quote(pages):
                    own.insert(0, self._reason("text", " ".join(part.words), passage[1], card["pages"][passage[0]]))
            if card["stated"] and highlighter.marks(card["stated"]):
                own.append(self._reason("stated", " ".join(part.words), card["stated"], None))
            found |= {(reason.basis, reason.quote or reason.label): reason for reason in own}
        for name in (*(card["signs"] or ()), *(card["names"] or ())):
            if marks := self.highlighter.marks(name):
                return [*found.values(), Reason("name", name, name, marks, None)]
        return list(found.values())

    def _pages(self, card: Card, document: Document) -> list[str]:
        first = int(card["siren"]) * PER_FIRM
        return [page.decode() for page in document["pages"] or self.index.documents([first])[first]["pages"]]

    def _concept_reasons(self, part: QueryPart, card: Card) -> Iterator[Reason]:
        known: list[Any] = [*(card["facts"] or ()), *([code, "declared", None, None] for code in card["codes"] or ())]
        for wanted in filter(None, (part.concepts, part.related)):
            bases = set()
            for concept, basis, quote, page in known:
                basis = basis if wanted is part.concepts else "related"
                if basis not in bases and not self.concepts.enclosing(concept).isdisjoint(wanted):
                    bases.add(basis)
                    yield self._reason(basis, self._label(concept, card), quote, page)
            if bases:
                return

    def _label(self, concept: str, card: Card) -> str:
        """In the edition of NAF that the firm is declared in, so that observed reads beside declared."""
        seen = card.get("counterparts") or () if card["activity_scheme"] == "naf2025" else ()
        successors = (iri for iri in self.concepts.vocabulary.links(concept, "recodedAs") if iri in seen)
        is_subclass = concept.startswith(PREFIXES["naf"])
        return self.concepts.reference(next(successors, concept) if is_subclass else concept, self.lang).label

    def _reason(self, basis: str, label: str, quote: str | None, page: str | None) -> Reason:
        return Reason(basis, label, quote, self.highlighter.marks(quote) if quote else [], page)
