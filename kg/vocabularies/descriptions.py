"""Concepts in plain text, and what to tell someone who names a NAF code now that there are two editions."""

from collections.abc import Iterable, Iterator

from ontologies.codes.schemes import EDITIONS, SCHEMES
from ontologies.concept import Concept
from ontologies.namespaces import shorten
from ontologies.rdf.statements import RECODING_LINKS, TERM_PROPERTIES
from ontologies.relations import stated_relations
from ontologies.vocabulary import Vocabulary

_CODES_SHOWN = 6


def title(concept: Concept) -> str:
    """Its scheme, code and label, on one line."""
    if not concept.is_official:
        return f"{shorten(concept.iri)} {concept.label}"
    return f"{SCHEMES[concept.scheme].title} {concept.code} {concept.label if concept.labels else ''}".strip()


def describe(vocabulary: Vocabulary, concept: Concept) -> str:
    """Its title, neighbours, relations, notes and phrases, as `vocab show` prints them."""
    related = {
        "broader": concept.parents,
        "narrower": vocabulary.children(concept.iri),
        **concept.links,
        **{link: [] for link in RECODING_LINKS},
        "other edition": (main := vocabulary.counterparts(concept.iri)),
        "other edition, marginally": [iri for iri in vocabulary.equivalents(concept.iri) if iri not in main],
        **stated_relations(vocabulary, concept.iri),
    }
    parts = {
        name: [title(found) if (found := vocabulary.concept(iri)) else shorten(iri) for iri in targets]
        for name, targets in related.items()
    }
    parts |= concept.notes
    for kind in TERM_PROPERTIES:
        parts[f"{kind} phrases"] = sorted(term.text for term in vocabulary.terms_of(concept.iri) if term.kind == kind)
    lines = (f"  {name}: {'; '.join(values)}" for name, values in parts.items() if values)
    return "\n".join([title(concept), f"  {concept.iri}", *lines])


def homonym(vocabulary: Vocabulary, concept: Concept) -> Concept | None:
    """The concept of NAF 2025 that has the code of this one of rev. 2, and another meaning."""
    if concept.scheme != "naf" or not (other := vocabulary.by_code("naf2025", concept.code)):
        return None
    return other if set(_taken(vocabulary, concept)) != _subclasses(vocabulary, other) else None


def homonym_note(vocabulary: Vocabulary, concept: Concept) -> Iterator[str]:
    if other := homonym(vocabulary, concept):
        yield f"{title(other)} is not the same: for that, write naf2025:{other.code}."


def crossing_notes(vocabulary: Vocabulary, concept: Concept) -> Iterator[str]:
    """How an activity finds the firms that are declared only in the other edition, and where that is not exact."""
    if concept.scheme not in EDITIONS or not concept.is_official:
        return
    own, taken = _subclasses(vocabulary, concept), _taken(vocabulary, concept)
    met = {name for other in taken for name in vocabulary.counterparts(other)}
    lost = [name for name in own - met if set(vocabulary.counterparts(name)).isdisjoint(taken)]
    edition = "NAF 2025" if concept.scheme == "naf" else "NAF rev. 2"
    if taken:
        strangers = f", and with them firms of {_listed(vocabulary, met - own)}" if met - own else ""
        yield f"Where a firm has only a code of {edition}, it takes {_listed(vocabulary, taken)}{strangers}."
    if lost:
        spread = _listed(vocabulary, {other for name in lost for other in vocabulary.equivalents(name)}) or "none"
        yield f"No code of {edition} stands for {_listed(vocabulary, lost)}, whose firms are among others in: {spread}."


def _subclasses(vocabulary: Vocabulary, concept: Concept) -> set[str]:
    return {name for name in (concept.iri, *vocabulary.descendants(concept.iri)) if vocabulary.concepts[name].is_leaf}


def _taken(vocabulary: Vocabulary, concept: Concept) -> list[str]:
    (edition,) = set(EDITIONS) - {concept.scheme}
    others = (iri for iri, other in vocabulary.concepts.items() if other.scheme == edition and other.is_leaf)
    return [iri for iri in others if concept.iri in vocabulary.enclosing(iri)]


def _listed(vocabulary: Vocabulary, iris: Iterable[str]) -> str:
    codes = sorted(vocabulary.concepts[iri].code for iri in iris)
    more = len(codes) - _CODES_SHOWN
    return ", ".join(codes[:_CODES_SHOWN]) + (f" and {more} more" if more > 0 else "")
