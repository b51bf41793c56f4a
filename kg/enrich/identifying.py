"""Which firm each row is about, or why that cannot be said."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from kg.enrich.naming import Naming, match_names, name_of
from kg.enrich.questions import Question
from kg.enrich.sources import Sources
from kg.registry.lookup import SHORTEST_NAME
from kg.search.matching import PLAUSIBLE, Candidate


@dataclass(frozen=True)
class Identity:
    siren: str | None = None
    siret: str | None = None
    confidence: float | None = None
    status: str | None = None  # set where there is no firm to answer for
    notes: tuple[str, ...] = ()

    @property
    def number(self) -> str:
        return self.siret or self.siren or ""


def identify(questions: Iterable[Question], sources: Sources, forgotten: Collection[str]) -> dict[Question, Identity]:
    distinct = dict.fromkeys(questions)
    names = dict.fromkeys(name_of(each) for each in distinct if each.name and not (each.siren or each.country))
    namings = match_names([name for name in names if name not in sources.held.names], sources)
    identities = {}
    for question in distinct:
        if question.siren:
            identity = Identity(question.siren, question.siret, 1.0)
        elif question.country:
            note = f"it is abroad ({question.country}), so a French firm of that name would be a namesake"
            identity = Identity(status="unknown", notes=(note,))
        elif question.name and (name := name_of(question)) not in namings:
            notes = ("matched by name instead",) if question.fault else ()
            identity = Identity(*sources.held.names[name], notes=notes)
        elif question.name:
            identity = _by_name(question, namings[name], sources, forgotten)
            if identity.siren and namings[name].registry_asked and identity.siren not in forgotten:
                sources.held.names[name] = identity.siren, identity.siret, identity.confidence
        else:
            identity = Identity(status="unknown", notes=() if question.fault else ("no SIREN, SIRET or name",))
        if identity.siren in forgotten:
            identity = Identity(status="restricted", notes=("removed on request",))
        identities[question] = (
            replace(identity, notes=(question.fault, *identity.notes)) if question.fault else identity
        )
    return identities


def without_record(identity: Identity, sources: Sources) -> Identity:
    unasked = identity.number in sources.unasked
    status, note = sources.silence() if unasked else ("unknown", "the registry does not list it")
    return replace(identity, status=status, notes=(*identity.notes, note))


def _by_name(question: Question, naming: Naming, sources: Sources, forgotten: Collection[str]) -> Identity:
    verdict = naming.verdict
    if verdict.status == "match":
        best = verdict.candidates[0]
        alone = () if question.is_placed or naming.registry_asked else ("matched by name in the workspace alone",)
        notes = ("matched by name instead",) if question.fault else alone
        return Identity(best.siren, best.siret if question.is_placed else None, round(best.score / 100, 2), notes=notes)
    if verdict.status == "ambiguous":
        close = [one for one in verdict.candidates if one.score >= PLAUSIBLE and one.siren not in forgotten]
        choices = ", ".join(map(_described, close))
        return Identity(status="ambiguous", notes=(f"may be {choices}" if close else "no sure match",))
    if len(question.name or "") < SHORTEST_NAME:
        return Identity(status="unknown", notes=("the name is too short to be looked up in the registry",))
    if naming.registry_asked:
        return Identity(status="unknown", notes=("no firm of that name was found in the registry",))
    status, note = sources.silence()
    return Identity(status=status, notes=(note,))


def _described(candidate: Candidate) -> str:
    details = ", ".join(filter(None, [candidate.name, candidate.town, None if candidate.active else "closed"]))
    return f"{candidate.siren} ({details})"
