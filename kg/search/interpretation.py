"""Chooses how to read a search.

Each way of finding a place in the words leaves the others to be trades, names or words of a site. Every such reading
is tried on the graph, and costs more for what it has to correct, to ignore or to leave unanswered. The cheapest wins.
"""

from dataclasses import replace

from extractors.text.morphology import SMALL_WORDS
from kg.search.areas import Area
from kg.search.candidates import Candidate, Interpretation
from kg.search.gazetteer import Place
from kg.search.identifiers import Identifier, find_identifier
from kg.search.index import SearchIndex
from kg.search.names import name_terms
from kg.search.parsing.costs import COST
from kg.search.parsing.locations import Location, Locator, Marker
from kg.search.parsing.text import TypedText, search_words, split_text
from kg.search.ranking import queries
from kg.search.ranking.selection import nothing, select
from kg.search.request import SearchRequest
from ontologies.errors import InputError, Message

MOST_READINGS = 12  # that are tried on the graph, for the words as typed and again for misspelt places


def interpret(request: SearchRequest, index: SearchIndex) -> Interpretation:
    text = " ".join(request.text.encode(errors="replace").decode().split())
    typed = split_text(text, index)
    is_code = typed.parts and not typed.words and not any(part.exact for part in typed.parts)  # perhaps as an IRI
    if not is_code and (identifier := find_identifier(text)) and (found := _identified(identifier, request, index)):
        return found
    if text and not (typed.words or typed.parts):
        return Interpretation(nothing(), notes=[Message("The search has no word to look for.")])
    chosen = find_location(request.near, index) if request.near else None
    radius = request.radius or typed.radius
    read = _Reader(typed, radius, chosen, index).best()
    if box := request.box:
        # The words are read as they were before the map was moved.
        area = Area(Place("box", "", ",".join(f"{side:g}" for side in box), box=box))
        matches = select(queries.ranking(read.parts, read.name, index), area, index)
        if read.namesake:
            matches = matches.after(select(queries.called(read.namesake), area, index))
        return replace(read, matches=matches, area=area, place_text="", notes=[*typed.notes, *_relaxed(read)])
    if radius and not (read.area and read.area.radius):
        raise InputError(_no_centre(read.area))
    return read


def _no_centre(area: Area | None) -> Message:
    if area is None:
        return Message("A radius needs a place: give a street, a commune, a postcode or latitude,longitude.")
    return Message("A radius is measured from a point, and %(place)s has none. Give a commune.", place=area.place.name)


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
    words = ", ".join(part.text for part in read.dropped if not part.legal_forms)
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
        candidates = [Candidate(self.typed, location, self.chosen, self.radius, self.index) for location in locations]
        towns = [one.taken for one in locations if one.place and not one.place.streets and one.cost <= 0]
        for candidate in sorted(candidates, key=lambda one: one.least_cost)[:MOST_READINGS]:
            if best and candidate.least_cost >= best.cost:
                break
            read = candidate.tried()
            is_loose = read.dropped or read.is_scattered or not len(read.matches)
            if towns and is_loose and all(read.location.taken.isdisjoint(town) for town in towns):
                read = replace(read, cost=read.cost + COST.lost_town)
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
        if read.area and not (len(read.matches) or read.area.place.firms or read.area.place.kind == "point"):
            notes.append(Message("This graph holds no firm of %(place)s.", place=read.area.place.name))
        return replace(read, notes=[*notes, *_relaxed(read)])
