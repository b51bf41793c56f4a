"""One scheme's statements for export: everything its files say, completed for both OWL and SKOS tools."""

from collections.abc import Iterator, Sequence

from ontologies.codes.schemes import SCHEMES, official_code
from ontologies.concept import scheme_iri, scheme_statements
from ontologies.converters.editions import ontology_iri
from ontologies.editing.decisions import Decision
from ontologies.loading.definitions import BASES
from ontologies.loading.layers import Stack, core_statements
from ontologies.namespaces import ENS
from ontologies.rdf import statements as rdf
from ontologies.rdf.writing import declared
from ontologies.text import fold
from ontologies.vocabulary import Vocabulary

EXPORTED_SCHEME = ENS + "exportedScheme"  # marks a file as the whole of a scheme, so that what it lacks was deleted


def scheme_keys(layers: Stack) -> list[str]:
    return list(dict.fromkeys([*SCHEMES, *layers.added]))


def scheme_view(key: str, layers: Stack, vocabulary: Vocabulary, decisions: Sequence[Decision]) -> list[rdf.Statement]:
    """The statements that an export of the scheme holds."""
    own = dict.fromkeys(layers.added.get(key, ()))
    own_subjects = {subject for subject, _, _ in own}
    members = {
        iri: None
        for iri, concept in vocabulary.concepts.items()
        if concept.scheme == key or (not concept.is_official and iri in own_subjects)
    }
    phrases = [term.statement for iri in members for term in vocabulary.terms_of(iri) if not vocabulary.is_label(term)]
    settled = {pair for decision in decisions for pair in decision.settles}

    def is_settled(statement: rdf.Statement) -> bool:
        subject, predicate, value = statement
        is_phrase = predicate in rdf.TERM_PROPERTIES.values() and isinstance(value, rdf.Text)
        return is_phrase and (subject, fold(value[0])) in settled

    described = {*members, ontology_iri(key), scheme_iri(key)}
    if key == "naf":  # with the families of trades and the certified fields
        described |= {subject for subject, _, _ in vocabulary.relations if not official_code(subject)}
    written = [
        statement
        for statement in layers.in_effect()
        if statement in own or (statement[0] in described and not rdf.is_blank(statement[2]))
        if statement[0] not in members or not is_settled(statement)
    ]
    implied = [*_implied(members, vocabulary, written), *phrases]
    # A text that its file gives in another language, or with none, is not repeated.
    said = {(subject, predicate, value[0]) for subject, predicate, value in written if isinstance(value, rdf.Text)}
    found = written + [
        (subject, predicate, value)
        for subject, predicate, value in implied
        if not (isinstance(value, rdf.Text) and (subject, predicate, value.value) in said)
    ]
    found = declared([*found, *_header(key, found), *_core_terms(found)])
    return [statement for statement in found if statement not in layers.removed or is_settled(statement)]


def _implied(members: dict[str, None], vocabulary: Vocabulary, written: list[rdf.Statement]) -> Iterator[rdf.Statement]:
    placed = {subject for subject, predicate, _ in written if predicate == rdf.IN_SCHEME}
    schemes = set()
    for iri in members:
        concept = vocabulary.concepts[iri]
        for statement in concept.owl_statements():
            if statement[1] == rdf.NOTATION and not concept.is_official:
                continue
            if statement[1] in (rdf.IN_SCHEME, rdf.SKOS + "topConceptOf"):
                if iri in placed:
                    continue
                schemes.add(concept.scheme)
            yield statement
    for scheme in schemes:
        yield from scheme_statements(scheme)


def _header(key: str, found: list[rdf.Statement]) -> Iterator[rdf.Statement]:
    ontologies = (subject for subject, predicate, value in found if (predicate, value) == (rdf.TYPE, rdf.ONTOLOGY))
    ontology = next((name for name in ontologies if not rdf.is_blank(name)), ontology_iri(key))
    yield ontology, rdf.TYPE, rdf.ONTOLOGY
    yield ontology, EXPORTED_SCHEME, rdf.Text(key)


def _core_terms(found: list[rdf.Statement]) -> Iterator[rdf.Statement]:
    """The labelled properties that an ontologist enriches concepts and defines classes with."""
    offered = {*BASES, *rdf.TERM_PROPERTIES.values(), *(predicate for _, predicate, _ in found)}
    core = core_statements()
    offered |= {value for _, _, value in found if isinstance(value, str) and value.startswith(ENS)}  # ens:Maker
    offered |= {str(kind) for name, p, kind in core if p == rdf.TYPE and name in offered and str(kind).startswith(ENS)}
    return (each for each in core if each[0] in offered and each[1] in (rdf.TYPE, rdf.LABEL, rdf.RDFS + "comment"))
