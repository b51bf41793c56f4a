"""Chooses how to read a search.

Each way of finding a place in the words leaves the others to be trades, names or words of a site. Every such reading
is tried on the graph, and costs more for what it has to correct, to ignore or to leave unanswered. The cheapest wins.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from extractors.matching.firm_names import name_words
from extractors.text.morphology import SMALL_WORDS
from extractors.text.wordlists import word_group
from kg.search.areas import Area, areas
from kg.search.gazetteer import Place
from kg.search.identifiers import Identifier, find_identifier
from kg.search.index import NAME_FIELDS, SearchIndex
from kg.search.names import NameTerms, join_initials, name_terms
from kg.search.parsing.costs import COST
from kg.search.parsing.locations import Location, Locator, Marker
from kg.search.parsing.parts import QueryPart, close_name, cut
from kg.search.parsing.text import TypedText, search_words, split_text
from kg.search.ranking import queries
from kg.search.ranking.selection import Matches, nothing, select
from kg.search.request import SearchRequest
from ontologies.errors import InputError, Message

_AMENITIES = word_group("search", "amenities")
_CHECKED = 20  # of the best matches, for one that is of the trade
MOST_READINGS = 12  # that are tried on the graph, for the words as typed and again for misspelt places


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


def interpret(request: SearchRequest, index: SearchIndex) -> Interpretation:
    text = " ".join(request.text.encode(errors="replace").decode().split())
    typed = split_text(text, index)
    is_code = typed.parts and not typed.words and not any(part.exact for part in typed.parts)  # perhaps as an IRI
    if not is_code and (identifier := find_identifier(text)) and (found := _identified(identifier, request, index)):
        return found
    if text and not (typed.words or typed.parts):
        return Interpretation(nothing(), notes=[Message("The search has no word to look for.")])
    chosen = find_location(request.near, index) if request.near else None
    read = _Reader(typed, request.radius or typed.radius, chosen, index).best()
    if box := request.box:
        # The words are read as they were before the map was moved.
        area = Area(Place("box", "", ",".join(f"{side:g}" for side in box), box=box))
        matches = select(queries.ranking(read.parts, read.name, index), area, index)
        return replace(read, matches=matches, area=area, place_text="", notes=[*typed.notes, *_relaxed(read)])
    return read


def find_location(text: str, index: SearchIndex) -> Location:
    """The place, street or point that a text names. Other words may stand beside one that has firms."""
    if place := index.gazetteer.named(text):
        return Location(place)
    words = search_words(text)
    locator, found = Locator(words, index, is_place=True), []
    for one in (*locator.as_typed(), *locator.misspelt()):
        rest = [word for at, word in enumerate(words) if at not in one.taken and word not in SMALL_WORDS]
        if one.place and (not rest or (one.place.firms and not _is_guess(one))):
            found.append(replace(one, ignored=(*one.ignored, *rest), cost=one.cost + COST.ignored_word * len(rest)))
    if not found:
        raise InputError(
            Message(
                "%(text)r is not a known place. Give a street, a commune, a postcode, a department or "
                "latitude,longitude.",
                text=text,
            )
        )
    return min(found, key=lambda one: one.cost)


def _is_guess(location: Location) -> bool:
    return bool(location.corrections) or location.cost > COST.own_place + COST.inside_the_text


def _identified(identifier: Identifier, request: SearchRequest, index: SearchIndex) -> Interpretation | None:
    """Its owner, wherever that is. None if the text has to be read as words after all."""
    for key in identifier.keys:
        if len(matches := select(queries.one_of("identifiers", [key], 1), None, index)):
            narrowed = request.near or request.box or any(request.filters.values())
            note = Message("The place and the filters do not apply to a search for %(text)s.", text=key)
            return Interpretation(matches, identifier=key, notes=[note] if narrowed else [])
    if identifier.may_be_a_name and queries.is_borne(name_terms(identifier.written), index):
        return None
    note = Message("No establishment of this graph has %(text)s.", text=identifier.written)
    return Interpretation(nothing(), identifier=identifier.written, notes=[note])


def _relaxed(read: Interpretation) -> list[Message]:
    words = ", ".join(_typed([part for part in read.dropped if not part.legal_forms]))
    return [Message('No result has "%(words)s" as well: these match the other words.', words=words)] if words else []


class _Reader:
    """The readings of one text. `chosen` is the place that was given beside it."""

    def __init__(self, typed: TypedText, radius: float | None, chosen: Location | None, index: SearchIndex) -> None:
        self.typed, self.radius, self.chosen, self.index = typed, radius, chosen, index

    def best(self) -> Interpretation:
        locator = Locator(self.typed.words, self.index, self.chosen.place if self.chosen else None)
        best = self._cheapest(locator.as_typed(), None)
        if best.is_strained and not self.chosen:
            best = self._cheapest(locator.misspelt(), best)
        return self._with_notes(self._with_namesakes(best))

    def _cheapest(self, locations: list[Location], best: Interpretation | None) -> Interpretation:
        candidates = [_Candidate(self, location) for location in locations]
        for candidate in sorted(candidates, key=lambda one: one.least_cost)[:MOST_READINGS]:
            if best and candidate.least_cost >= best.cost:
                break
            read = candidate.tried()
            best = read if best is None or read.cost < best.cost else best
        assert best is not None  # one location is nowhere
        return best

    def _with_namesakes(self, read: Interpretation) -> Interpretation:
        """What looks like a place may be part of a name, as in "Café de Paris". Its bearers come first."""
        location, words = read.location, self.typed.words
        if not location.taken or location.marker == Marker.NEAR or self.typed.parts:
            return read
        texts = words, [word for at, word in enumerate(words) if at not in location.town]
        names = (name_terms(" ".join(text)) for text in texts)
        if not (whole := next((name for name in names if queries.is_borne(name, self.index)), None)):
            return read
        query = queries.called(whole) if location.marker == Marker.NONE else queries.spelt(whole)
        found = select(query, read.area, self.index)
        if not (len(found) or self.radius) and (location.town or not self.chosen):
            town = Area(replace(location.place, streets=(), number=None)) if location.town and location.place else None
            found = select(query, town, self.index)
        return replace(read, matches=read.matches.after(found), namesake=whole)

    def _with_notes(self, read: Interpretation) -> Interpretation:
        notes = [*self.typed.notes, *read.notes]
        notes += filter(None, [read.location.note, read.area.note if read.area else None])
        if read.area and not read.namesake and read.area.is_only_around(read.matches.rows, self.index.gazetteer):
            notes.append(Message("Nothing in %(place)s itself: these are around it.", place=read.area.place.name))
        if self.radius and not read.area:
            notes.append(Message("A radius without a place has no effect."))
        if read.area and not (len(read.matches) or read.area.place.firms or read.area.place.kind == "point"):
            notes.append(Message("This graph holds no firm of %(place)s.", place=read.area.place.name))
        return replace(read, notes=[*notes, *_relaxed(read)])


class _Candidate:
    """A location, and the words that it leaves."""

    def __init__(self, reader: _Reader, location: Location) -> None:
        self.index, self.radius, self.fixed = reader.index, reader.radius, reader.typed.parts
        words = reader.typed.words
        self.place_text = " ".join(words[at] for at in sorted(location.taken))
        rest = [word for at, word in enumerate(words) if at not in location.taken]
        rest = [word for word in rest if word != "autour"] if reader.typed.radius else rest
        self.words, self.notes = join_initials(rest), list[Message]()
        self.name = name_terms(" ".join(rest)) if rest and not self.fixed else None
        self.location = self._beside(reader.chosen, location) if reader.chosen else location
        self.is_name = bool(self.name and queries.is_borne(self.name, self.index))
        alone = not (self.fixed or self.location.place or location.taken)
        self.parts = [*self.fixed, *cut(self.words, self.index, alone, correct=not self.is_name)]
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
        return min(filter(None, [self._shortened(), self._close_name()]), key=lambda read: read.cost)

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
        if self.index.count(
            queries.each(
                [queries.with_keys(self.index.columns.key[matches.ranked(self.index.columns, _CHECKED).rows]), sure]
            )
        ):
            return False
        return bool(len(select(sure, area, self.index)))

    def _close_name(self) -> Interpretation | None:
        """A slip that no one word shows, since each is in some other name."""
        if not (self.name and self.plain and len(self.words) > 1 and (key := close_name(self.name.key, self.index))):
            return None
        name, area = self.name._replace(key=key), self.areas[0]
        if not len(matches := select(queries.called(name), area, self.index)):
            return None
        [card] = self.index.best(queries.called(name), 1)
        written = next(one for one in (*(card["signs"] or ()), *card["names"]) if name_terms(one).key == key)
        part = QueryPart(words := tuple(name_words(written)), words)
        corrections = {**self.location.corrections, " ".join(self.words): written}
        read = self._read(matches, [part], area, COST.close_name)
        return replace(read, name=name, location=replace(self.location, corrections=corrections))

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
            return replace(read, name=None, dropped=dropped, ignored=[*read.ignored, *_typed(dropped)])
        cost = self._cost(order[:1], in_names=False) + sum(map(_ignoring, order[1:])) + COST.nothing_found
        return self._read(nothing(), self.parts, self.areas[0], cost)

    def _is_half_a_name(self, kept: Sequence[QueryPart], dropped: Sequence[QueryPart]) -> bool:
        """Somebody who types "Jean Zola" wants no other Jean. An everyday word beside a name is another matter."""
        name = name_terms(" ".join(word for part in kept for word in part.words))
        if any(part.is_trade for part in kept) or queries.is_borne(name, self.index):
            return False
        return any(self._is_named(part) and not self.index.thesaurus.knows(part.words[0]) for part in dropped)

    def _is_named(self, part: QueryPart) -> bool:
        held = (any(self.index.doc_freq(field, word) for field in NAME_FIELDS) for word in part.typed)
        return part.is_plain and all(held)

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
        if not words or not all(
            any(self.index.doc_freq(one, name_terms(word).key) for one in NAME_FIELDS) for word in words
        ):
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
        optional = _typed([part for part in parts if not part.required])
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


def _typed(parts: Sequence[QueryPart]) -> list[str]:
    return [" ".join(part.typed or part.concepts) for part in parts]
