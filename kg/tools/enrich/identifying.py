"""Which establishment each row is about, or why that cannot be said. Between close candidates it never chooses."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

from extractors.matching.linkage import Link, Listing, Verdict, locate
from kg.search.matching import Directory
from kg.sources.registry.loading import SHORTEST_NAME
from kg.tools.enrich.lookup import FirmLookup
from kg.tools.enrich.searching import Outcome, match_rows
from kg.tools.enrich.sheet import Question

MOST_CANDIDATES = 3
BY_IDENTIFIER = "identifier"


class Candidate(NamedTuple):
    number: str  # its SIRET, failing which its SIREN
    name: str
    address: str
    confidence: float


@dataclass(frozen=True)
class Identification:
    siren: str | None = None
    siret: str | None = None
    confidence: float | None = None
    status: str | None = None  # set where there is no firm to answer for
    notes: Sequence[str] = ()
    matched_on: str | None = None
    is_local: bool = False  # the row means one establishment, even if `siret` cannot say which
    candidates: Sequence[Candidate] = ()

    @property
    def number(self) -> str:
        return self.siret or self.siren or ""


def identify(questions: Iterable[Question], sources: FirmLookup) -> dict[Question, Identification]:
    keys = {question: json.dumps(question.row) for question in questions}
    forgotten, held = sources.reader.forgotten.sirens, sources.held.matches
    asked = [
        one.row for one, key in keys.items() if one.row.can_match and not (one.siren or one.country or key in held)
    ]
    outcomes = match_rows(list(dict.fromkeys(asked)), sources)
    identities = {}
    for question, key in keys.items():
        if question.siren:
            identity = Identification(question.siren, question.siret, 1.0, matched_on=BY_IDENTIFIER)
        elif question.country:
            note = f"it is abroad ({question.country}), so a French firm of that name would be a namesake"
            identity = Identification(status="unknown", notes=(note,))
        elif outcome := outcomes.get(question.row):
            identity = _by_name(outcome, sources, forgotten)
            if identity.siren and outcome.registry_asked and identity.siren not in forgotten:
                held[key] = asdict(identity)
        elif key in held:
            identity = Identification(**held[key])
        else:
            identity = Identification(status="unknown", notes=() if question.fault else ("no SIREN, SIRET or name",))
        if identity.siren in forgotten:
            identity = Identification(status="restricted", notes=("removed on request",))
        if question.fault:
            instead = ["matched by name instead"] if identity.siren and not question.siren else []
            identity = replace(identity, notes=(question.fault, *instead, *identity.notes))
        identities[question] = identity
    return identities


def with_establishment(identity: Identification, question: Question, directory: Directory) -> Identification:
    """For a row that gives a SIREN and a street: the firm's open establishment there."""
    own = [one for one in directory.establishments(identity.siren or "") if one.active]
    listing = directory.read(question.row)
    if not (own and listing.streets):
        return identity
    verdict = locate(listing, own)
    return _in_place(replace(identity, is_local=True), verdict)


def without_record(identity: Identification, sources: FirmLookup) -> Identification:
    unasked = identity.number in sources.unasked
    status, note = sources.silence() if unasked else ("unknown", "the registry does not list it")
    return replace(identity, status=status, notes=(*identity.notes, note))


def _by_name(outcome: Outcome, sources: FirmLookup, forgotten: Collection[str]) -> Identification:
    listing, verdict, registry_asked = outcome
    if verdict.status == "match":
        return _matched(listing, verdict, registry_asked)
    if verdict.status == "ambiguous":
        close = [link for link in verdict.close if link.establishment.siren not in forgotten]
        note = f"may be {', '.join(map(_described, close[:MOST_CANDIDATES]))}" if close else "no sure match"
        note += f" and {len(close) - MOST_CANDIDATES} more" if len(close) > MOST_CANDIDATES else ""
        return Identification(status="ambiguous", notes=(note, *_place_notes(listing)), candidates=_candidates(close))
    if not listing.names:
        return Identification(status="unknown", notes=("no SIREN, SIRET or name, and no firm has this phone or site",))
    if len(listing.names[0]) < SHORTEST_NAME:
        return Identification(status="unknown", notes=("the name is too short to be looked up in the registry",))
    status, note = (
        ("unknown", "no firm of that name was found in the registry") if registry_asked else sources.silence()
    )
    return Identification(status=status, notes=(note, *_place_notes(listing)))


def _matched(listing: Listing, verdict: Verdict, registry_asked: bool) -> Identification:
    best = verdict.links[0]
    is_placed = listing.communes is not None or bool(listing.streets)
    is_a_sign = best.name is not None and best.name not in best.establishment.names
    identity = Identification(
        verdict.siren,
        confidence=_confidence(best),
        notes=() if is_placed or registry_asked or not listing.names else ("matched by name in the workspace alone",),
        matched_on=", ".join(best.clues).replace("_", " "),
        is_local=is_placed or is_a_sign or (bool(verdict.siret) and "same_phone" in best.clues),
    )
    return _in_place(identity, verdict) if identity.is_local else identity


def _in_place(identity: Identification, verdict: Verdict) -> Identification:
    if verdict.siret:
        return replace(identity, siret=verdict.siret)
    own = [link for link in verdict.links if link.establishment.siren == identity.siren and link.establishment.siret]
    if not own:
        return identity
    if own[0].is_elsewhere:
        note = "no establishment of the firm is known at this address"
    else:
        note, own = "the row fits several of the firm's establishments", [one for one in own if not one.is_elsewhere]
    return replace(identity, notes=(*identity.notes, note), candidates=_candidates(own))


def _place_notes(listing: Listing) -> list[str]:
    return ["its town is not a known place"] if listing.communes == set() else []


def _confidence(link: Link) -> float:
    return round(link.score / 100, 2)


def _candidates(links: Sequence[Link]) -> list[Candidate]:
    return [
        Candidate(
            one.siret or one.siren, one.label + ("" if one.active else ", closed"), one.address, _confidence(link)
        )
        for link in links[:MOST_CANDIDATES]
        for one in [link.establishment]
    ]


def _described(link: Link) -> str:
    one = link.establishment
    return f"{one.siren} ({', '.join(filter(None, [*one.names[:1], one.town, None if one.active else 'closed']))})"
