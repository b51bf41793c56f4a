"""Matches rows in the graph, then the doubtful ones with what the registry offers too. One linkage judges both."""

from collections.abc import Sequence
from typing import NamedTuple

from extractors.matching.firm_names import COMMON, name_parts
from extractors.matching.linkage import Establishment, Listing, Verdict, decide, town_words
from extractors.matching.name_alignment import telling, words_of
from kg.core.progress import progress
from kg.search.matching import Directory, Row, open_directory
from kg.sources.registry.combining import no_firms
from kg.tools.enrich.lookup import FirmLookup, Name
from ontologies.places import places

MOST_SEARCHES = 3  # for one row


class Outcome(NamedTuple):
    listing: Listing
    verdict: Verdict
    registry_asked: bool = False


def match_rows(rows: Sequence[Row], sources: FirmLookup) -> dict[Row, Outcome]:
    if not rows:
        return {}
    graph = open_directory(sources.snapshot) if sources.snapshot else Directory.of_registry(no_firms())
    outcomes = {}
    with progress("Matching names", len(rows)) as advance:
        for row in rows:
            listing = graph.read(row)
            outcomes[row] = Outcome(listing, decide(listing, graph.candidates(listing), graph.rarity))
            advance(1)
    if sources.can_search_names:
        _ask_the_registry(outcomes, graph, sources)
    elif unsure := [row for row, outcome in outcomes.items() if not outcome.verdict.siren]:
        closed = Directory.of_registry(sources.closed_in_files())
        outcomes |= {row: _with(outcomes[row], closed.candidates(outcomes[row].listing), graph) for row in unsure}
    return outcomes


def _ask_the_registry(outcomes: dict[Row, Outcome], graph: Directory, sources: FirmLookup) -> None:
    searches = {row: _searches(row, outcome.listing) for row, outcome in outcomes.items() if _is_doubtful(outcome)}
    for attempt in range(MOST_SEARCHES):
        asked = {row: names[attempt] for row, names in searches.items() if attempt < len(names)}
        asked = {row: name for row, name in asked.items() if not (attempt and outcomes[row].verdict.siren)}
        if not asked:
            return
        if (answer := sources.by_name(list(asked.values()))) is None:
            # What the graph alone makes sure stands, if the row says where it is.
            lost = [row for row in asked if not (outcomes[row].verdict.siren and outcomes[row].listing.communes)]
            outcomes |= {row: Outcome(outcomes[row].listing, Verdict("unknown")) for row in lost}
            return
        offered = Directory.of_registry(answer[1])
        for row, sirens in zip(asked, answer[0], strict=True):
            found = [one for siren in sirens for one in offered.establishments(siren)]
            outcomes[row] = _with(outcomes[row], found, graph)._replace(registry_asked=True)


def _is_doubtful(outcome: Outcome) -> bool:
    """With no town, the graph's only firm of that name may have namesakes in the rest of France.

    At another address than the row's, it may have one that the graph leaves out, or a branch.
    """
    listing, verdict, _ = outcome
    return not verdict.siren or listing.communes is None or verdict.links[0].is_elsewhere


def _with(outcome: Outcome, others: Sequence[Establishment], graph: Directory) -> Outcome:
    """Judged again with more candidates. Of one establishment, the graph's record is kept: it has the contacts."""
    known = [*others, *(link.establishment for link in outcome.verdict.links)]
    candidates = {one.siret or (one.siren, one.address): one for one in known}
    return outcome._replace(verdict=decide(outcome.listing, candidates.values(), graph.rarity))


def _searches(row: Row, listing: Listing) -> list[Name]:
    """The service wants every word to be in its record. So: the name, its halves, then its rarer words alone."""
    if not listing.names:
        return []
    communes = [commune for commune in map(places().commune, listing.communes or ()) if commune]
    cities = {places().city(commune) for commune in communes}
    town, postcode = next(iter(row.towns), None), next(iter(row.postcodes), None)
    if len(cities) == 1:  # however the row spelt it, and in whichever cell
        town = (communes[0] if len(communes) == 1 else cities.pop()).label
    elif communes and not (town or postcode):
        postcode = min(set.intersection(*(set(commune.postcodes) for commune in communes)), default=None)
    ignored = COMMON.union(*(town_words(commune.code) for commune in communes[:1]))
    rarer = " ".join(word.text for word in telling(words_of(listing.names[0])) if word.text not in ignored)
    halves = [part for name in listing.names for part in name_parts(name)[1:]]
    spellings: dict[tuple[str, ...], str] = {}
    for name in filter(None, (listing.names[0], *halves, rarer)):
        spellings.setdefault(tuple(word.text for word in words_of(name)), name)
    return [(name, town, postcode) for name in spellings.values()]
