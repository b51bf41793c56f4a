"""One way to read a search, tried on the graph: what it finds, and what it costs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from extractors.text.morphology import SMALL_WORDS
from extractors.text.wordlists import word_group
from kg.search.areas import Area, areas
from kg.search.index import SearchIndex
from kg.search.names import NameTerms, join_initials, name_terms
from kg.search.parsing.costs import COST
from kg.search.parsing.locations import Location, Marker
from kg.search.parsing.parts import QueryPart, cut
from kg.search.parsing.text import TypedText
from kg.search.ranking import queries
from kg.search.ranking.selection import Matches, nothing, select
from ontologies.errors import Message

_AMENITIES = word_group("search", "amenities")
_CHECKED = 20  # of the best matches, for one that is of the trade


@dataclass(frozen=True)
class Interpretation:
    """One reading of a search, with all that answers it."""

    matches: Matches
    parts: Sequence[QueryPart] = ()
    name: NameTerms | None = None  # the parts' words, taken as a whole name
    namesake: NameTerms | None = None  # all the words, the place's too, if somebody bears them
    identifier: str | None = None
    area: Area | None = None
    location: Location = field(default_factory=Location)
    place_text: str = ""  # the words that named the place
    dropped: Sequence[QueryPart] = ()  # parts that would have left nothing
    ignored: Sequence[str] = ()
    notes: Sequence[Message] = ()
    is_scattered: bool = False  # no name has all the plain words
    cost: float = 0

    @property
    def corrections(self) -> dict[str, str]:
        return {
            **self.location.corrections,
            **{key: word for part in self.parts for key, word in part.corrections.items()},
        }

    @property
    def is_strained(self) -> bool:
        """Whether a misspelt place might explain the words better."""
        lost = self.is_scattered and not self.area
        return bool(lost or self.dropped or self.corrections or self.location.ignored or not len(self.matches))


class Candidate:
    """A location, and the words that it leaves. `chosen` is the place that was given beside the text."""

    def __init__(
        self, typed: TypedText, location: Location, chosen: Location | None, radius: float | None, index: SearchIndex
    ) -> None:
        self.index, self.radius, words = index, radius, typed.words
        self.place_text = " ".join(words[at] for at in sorted(location.taken))
        rest = [word for at, word in enumerate(words) if at not in location.taken]
        rest = [word for word in rest if word != "autour"] if typed.radius else rest
        self.words, self.notes = join_initials(rest), list[Message]()
        self.name = name_terms(" ".join(rest)) if rest and not typed.parts else None
        self.location = self._beside(chosen, location) if chosen else location
        self.is_name = bool(self.name and queries.is_borne(self.name, self.index))
        alone = not (typed.parts or self.location.place or location.taken)
        self.parts = [*typed.parts, *cut(self.words, self.index, alone, correct=not self.is_name)]
        if rest and not any(part.required for part in self.parts) and self._might_be_a_name():  # "Top" in Metz
            self.parts = cut(self.words, self.index, alone=True, correct=False)
        self.required = [part for part in self.parts if part.required]
        self.plain = [word for part in self.parts if part.is_plain for word in part.words]

    def _might_be_a_name(self) -> bool:
        telling = [word for word in self.words if word not in SMALL_WORDS]
        return self.is_name or bool(telling and self.index.count(queries.in_names(telling, self.index)))

    def _beside(self, chosen: Location, own: Location) -> Location:
        """The chosen place replaces the text's, unless that is a street in it."""
        assert chosen.place is not None
        ignored, corrections = (*chosen.ignored, *own.ignored), {**chosen.corrections, **own.corrections}
        own = replace(own, ignored=ignored, corrections=corrections, note=own.note or chosen.note)
        if own.place and own.place.streets and not chosen.place.streets:
            return own
        if own.place and own.place != chosen.place:
            self.notes.append(
                Message("The chosen place replaces %(place)s, which the text names.", place=own.place.name)
            )
            own = replace(own, cost=own.cost + COST.replaced_place)
        self.place_text = ""
        return replace(
            own,
            place=chosen.place,
            marker=Marker.IN if chosen.place.streets else Marker.NEAR,
            is_centre=chosen.is_centre,
        )

    @cached_property
    def least_cost(self) -> float:
        """What it would cost if the graph answered it in the best way."""
        cost = self._cost(self.parts, in_names=True)
        return self.location.cost + (min(cost, COST.whole_name) if self.is_name else cost)

    @cached_property
    def areas(self) -> list[Area | None]:
        place, marker = self.location.place, self.location.marker
        if place is None:
            return [None]
        inside = marker == Marker.IN or (marker == Marker.NONE and not self.required)
        found: list[Area | None] = list(
            areas(place, self.radius, inside, marker == Marker.NONE, self.location.is_centre)
        )
        is_sure = marker or place.is_large_town or (self.required and self.index.gazetteer.covers(place))
        return found if is_sure else found[:1]

    def tried(self) -> Interpretation:
        index, area = self.index, self.areas[0]
        if self.location.note and not self.required and not self.location.place:
            return self._read(nothing(), self.parts, area, COST.nothing_found)  # only a street that is not known
        query = queries.ranking(self.parts, self.name, index)
        if len(matches := select(query, area, index)) and not self._only_mentioned(self.required, matches, area):
            return self._answered(matches, area)
        # A shop of that name in the next town is worth more than its trade in this one. A word of a site is not.
        for area in self.areas[1:]:
            worth_it = len(self.required) < 2 or (self.plain and self._in_names(self.parts, area))
            if worth_it and len(matches := select(query, area, index)):
                read = self._answered(matches, area)
                return replace(read, cost=read.cost + COST.widened)
        return self._shortened()

    def _answered(self, matches: Matches, area: Area | None) -> Interpretation:
        in_names = self._in_names(self.parts, area)
        cost = self._cost(self.parts, in_names)
        if self.is_name and self.name and len(select(queries.called(self.name), area, self.index)):
            return replace(
                self._read(matches, self.parts, area, min(cost, COST.whole_name)), ignored=self.location.ignored
            )
        return replace(self._read(matches, self.parts, area, cost), is_scattered=not in_names)

    def _only_mentioned(self, required: Sequence[QueryPart], matches: Matches, area: Area | None) -> bool:
        """Whether the other words leave only sites that speak of the trade, while some establishment is of it."""
        trade = next((part for part in required if part.names_a_business), None)
        if trade is None or len(required) < 2 or self.is_name:
            return False
        sure = queries.of_trade(trade, self.index)
        columns = self.index.columns
        best = queries.with_keys(columns.key[matches.ranked(columns, _CHECKED).rows])
        return not self.index.count(queries.each([best, sure])) and bool(len(select(sure, area, self.index)))

    def _shortened(self) -> Interpretation:
        """The part that matters most, and as many others as leave something."""
        order = sorted(self.required, key=self._precedence)
        for area, head in self._heads(order) if len(order) > 1 else ():
            kept = [head]
            if not self._leave_something(kept, area):
                continue
            for part in order:
                if part not in kept and self._leave_something([*kept, part], area):
                    kept.append(part)
            parts = [part for part in self.parts if part in kept or not part.required]
            dropped = [part for part in self.required if part not in kept]
            if self._is_half_a_name(kept, dropped):
                break
            cost = self._cost(parts, self._in_names(parts, area)) + sum(map(_ignoring, dropped))
            matches = select(queries.ranking(parts, None, self.index), area, self.index)
            read = self._read(matches, parts, area, cost + COST.widened * (area is not self.areas[0]))
            return replace(read, name=None, dropped=dropped, ignored=[*read.ignored, *(part.text for part in dropped)])
        cost = self._cost(order[:1], in_names=False) + sum(map(_ignoring, order[1:])) + COST.nothing_found
        return self._read(nothing(), self.parts, self.areas[0], cost)

    def _is_half_a_name(self, kept: Sequence[QueryPart], dropped: Sequence[QueryPart]) -> bool:
        """Somebody who types "Jean Zola" wants no other Jean. An everyday word beside a name is another matter."""
        name = name_terms(" ".join(word for part in kept for word in part.words))
        if any(part.is_trade for part in kept) or queries.is_borne(name, self.index):
            return False
        return any(self._is_named(part) and not self.index.thesaurus.knows(part.words[0]) for part in dropped)

    def _is_named(self, part: QueryPart) -> bool:
        return part.is_plain and all(map(self.index.is_in_a_name, part.typed))

    def _leave_something(self, parts: Sequence[QueryPart], area: Area | None) -> bool:
        matches = select(queries.ranking(parts, None, self.index), area, self.index)
        return bool(len(matches)) and not self._only_mentioned(parts, matches, area)

    def _heads(self, order: list[QueryPart]) -> Iterator[tuple[Area | None, QueryPart]]:
        """The trade that is asked for is never given up, and a legal form is nothing by itself."""
        first = order[0]
        heads = [first] if first.names_a_business or first.exact else [one for one in order if not one.legal_forms]
        return ((area, head) for area in self.areas for head in heads)

    def _precedence(self, part: QueryPart) -> tuple[bool, ...]:
        """A business before a word that may mean one, such as "bien"; then what is surest as typed."""
        business = part.names_a_business and not _AMENITIES.issuperset(part.words or [""])
        is_sure = business and (bool(part.variants) or not part.words)
        return (
            not is_sure,
            not business,
            not part.exact,
            bool(part.corrections),
            not part.is_trade,
            not self._is_named(part),
        )

    def _in_names(self, parts: Sequence[QueryPart], area: Area | None) -> bool:
        """Whether some answer has all the plain words in its sign or name."""
        words = [word for part in parts if part.is_plain for word in part.words]
        if not words or not all(self.index.is_in_a_name(name_terms(word).words[0]) for word in words):
            return not words
        query = queries.ranking(parts, None, self.index)
        assert query is not None
        return bool(len(select(queries.each([query, queries.in_names(words, self.index)]), area, self.index)))

    @staticmethod
    def _cost(parts: Sequence[QueryPart], in_names: bool) -> float:
        plain = sum(part.is_plain for part in parts)
        cost: float = plain and COST.words_of_a_name + COST.scattered_word * plain * (not in_names)
        for part in parts:
            cost += COST.trade * (part.is_trade or bool(part.legal_forms)) + COST.optional_word * (not part.required)
            cost += COST.corrected_word * len(part.corrections)
        return cost

    def _read(self, matches: Matches, parts: Sequence[QueryPart], area: Area | None, cost: float) -> Interpretation:
        optional = [part.text for part in parts if not part.required]
        return Interpretation(
            matches,
            parts,
            self.name,
            area=area,
            location=self.location,
            place_text=self.place_text,
            ignored=[*self.location.ignored, *optional],
            notes=self.notes,
            cost=self.location.cost + cost,
        )


def _ignoring(part: QueryPart) -> float:
    return COST.ignored_form if part.legal_forms else COST.ignored_trade if part.is_trade else COST.ignored_word
