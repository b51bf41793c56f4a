"""Which firm each row is about, or why that cannot be said. Between close candidates it never chooses."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import polars as pl

from extractors.matching.firm_names import FirmName
from extractors.matching.places import communes_within
from kg.core.progress import progress
from kg.search.matching import PLAUSIBLE, FirmCandidate, FirmMatch, Known, judge, match_name
from kg.search.request import LONGEST_TEXT
from kg.sources.registry import Registry
from kg.sources.registry.loading import SHORTEST_NAME
from kg.tools.enrich.lookup import FirmLookup, Name
from kg.tools.enrich.sheet import Question


@dataclass(frozen=True)
class Identification:
    siren: str | None = None
    siret: str | None = None
    confidence: float | None = None
    status: str | None = None  # set where there is no firm to answer for
    notes: tuple[str, ...] = ()

    @property
    def number(self) -> str:
        return self.siret or self.siren or ""


@dataclass(frozen=True)
class NameLookup:
    verdict: FirmMatch
    registry_asked: bool = False


def identify(questions: Iterable[Question], sources: FirmLookup) -> dict[Question, Identification]:
    distinct, forgotten = dict.fromkeys(questions), sources.reader.forgotten.sirens
    names = dict.fromkeys(name_of(each) for each in distinct if each.name and not (each.siren or each.country))
    namings = match_names([name for name in names if name not in sources.held.names], sources)
    identities = {}
    for question in distinct:
        if question.siren:
            identity = Identification(question.siren, question.siret, 1.0)
        elif question.country:
            note = f"it is abroad ({question.country}), so a French firm of that name would be a namesake"
            identity = Identification(status="unknown", notes=(note,))
        elif question.name and (name := name_of(question)) not in namings:
            notes = ("matched by name instead",) if question.fault else ()
            identity = Identification(*sources.held.names[name], notes=notes)
        elif question.name:
            identity = _by_name(question, namings[name], sources, forgotten)
            if identity.siren and namings[name].registry_asked and identity.siren not in forgotten:
                sources.held.names[name] = identity.siren, identity.siret, identity.confidence
        else:
            identity = Identification(status="unknown", notes=() if question.fault else ("no SIREN, SIRET or name",))
        if identity.siren in forgotten:
            identity = Identification(status="restricted", notes=("removed on request",))
        identities[question] = (
            replace(identity, notes=(question.fault, *identity.notes)) if question.fault else identity
        )
    return identities


def without_record(identity: Identification, sources: FirmLookup) -> Identification:
    unasked = identity.number in sources.unasked
    status, note = sources.silence() if unasked else ("unknown", "the registry does not list it")
    return replace(identity, status=status, notes=(*identity.notes, note))


def _by_name(question: Question, naming: NameLookup, sources: FirmLookup, forgotten: Collection[str]) -> Identification:
    verdict = naming.verdict
    if verdict.status == "match":
        best = verdict.candidates[0]
        alone = () if question.is_placed or naming.registry_asked else ("matched by name in the workspace alone",)
        notes = ("matched by name instead",) if question.fault else alone
        return Identification(
            best.siren, best.siret if question.is_placed else None, round(best.score / 100, 2), notes=notes
        )
    if verdict.status == "ambiguous":
        close = [one for one in verdict.candidates if one.score >= PLAUSIBLE and one.siren not in forgotten]
        choices = ", ".join(map(_described, close))
        return Identification(status="ambiguous", notes=(f"may be {choices}" if close else "no sure match",))
    if len(question.name or "") < SHORTEST_NAME:
        return Identification(status="unknown", notes=("the name is too short to be looked up in the registry",))
    if naming.registry_asked:
        return Identification(status="unknown", notes=("no firm of that name was found in the registry",))
    status, note = sources.silence()
    return Identification(status=status, notes=(note,))


def _described(candidate: FirmCandidate) -> str:
    details = ", ".join(filter(None, [candidate.name, candidate.town, None if candidate.active else "closed"]))
    return f"{candidate.siren} ({details})"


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
