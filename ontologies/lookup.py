"""Finds concepts by code or by words, and describes them in plain text."""

from ontologies.concept import Concept
from ontologies.namespaces import shorten
from ontologies.schemes import SCHEMES
from ontologies.statements import RECODING_LINKS, TERM_PROPERTIES
from ontologies.text import words
from ontologies.vocabulary import Vocabulary


def find_concepts(vocabulary: Vocabulary, query: str) -> tuple[list[Concept], list[Concept]]:
    """Those whose code or IRI is the query; and those with a phrase that holds all its words."""
    named, _, code = query.rpartition(":")
    present = dict.fromkeys([*SCHEMES, *(concept.scheme for concept in vocabulary.concepts.values())])
    schemes = [scheme for scheme in present if named.lower() in ("", scheme)]
    exact = [found for scheme in schemes if (found := vocabulary.by_code(scheme, code))]
    exact = exact or [concept for iri, concept in vocabulary.concepts.items() if query in (iri, shorten(iri))]
    if exact or not (wanted := set(words(query))):
        return exact, []
    terms = (term for term in vocabulary.own_terms if term.kind in ("name", "ambiguous"))
    matching = sorted((term for term in terms if wanted.issubset(words(term.text))), key=lambda term: len(term.text))
    return [], [vocabulary.concepts[iri] for iri in dict.fromkeys(term.concept for term in matching)]


def title(concept: Concept) -> str:
    if not concept.is_official:
        return f"{shorten(concept.iri)} {concept.label}"
    return f"{SCHEMES[concept.scheme].title} {concept.code} {concept.label if concept.labels else ''}".strip()


def describe(vocabulary: Vocabulary, concept: Concept) -> str:
    related = {
        "broader": concept.parents,
        "narrower": vocabulary.children(concept.iri),
        **concept.links,
        **{link: [] for link in RECODING_LINKS},
        "other edition": (main := vocabulary.counterparts(concept.iri)),
        "other edition, marginally": [iri for iri in vocabulary.equivalents(concept.iri) if iri not in main],
    }
    parts = {
        name: [title(found) if (found := vocabulary.concept(iri)) else iri for iri in targets]
        for name, targets in related.items()
    }
    parts |= concept.notes
    for kind in TERM_PROPERTIES:
        parts[f"{kind} phrases"] = sorted(term.text for term in vocabulary.terms_of(concept.iri) if term.kind == kind)
    lines = (f"  {name}: {'; '.join(values)}" for name, values in parts.items() if values)
    return "\n".join([title(concept), f"  {concept.iri}", *lines])
