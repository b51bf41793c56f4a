"""A firm's stored card as a result, with the reasons why it matched and a quotation around the searched words."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import isnan
from typing import Any

from tantivy import Document

from extractors.text.morphology import SMALL_WORDS
from kg.graph.iris import establishment_iri, firm_iri
from kg.search.index import NOWHERE, Card, SearchIndex, card_of
from kg.search.query_parser import QueryPart, Understanding
from kg.search.ranking.selection import Matches
from kg.search.results import ConceptRef, Hit, Reason
from ontologies.namespaces import PREFIXES
from ontologies.text import Folded

SCORE_DIGITS = 4
BEFORE, LENGTH = 60, 180  # characters of a quotation
_PASSAGES_TRIED = 10  # per page
_WORDS_ONLY = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256))
_BATCH = 200  # documents hold their site's text, so few are in memory at once


def hits(page: Matches, read: Understanding, index: SearchIndex, lang: str) -> list[Hit]:
    """The results for these matches, in their order."""
    writer = HitWriter(read, index, lang)
    sirens = index.columns.siren[page.rows].tolist()
    numbers = (page.locations - index.columns.location_start[page.rows]).tolist()
    entries = list(zip(sirens, page.scores.tolist(), numbers, page.distances.tolist(), strict=True))
    found = []
    for start in range(0, len(entries), _BATCH):
        documents = index.documents(sirens[start : start + _BATCH])
        found += [writer.hit(documents[siren], *match) for siren, *match in entries[start : start + _BATCH]]
    return found


def declared_activity(card: Card, index: SearchIndex, lang: str) -> ConceptRef | None:
    scheme, code = card["activity_scheme"], card["activity_code"]
    return index.concepts.reference(PREFIXES[scheme] + code, lang) if scheme in ("naf", "naf2025") and code else None


def contacts_at(card: Card, location: dict[str, Any]) -> dict[str, str]:
    """A branch shows only the phone and mailbox given for it: the head office's are not passed off as its own."""
    siret = location.get("siret")
    stands_for_firm = not siret or location["head_office"] or card["head_office"] in (None, siret)
    found: dict[str, str] = {}
    for contact in card["contacts"] or ():
        if siret and contact["siret"] == siret:
            found[contact["kind"]] = contact["value"]
        elif contact["kind"] == "website" or (stands_for_firm and not contact["siret"]):
            found.setdefault(contact["kind"], contact["value"])
    return found


def town_of(location: dict[str, Any], index: SearchIndex) -> str | None:
    commune = index.gazetteer.known.communes.get(location.get("commune", NOWHERE))
    return commune.name if commune else location.get("town")


def _spellings(part: QueryPart, index: SearchIndex) -> list[list[str]]:
    telling = [word for word in part.words if word not in SMALL_WORDS]
    return [[*index.forms(word), *part.variants, *part.misspelt] for word in telling]


