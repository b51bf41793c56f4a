"""Finds the place that a search names."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from extractors.matching.communes import ARTICLES, POSTCODE_LENGTH, split_code
from extractors.text.morphology import SMALL_WORDS
from extractors.text.wordlists import word_group
from kg.search.gazetteer import LARGE_TOWN, Place
from kg.search.index import SearchIndex
from ontologies.places import name_key

LONGEST_NAME = 9  # words
_LONGEST_PHRASE = 3  # words before a place
NEAR_WORDS, _IN_WORDS, _LEAD_INS, _OF = (word_group("place_markers", key) for key in ("near", "in", "lead_ins", "of"))


class Marker(IntEnum):
    """The preposition before a place."""

    NONE = 0
    IN = 1
    NEAR = 2


@dataclass(frozen=True)
class Span:
    """Words of a search that may name a place."""

    lead: int  # where its preposition starts
    start: int
    end: int
    marker: Marker


def find_place(words: list[str], index: SearchIndex, marked_only: bool) -> tuple[Place, Span] | None:
    """The place and its words. `marked_only` asks for a preposition before them."""
    spans = sorted(_spans(words), key=lambda span: (-span.marker, span.start - span.end, -span.start))
    for span in spans:
        if (span.marker or not marked_only) and (place := _place_at(span, words, index)):
            # The preposition may be part of a longer name: Pujols-sur-Ciron is not "sur Ciron".
            for longer in spans if span.marker == Marker.IN else ():
                if longer.start < span.lead and longer.end >= span.end and (whole := _place_at(longer, words, index)):
                    return (whole, longer) if longer.marker or not marked_only else None
            return place, span
    return None


def _spans(words: list[str]) -> Iterator[Span]:
    for start, word in enumerate(words):
        if word in SMALL_WORDS and word not in ARTICLES:
            continue
        lead, marker = _preposition(words, start)
        for end in range(start + 1, min(start + LONGEST_NAME, len(words)) + 1):
            # With no preposition, only the first or last words can be a place.
            if words[end - 1] not in SMALL_WORDS and (marker or start == 0 or end == len(words)):
                yield Span(lead, start, end, marker)


def _preposition(words: list[str], start: int) -> tuple[int, Marker]:
    lead = start
    for optional in (ARTICLES, _OF):
        lead -= lead > 0 and words[lead - 1] in optional
    if lead and words[lead - 1] in NEAR_WORDS:
        lead -= 1
        while lead and words[lead - 1] in _LEAD_INS:
            lead -= 1
        return lead, Marker.NEAR
    return (lead - 1, Marker.IN) if lead and words[lead - 1] in _IN_WORDS else (start, Marker.NONE)


def _place_at(span: Span, words: list[str], index: SearchIndex) -> Place | None:
    own, gazetteer = words[span.start : span.end], index.gazetteer
    key = name_key(" ".join(own))
    name, code = split_code(key)
    if code and not span.marker and index.thesaurus.named(name.split()):
        return None  # "bar 55000" is a trade and a postcode, not Bar-le-Duc
    place = gazetteer.find(key)
    if span.marker == Marker.NEAR:
        return place or gazetteer.guess(key)
    telling = [word for word in own if word not in SMALL_WORDS]
    common = all(map(index.thesaurus.knows, telling))
    if place is None:
        if common or span.end < len(words) or (len(telling) == 1 and not _may_be_misspelt(telling[0], span, index)):
            return None
        place = gazetteer.guess(key)
    if place is None or _is_part_of_a_phrase(span, words, index):
        return None
    large = place.population > LARGE_TOWN
    if key.isdigit():  # "24" and "2000" are often part of a name
        return place if place.firms or (len(key) == POSTCODE_LENGTH and gazetteer.covers(place)) else None
    if common and len(telling) == 1:  # "en bois" is not the village of Bois, but "à Vannes" is the town
        return place if (large or bool(span.marker)) and place.firms and not index.thesaurus.named(own) else None
    return place if span.marker or place.firms or large or (len(telling) > 1 and gazetteer.covers(place)) else None


def _may_be_misspelt(word: str, span: Span, index: SearchIndex) -> bool:
    if span.marker:
        return True
    return not index.frequency(word) and not any(index.thesaurus.named([one]) for one in index.thesaurus.nearest(word))


def _is_part_of_a_phrase(span: Span, words: list[str], index: SearchIndex) -> bool:
    """As in "chou de Bruxelles" or "poêle à bois"."""
    before = [position for position in range(span.start) if words[position] not in SMALL_WORDS][-_LONGEST_PHRASE:]
    return any(index.thesaurus.named(words[start : span.end]) for start in before)
