"""From names and towns to firms. Between close candidates it never chooses."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from extractors.matching.firm_names import FirmName
from extractors.matching.places import communes_within
from kg.core.progress import progress
from kg.search.matching import FirmMatch, Known, judge, match_name
from kg.search.request import LONGEST_TEXT
from kg.sources.registry import Registry
from kg.tools.enrich.lookup import FirmLookup
from kg.tools.enrich.private import Name
from kg.tools.enrich.questions import Question


@dataclass(frozen=True)
class NameLookup:
    verdict: FirmMatch
    registry_asked: bool = False


def name_of(question: Question) -> Name:
    return (question.name or "")[:LONGEST_TEXT], question.town, question.postcode


def match_names(names: Collection[Name], sources: FirmLookup) -> dict[Name, NameLookup]:
    verdicts = {}
    with progress("Matching names", len(names)) as advance:
        for name in names:
            verdicts[name] = match_name(sources.snapshot, *name) if sources.snapshot else FirmMatch("unknown", [])
            advance(1)
    namings = {name: NameLookup(verdict) for name, verdict in verdicts.items()}
    unsure = [name for name, verdict in verdicts.items() if not verdict.siren]
    if sources.can_search_names:
        # With no town, the graph's only firm of that name may have namesakes in the rest of France.
        unsure += [name for name, verdict in verdicts.items() if verdict.siren and not any(name[1:])]
    if not unsure:
        return namings
    offered = _offered(unsure, sources) if sources.can_search_names else _closed_namesakes(unsure, sources)
    local = _known(sources.published({one.siren for name in unsure for one in verdicts[name].candidates}))
    for name in unsure:
        if offered is None:
            namings[name] = NameLookup(FirmMatch("unknown", []))
        elif offered[name] or sources.can_search_names:
            firms = [*offered[name], *(local[one.siren] for one in verdicts[name].candidates)]
            verdict = judge(name[0], firms, communes_within(*name[1:])) if offered[name] else verdicts[name]
            namings[name] = NameLookup(verdict, sources.can_search_names)
    return namings


def _offered(names: list[Name], sources: FirmLookup) -> dict[Name, list[Known]] | None:
    if (answer := sources.by_name(names)) is None:
        return None
    known = _known(answer[1])
    return {
        name: [known[siren] for siren in sirens if siren in known]
        for name, sirens in zip(names, answer[0], strict=True)
    }


def _closed_namesakes(names: list[Name], sources: FirmLookup) -> dict[Name, list[Known]]:
    by_key = defaultdict(list)
    for firm in _known(sources.closed_in_files()).values():
        for key in {FirmName.of(name).key for name in firm.names}:
            by_key[key].append(firm)
    return {name: by_key[FirmName.of(name[0]).key] for name in names}


def _known(registry: Registry) -> dict[str, Known]:
    shops: defaultdict[str, list[str]] = defaultdict(list)
    locations = defaultdict(list)
    addresses = pl.concat([registry.establishments, registry.firm_addresses], how="diagonal")
    for siren, siret, commune, signs in addresses.select("siren", "siret", "commune", "shop_names").iter_rows():
        shops[siren] += signs or ()
        locations[siren].append((siret, commune))
    firms = registry.firms.select("siren", "active", "trade_names", "name", "legal_name", "acronym")
    return {
        siren: Known(siren, list(filter(None, [*names, *(trade or ()), *shops[siren]])), locations[siren], active)
        for siren, active, trade, *names in firms.iter_rows()
    }
