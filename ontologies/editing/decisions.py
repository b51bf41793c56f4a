"""A reviewer's decisions about phrases, and the vocabulary that results from them."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, get_args

from ontologies.codes.schemes import official_code
from ontologies.concept import Concept, Term, TermKind, lineage
from ontologies.errors import InputError, Message
from ontologies.namespaces import PREFIXES
from ontologies.rdf.statements import local_name
from ontologies.text import fold, short_digest, tidy, words
from ontologies.vocabulary import Vocabulary

Action = Literal["accept", "edit", "move", "speciality", "ambiguous", "cue", "excluding", "reject"]
ACTIONS: tuple[Action, ...] = get_args(Action)
LONGEST_PHRASE = 200
_KINDS: dict[str, TermKind] = {"ambiguous": "ambiguous", "cue": "cue", "excluding": "excluding"}


@dataclass(frozen=True)
class Decision:
    """What a reviewer decided about one phrase and one concept."""

    action: Action
    phrase: str
    concept: str  # IRI: where the phrase goes; for a new speciality, its parent
    author: str = ""
    suggested: str = ""  # the phrase before it was edited
    moved_from: str = ""  # IRI of the concept that had it, or that it was suggested for
    label: str = ""  # of a new speciality; the phrase by default
    id: str = ""  # this and the rest are set by the store
    date: str = ""
    undone_by: str = ""
    undone_on: str = ""

    def __post_init__(self) -> None:
        if self.action not in ACTIONS:
            raise InputError(
                Message(
                    "%(text)r is not a decision. Choose among: %(choices)s.",
                    text=self.action,
                    choices=", ".join(ACTIONS),
                )
            )
        for name in ("phrase", "suggested", "label", "author"):
            object.__setattr__(self, name, unicodedata.normalize("NFC", tidy(getattr(self, name))))
            if len(getattr(self, name)) > LONGEST_PHRASE:
                raise InputError(
                    Message("A decision's %(name)s has at most %(most)s characters.", name=name, most=LONGEST_PHRASE)
                )
        if not words(self.phrase) or not words(self.label or self.phrase):
            raise InputError(Message("A decision needs a phrase with at least one word."))

    @property
    def target(self) -> str:
        """The concept that ends up with the phrase."""
        if self.action != "speciality":
            return self.concept
        parent = "".join(words(local_name(self.concept)))
        return f"{PREFIXES['spec']}{'-'.join(words(self.label or self.phrase))}-{parent}"

    @property
    def settles(self) -> set[tuple[str, str]]:
        """Each concept and folded phrase on which this decision overrides whatever came before."""
        concepts = filter(None, (self.concept, self.target, self.moved_from))
        return {(concept, fold(text)) for concept in concepts for text in (self.phrase, self.suggested) if text}


def with_decisions(vocabulary: Vocabulary, decisions: Iterable[Decision]) -> Vocabulary:
    """A later decision overrides an earlier one. One on a concept that is not there has no effect."""
    if not (live := [decision for decision in decisions if not decision.undone_on]):
        return vocabulary
    concepts = dict(vocabulary.concepts)
    verdicts: dict[tuple[str, str], Term | None] = {}
    for decision in live:
        if _place(decision, concepts, vocabulary.complete):
            verdicts |= dict.fromkeys(decision.settles)
            if decision.action != "reject":
                kind = _KINDS.get(decision.action, "name")
                for text in filter(None, (decision.label if decision.action == "speciality" else "", decision.phrase)):
                    verdicts[decision.target, fold(text)] = Term(text, decision.target, kind, "user")
    touched = {concept for concept, _ in verdicts}
    terms = [t for t in vocabulary.own_terms if t.concept not in touched or (t.concept, fold(t.text)) not in verdicts]
    rejected = {concept: list(phrases) for concept, phrases in vocabulary.rejected.items()}
    for (concept, phrase), term in verdicts.items():
        rejected[concept] = [other for other in rejected.get(concept, ()) if other != phrase]
        if term:
            terms.append(term)
        else:
            rejected[concept].append(phrase)
    fingerprint = short_digest(f"{vocabulary.fingerprint}{sorted(verdicts.items())}")
    return replace(vocabulary, concepts=concepts, own_terms=terms, rejected=rejected, fingerprint=fingerprint)


def _place(decision: Decision, concepts: dict[str, Concept], complete: list[str]) -> bool:
    """Adds the concepts that a decision needs, if it can take effect."""
    if decision.concept not in concepts:
        found = official_code(decision.concept)
        if not found or found[0].key in complete:
            return False
        for concept in lineage(*found):
            concepts.setdefault(concept.iri, concept)
    if (iri := decision.target) not in concepts:
        parent, label = concepts[decision.concept], decision.label or decision.phrase
        level = "speciality" if parent.is_official or parent.level == "speciality" else "own"
        concepts[iri] = Concept(iri, parent.scheme, local_name(iri), label, level, [parent.iri], {"fr": label}, {}, {})
    return True


def without_effect(vocabulary: Vocabulary, decisions: Iterable[Decision]) -> list[Decision]:
    """Those whose concept was withdrawn. They stay in their file, and apply again if it comes back."""
    return [each for each in decisions if not each.undone_on and each.concept not in vocabulary.concepts]
