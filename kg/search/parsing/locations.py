"""Every way in which some words of a search may say where to look, each with its cost."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from math import inf

from extractors.matching.communes import ARTICLES, POSTCODE_LENGTH, WELL_KNOWN, split_code
from extractors.matching.streets import KINDS, STREET_TYPES, street_key
from extractors.text.morphology import SMALL_WORDS
from extractors.text.wordlists import data_table, split_words, word_group
from kg.search.gazetteer import LARGE_TOWN, Place
from kg.search.index import SearchIndex
from kg.search.parsing.costs import COST
from kg.search.parsing.parts import FILLERS, is_known
from kg.search.streets import SAME, StreetMatch
from ontologies.errors import Message
from ontologies.places import name_key
from ontologies.text import words as words_of

LONGEST_NAME = 9  # words, of a place or a street
LONGEST_MISSPELT = 5
NEAR_WORDS, _IN_WORDS, _LEAD_INS, _OF, _PLACE_WORDS, _HOUSE_SUFFIXES, _CENTRES = (
    word_group("search", key)
    for key in ("near", "in", "lead_ins", "of", "place_words", "house_suffixes", "town_centre")
)
_CENTRE_WORDS = frozenset(phrase for phrase in _CENTRES if " " not in phrase) - {"ville"}
_BESIDE_NUMBERS = word_group("search", "beside_arrondissements")
_SURE_TYPES = word_group("search", "street_types").union(split_words(data_table("streets")["in_text"]["sure"]))
_TYPES = _SURE_TYPES.union(STREET_TYPES, (words_of(kind)[0] for kind in KINDS), data_table("streets")["variants"])
_HOUSE_NUMBER = re.compile(r"([0-9]{1,4})(?:[a-z]|bis|ter)?")
_LONGEST_ASIDE = 4  # words: "Provence-Alpes-Côte d'Azur" after a town is rare


class Marker(IntEnum):
    """The preposition before a place."""

    NONE = 0
    IN = 1
    NEAR = 2


@dataclass(frozen=True)
class Location:
    """A place, and the positions of the words that it takes. With no place, the search is everywhere."""

    place: Place | None = None
    taken: frozenset[int] = frozenset()
    marker: Marker = Marker.NONE
    cost: float = 0
    corrections: Mapping[str, str] = field(default_factory=dict)
    ignored: tuple[str, ...] = ()
    note: Message | None = None
    town: frozenset[int] = frozenset()  # of `taken`, the words of a street's town
    is_centre: bool = False  # "Metz centre"


@dataclass(frozen=True)
class _StreetMention:
    lead: int  # where its preposition or number starts
    start: int
    end: int
    marker: Marker
    number: int | None
    matches: list[StreetMatch]
    cost: float


class Locator:
    """`within` is the place that was chosen beside the text, in which its streets are looked for.

    `is_place` says that the words are meant as a place and nothing else.
    """

    def __init__(
        self, words: Sequence[str], index: SearchIndex, within: Place | None = None, is_place: bool = False
    ) -> None:
        self.is_place = is_place
        self.words, self.index, self.gazetteer, self.within = words, index, index.gazetteer, within
        self.streets = list(self._street_mentions())

    def as_typed(self) -> list[Location]:
        return self._with_streets([Location(), *self._places(), *self._bare_centres()])

    def misspelt(self) -> list[Location]:
        """These are slow to find, and only worth it when the words as typed make little sense."""
        return self._with_streets(self._misspelt_places())

    def _places(self) -> Iterator[Location]:
        for start, end in self._spans(LONGEST_NAME, of_place_words=True):
            text = " ".join(self.words[start:end])
            if place := self.gazetteer.find(text):
                yield from self._mentions(place, start, end, self._ambiguity(place, start, end))
                for other in self.gazetteer.namesakes(text) if place.firms else ():
                    yield from self._mentions(
                        other, start, end, self._ambiguity(other, start, end) + COST.namesake_place
                    )
            elif not text.isdigit() and (place := self.gazetteer.shortened(text)):
                expected = self.gazetteer.covers(place) or place.is_large_town
                if expected and (place.population >= WELL_KNOWN or self._preposition(start)[1]):
                    cost = COST.shortened_place + self._ambiguity(place, start, end)
                    yield from self._mentions(place, start, end, cost)

    def _bare_centres(self) -> Iterator[Location]:
        """As in "au centre-ville", which names no town."""
        for start, end in self._spans(_LONGEST_ASIDE, of_place_words=False):
            lead, marker = self._preposition(start)
            if marker and " ".join(own := self.words[start:end]) in _CENTRES:
                yield Location(None, frozenset(range(lead, end)), cost=COST.bare_centre, ignored=tuple(own))

    def _misspelt_places(self) -> Iterator[Location]:
        for start, end in self._spans(LONGEST_MISSPELT, of_place_words=False):
            own = self.words[start:end]
            text, known = " ".join(own), all(is_known(word, self.index) for word in own)
            if (known and end - start > 1 and own[0] not in self.gazetteer.words) or self.gazetteer.find(text):
                continue
            if place := self.gazetteer.misspelt(text):
                is_word = known and sum(word not in SMALL_WORDS for word in own) == 1
                is_alone = len(own) == len(self.words) and not self.is_place
                if (known and not place.firms) or (is_word and (is_alone or not place.is_large_town)):
                    continue
                expected = self.is_place or self._preposition(start)[1] == Marker.NEAR
                cost = COST.misspelt_known_word if is_word and not expected else COST.misspelt_place
                for mention in self._mentions(place, start, end, cost):
                    yield replace(mention, corrections={text: place.name})

    def _spans(self, longest: int, of_place_words: bool) -> Iterator[tuple[int, int]]:
        words = self.words
        for start, first in enumerate(words):
            if first in SMALL_WORDS and first not in ARTICLES:
                continue
            for end, last in enumerate(words[start : start + longest], start + 1):
                if of_place_words and not self._may_be_of_a_place(end - 1):
                    break
                if last not in SMALL_WORDS:
                    yield start, end

    def _may_be_of_a_place(self, at: int) -> bool:
        """An arrondissement's number may be spelt in any way."""
        word, around = self.words[at], self.words[max(at - 1, 0) : at + 2]
        known = word in self.gazetteer.words or word in _PLACE_WORDS or word[0].isdigit()
        return known or not _BESIDE_NUMBERS.isdisjoint(around)

    def _ambiguity(self, place: Place, start: int, end: int) -> float:
        """What it costs to take the words for this place, when they may be something else."""
        telling = [word for word in self.words[start:end] if word not in SMALL_WORDS]
        marked, index = bool(self._preposition(start)[1]), self.index
        name, code = split_code(name_key(" ".join(telling)))
        if code and not marked and index.meaning(tuple(name.split())):
            return inf  # "bar 55000" is a trade and a postcode, not Bar-le-Duc
        if len(telling) > 1:
            return 0
        word, large = telling[0], place.population > LARGE_TOWN
        if word[0].isdigit() and len(word) < POSTCODE_LENGTH and start and self.words[start - 1][0].isdigit():
            return inf  # "24h/24"
        if word[0].isdigit():  # "24" and "2000" are often part of a name
            return 0 if len(word) >= POSTCODE_LENGTH else COST.department_number if place.firms else inf
        if index.meaning((word,)) and not marked and len(self.words) == end - start:
            return inf  # "maçon"
        if word in FILLERS or word in _TYPES or index.thesaurus.knows(word):
            if place.is_large_town:
                return COST.town_or_word
            return COST.village_or_word if place.firms else inf  # "près du port"
        named = index.is_in_a_name(word) or index.streets.has_word(word)
        return COST.village_or_name if named and not (large or marked or place.firms) else 0

    def _mentions(self, place: Place, start: int, end: int, cost: float) -> Iterator[Location]:
        if cost == inf:
            return
        large = place.population > LARGE_TOWN or place.kind == "postcode"
        if place.firms:
            cost += COST.own_town if large else COST.own_place
        else:
            cost += COST.large_place if large else COST.nearby_place if self.gazetteer.covers(place) else COST.far_place
        for first, last in dict.fromkeys([(start, end), self._with_asides(place, start, end)]):
            lead, marker = self._preposition(first)
            own = cost + (0, COST.after_in, COST.after_near)[marker]
            own += COST.inside_the_text * (lead > 0 and last < len(self.words))
            is_centre = not _CENTRE_WORDS.isdisjoint([*self.words[first:start], *self.words[end:last]])
            yield Location(place, frozenset(range(lead, last)), marker, own, is_centre=is_centre)
            if (
                marker == Marker.IN and lead and len(self.words[lead - 1]) == len(self.words[lead]) == 1
            ):  # "S N C A Metz"
                yield Location(place, frozenset(range(first, last)), Marker.NONE, own + COST.inside_the_text)

    def _with_asides(self, place: Place, start: int, end: int) -> tuple[int, int]:
        """A town takes the words that say no more: "centre de Metz", "Metz centre-ville", "Metz, Moselle"."""
        words = self.words
        if place.is_wide:
            return start, end
        for length in range(min(_LONGEST_ASIDE, len(words) - end), 0, -1):
            aside = " ".join(words[end : end + length])
            around = self.gazetteer.find(aside)
            if (
                aside in _CENTRES
                or aside == "france"
                or (around and around.is_wide and place.communes <= around.communes)
            ):
                return self._with_asides(place, start, end + length)
        before = start - (start > 0 and words[start - 1] in _OF)
        leads = (lead for lead in range(max(before - 2, 0), before) if " ".join(words[lead:before]) in _CENTRES)
        lead = next(leads, start)
        return (start if words[lead] == "ville" else lead), end  # the "Ville de Metz" is a name

    def _preposition(self, start: int) -> tuple[int, Marker]:
        words, lead = self.words, start
        for optional in (ARTICLES, _OF):
            lead -= lead > 0 and words[lead - 1] in optional
        if lead and words[lead - 1] in NEAR_WORDS:
            lead -= 1
            while lead and words[lead - 1] in _LEAD_INS:
                lead -= 1
            return lead, Marker.NEAR
        return (lead - 1, Marker.IN) if lead and words[lead - 1] in _IN_WORDS else (start, Marker.NONE)

    def _street_mentions(self) -> Iterator[_StreetMention]:
        words, streets = self.words, self.index.streets
        for start, first in enumerate(words):
            for end, last in enumerate(words[start : start + LONGEST_NAME], start + 1):
                if last in SMALL_WORDS:
                    continue
                text, typed = " ".join(words[start:end]), first in _TYPES and end - start > 1
                same = streets.exactly(text) if end - start > 1 and not first.isdigit() else []
                if typed:
                    matches, cost = same + streets.like(text), COST.street
                elif same := [one for one in same if words_of(streets.names[one.position])[0] == first]:
                    matches, cost = same, COST.street_of_rare_type
                elif first in SMALL_WORDS:
                    continue
                elif self.is_place or self._preposition(start)[1] == Marker.NEAR:  # "près de la gare"
                    matches, cost = streets.holding(text), COST.expected_street
                elif end - start == 1 and self._is_everyday(first):
                    continue
                else:
                    matches, cost = streets.holding(text), COST.street_without_type
                if matches or (typed and first in _SURE_TYPES):
                    lead, number = self._house_number(start) if typed or same else (start, None)
                    lead, marker = self._preposition(lead)
                    yield _StreetMention(lead, start, end, marker, number, matches, cost)

    def _is_everyday(self, word: str) -> bool:
        return word in FILLERS or word in _TYPES or word.isdigit() or self.index.thesaurus.knows(word)

    def _house_number(self, start: int) -> tuple[int, int | None]:
        at = start - 1 - (start > 1 and self.words[start - 1] in _HOUSE_SUFFIXES)
        found = _HOUSE_NUMBER.fullmatch(self.words[at]) if at >= 0 else None
        return (at, int(found[1])) if found else (start, None)

    def _with_streets(self, towns: Iterable[Location]) -> list[Location]:
        found = []
        for town in towns:
            found.append(town)
            for street in self.streets:
                if town.taken.isdisjoint(range(street.lead, street.end)):
                    found += self._in_street(street, town)
        return found

    def _in_street(self, street: _StreetMention, town: Location) -> Iterator[Location]:
        scope, own = self.within or town.place, self.words[street.start : street.end]
        text, taken = " ".join(own), town.taken.union(range(street.lead, street.end))
        matches = [one for one in street.matches if not (scope and scope.communes) or one.commune in scope.communes]
        if not matches:
            if own[0] in _SURE_TYPES and len(own) > 1:
                note = Message('The graph has no address at "%(street)s".', street=text)
                yield replace(town, taken=taken, cost=town.cost + COST.unknown_street, ignored=tuple(own), note=note)
            return
        best = max(match.likeness for match in matches)
        positions = {match.position for match in matches if match.likeness == best}
        place = self.index.streets.place(tuple(sorted(positions)), street.number)
        cost, corrections = town.cost + street.cost, dict(town.corrections)
        if best < SAME and street.cost == COST.street:
            cost += COST.similar_street
            name = self.index.streets.names[min(positions)]
            typed, official = (set(street_key(one).split()) for one in (text, name))
            if not (typed <= official or official <= typed):
                corrections[text] = name
                cost += COST.corrected_street
        yield Location(place, taken, street.marker, cost, corrections, town=town.taken)
