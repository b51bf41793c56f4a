"""Which firm each row is about, or why that cannot be said."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from kg.search.matching import PLAUSIBLE, FirmCandidate
from kg.sources.registry.loading import SHORTEST_NAME
from kg.tools.enrich.lookup import FirmLookup
from kg.tools.enrich.naming import NameLookup, match_names, name_of
from kg.tools.enrich.questions import Question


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


def identify(
    questions: Iterable[Question], sources: FirmLookup, forgotten: Collection[str]
) -> dict[Question, Identification]:
    distinct = dict.fromkeys(questions)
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