class HitWriter:
    """Writes the results of one search, each with the reasons why its firm matched."""

    def __init__(self, read: Understanding, index: SearchIndex, lang: str) -> None:
        self.index, self.concepts, self.lang = index, index.concepts, lang
        self.identifier = read.identifier
        self.parts = [(part, Highlighter(_spellings(part, index))) for part in read.parts if part.required]
        groups = [group for part, _ in self.parts for group in _spellings(part, index)]
        self.highlighter = Highlighter([*groups, [word for word in read.doubtful.split() if word not in SMALL_WORDS]])

    def hit(self, document: Document, score: float, number: int, distance: float) -> Hit:
        """The firm at the establishment whose SIRET was searched, or else at its location of this number."""
        card = card_of(document)
        locations = card["locations"] or [{}]
        asked = (location for location in locations if self.identifier and location.get("siret") == self.identifier)
        location = next(asked, locations[max(number, 0)])
        contacts = contacts_at(card, location)
        return Hit(
            siren=card["siren"],
            name=card["name"] or next(iter(card["names"] or ()), None),
            score=round(score, SCORE_DIGITS),
            iri=firm_iri(self.index.snapshot.base_uri, card["siren"]),
            active=card["active"] is not False,
            activity=declared_activity(card, self.index, self.lang),
            staff_band=card["staff_band"],
            website=contacts.get("website"),
            phone=contacts.get("phone"),
            email=contacts.get("email"),
            siret=location.get("siret"),
            address=location.get("street"),
            postcode=location.get("postcode"),
            town=town_of(location, self.index),
            commune=None if location.get("commune") == NOWHERE else location.get("commune"),
            country=location.get("country"),
            lon=location.get("lon"),
            lat=location.get("lat"),
            precision=location.get("precision"),
            distance_km=None if isnan(distance) or location.get("lon") is None else round(distance, 2),
            why=self._reasons(card, document),
            title=card["name"],
            establishment_iri=location.get("siret")
            and establishment_iri(self.index.snapshot.base_uri, location["siret"]),
        )

    def _reasons(self, card: Card, document: Document) -> list[Reason]:
        """What its site says first, then the registry, then its name."""
        found: dict[tuple[str, str], Reason] = {}
        for part, highlighter in self.parts:
            own = list(self._concept_reasons(part, card))
            quoted = any(reason.quote and reason.basis != "related" for reason in own)
            if not quoted and card["pages"] and (passage := highlighter.quote(document["text"])):
                own.insert(0, self._reason("text", " ".join(part.words), passage[1], card["pages"][passage[0]]))
            found |= {(reason.basis, reason.quote or reason.label): reason for reason in own}
        for name in card["names"] or ():
            if marks := self.highlighter.marks(name):
                return [*found.values(), Reason("name", name, name, marks, None)]
        return list(found.values())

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


def _spaced(folded: Folded) -> bytes:
    """The folded text with a space on either side of every word."""
    return f" {folded.flat} ".encode("latin-1").translate(_WORDS_ONLY)


class Highlighter:
    """Finds the searched words in a text. Each group holds the folded spellings of one word."""

    def __init__(self, groups: Iterable[Iterable[str]]) -> None:
        self.groups = [{f" {word} ".encode() for word in group} for group in groups]
        self.needles = set().union(*self.groups)

    def marks(self, text: str) -> list[tuple[int, int]]:
        """Where the text has any of the words."""
        folded = Folded(text)
        return sorted(folded.span(*span) for span in _found(_spaced(folded), self.needles))

    def quote(self, pages: Sequence[str]) -> tuple[int, str] | None:
        """A page's number and a passage of it: the first with all the words, or else the first with the most."""
        best, most = None, 0
        for number, text in enumerate(pages):
            folded = Folded(text)
            spaced = _spaced(folded)
            for group in self.groups:
                for start, end in islice(_found(spaced, group), _PASSAGES_TRIED):
                    near = spaced[max(start - BEFORE, 0) : end + BEFORE]
                    held = sum(any(needle in near for needle in needles) for needles in self.groups)
                    if held == len(self.groups):
                        return number, _around(text, *folded.span(start, end))
                    if held > most:
                        best, most = (number, _around(text, *folded.span(start, end))), held
        return best


def _found(spaced: bytes, needles: Iterable[bytes]) -> Iterator[tuple[int, int]]:
    for needle in sorted(needles):
        start = spaced.find(needle)
        while start >= 0:
            yield start, start + len(needle) - 2
            start = spaced.find(needle, start + 1)


def _around(text: str, start: int, end: int) -> str:
    line_start = text.rfind("\n", 0, start) + 1
    line_end = len(text) if (found := text.find("\n", end)) < 0 else found
    first = line_start if start - line_start <= BEFORE else text.find(" ", start - BEFORE, start) + 1 or start
    last = line_end if line_end - first <= LENGTH else max(text.rfind(" ", end, first + LENGTH), end)
    return "… " * (first > line_start) + text[first:last] + " …" * (last < line_end)
