"""From a name, and perhaps a town, to a SIREN, with a verdict that says whether a person need look."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from tantivy import Query

from extractors.matching.firm_names import FirmName
from extractors.matching.places import communes_within, places_named
from extractors.matching.similarity import likeness, strangeness, without_misspelt_form
from kg.graph.snapshots import Snapshot
from kg.search.index import Card, SearchIndex, open_index
from kg.search.query_parser import identifier_in
from kg.search.ranking import queries
from kg.search.request import LONGEST_TEXT
from ontologies.codes.naf import Subclasses
from ontologies.codes.schemes import EDITIONS
from ontologies.errors import InputError
from ontologies.places import places

SURE_WITH_PLACE, SURE_ALONE, PLAUSIBLE, SHOWN, LEAD = 90, 95, 65, 40, 4  # of scores out of 100
ELSEWHERE, CLOSED, OTHER_ACTIVITY = 0.8, 0.95, 0.95
_RETRIEVED, _RETRIEVED_ELSEWHERE = 30, 5
_KEY_WEIGHTS = 100, 50, 25  # by the number of slips
_CLOSE_WORD_WEIGHT = 2
_KEY_FOR_TWO_SLIPS, _WORD_FOR_A_SLIP = 6, 4  # letters
_MOST_WORDS = 12


@dataclass(frozen=True)
class Known:
    """A firm to compare with. `names` starts with the one to show; `locations` are (SIRET, INSEE code of commune)."""

    siren: str
    names: Sequence[str]
    locations: Sequence[tuple[str | None, str | None]] = ()
    active: bool = True
    activity: str | None = None


@dataclass(frozen=True)
class FirmCandidate:
    siren: str
    siret: str | None  # its only establishment in the place, if it has just one
    name: str
    town: str | None
    score: float
    active: bool


@dataclass(frozen=True)
class FirmMatch:
    """`match`: the first candidate is the firm. `ambiguous`: one may be. `unknown`: none is close."""

    status: Literal["match", "ambiguous", "unknown"]
    candidates: list[FirmCandidate]

    @property
    def siren(self) -> str | None:
        return self.candidates[0].siren if self.status == "match" else None


def match_name(
    snapshot: Snapshot,
    name: str,
    town: str | None = None,
    postcode: str | None = None,
    limit: int = 5,
    activity: str | None = None,
) -> FirmMatch:
    """The firms of the snapshot that may bear the name.

    `name` may be a SIREN or SIRET, `town` any place that a search takes, and `activity` a NAF code.
    """
    index = open_index(snapshot)
    name = name[:LONGEST_TEXT].encode(errors="replace").decode()
    if (identifier := identifier_in(name)) and (cards := index.best(queries.identified(identifier), 1)):
        return FirmMatch("match", [_candidate(_known(cards[0]), 100, None, identifier)])
    town, postcode = ((text or "")[:LONGEST_TEXT] for text in (town, postcode))
    communes = communes_within(town if places_named(town) else index.gazetteer.corrected(town), postcode)
    return judge(name, map(_known, _retrieve(FirmName.of(name), communes, index)), communes, limit, activity)


def judge(
    name: str, firms: Iterable[Known], communes: set[str] | None = None, limit: int = 5, activity: str | None = None
) -> FirmMatch:
    """The firms ranked by how well they fit, with a verdict.

    `communes` is where the firm should be. None means anywhere; if it is empty, nothing is a sure match.
    """
    typed = FirmName.of(name)
    scored, trade = [], None
    with suppress(InputError):  # what is no code tells no firm from another
        trade = Subclasses([activity]).of(*EDITIONS) if activity else None
    for firm in {firm.siren: firm for firm in firms if firm.names}.values():
        alike, rank = max((likeness(typed, FirmName.of(one)), -rank) for rank, one in enumerate(firm.names))
        if communes is not None and not any(commune in communes for _, commune in firm.locations):
            alike *= ELSEWHERE
        if trade is not None and firm.activity not in trade:
            alike *= OTHER_ACTIVITY
        score = round(100 * alike * (1 if firm.active else CLOSED), 1)
        # Among equals: the likelier slip, a legal name before a shop's, then the same legal form.
        closest = FirmName.of(firm.names[-rank])
        order = (-score, strangeness(typed, closest), -rank, typed.forms != closest.forms, firm.siren)
        scored.append((order, firm))
    scored.sort(key=lambda entry: entry[0])
    ranked = [_candidate(firm, -order[0], communes) for order, firm in scored[: limit + 2] if -order[0] >= SHOWN]
    best, second = [*(candidate.score for candidate in ranked), 0, 0][:2]
    sure = best >= (SURE_ALONE if communes is None else SURE_WITH_PLACE) and best - second >= LEAD
    return FirmMatch("match" if sure else "ambiguous" if best >= PLAUSIBLE else "unknown", ranked[:limit])


def _known(card: Card) -> Known:
    locations = [(location["siret"], location["commune"]) for location in card["locations"] or ()]
    return Known(card["siren"], card["names"] or (), locations, card["active"] is not False, card["activity_code"])


def _candidate(firm: Known, score: float, communes: set[str] | None, identifier: str | None = None) -> FirmCandidate:
    there = [place for place in firm.locations if communes is None or place[1] in communes]
    there = [place for place in there if place[0] == identifier] or there
    sirets = {siret for siret, _ in there if siret}
    commune = next((places().commune(code) for _, code in there or firm.locations if code), None)
    siret = sirets.pop() if len(sirets) == 1 else None
    name = firm.names[0] if firm.names else firm.siren
    return FirmCandidate(firm.siren, siret, name, commune.name if commune else None, score, firm.active)


def _retrieve(typed: FirmName, communes: set[str] | None, index: SearchIndex) -> list[Card]:
    if not typed.key:
        return []
    ways: list[Query] = []
    for key in {typed.key, *without_misspelt_form(typed)}:
        ways += [queries.one_of("keys", [key], _KEY_WEIGHTS[0]), queries.close_to("keys", key, _KEY_WEIGHTS[1], 1)]
        if len(key) >= _KEY_FOR_TWO_SLIPS:
            ways.append(queries.close_to("keys", key, _KEY_WEIGHTS[2], 2))
    for word in typed.words[:_MOST_WORDS]:
        ways.append(queries.term("names", word))
        if len(word) >= _WORD_FOR_A_SLIP:
            ways.append(queries.close_to("names", word, _CLOSE_WORD_WEIGHT, 1))
    query = queries.either(ways)
    if not communes:
        return index.best(query, _RETRIEVED)
    # A firm of that name elsewhere is worth showing, but must not crowd out those of the place.
    local = index.best(queries.each([query, queries.one_of("communes", communes)]), _RETRIEVED)
    return local + index.best(queries.one_of("keys", [typed.key]), _RETRIEVED_ELSEWHERE)
