"""One scheme's statements for export, completed for both OWL and SKOS tools; and what an edited export changes."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ontologies.codes.schemes import SCHEMES, official_code
from ontologies.concept import scheme_iri, scheme_statements
from ontologies.converters.editions import ontology_iri
from ontologies.editing.decisions import Decision
from ontologies.loading.definitions import BASES
from ontologies.loading.layers import Stack, core_statements
from ontologies.namespaces import ENS, shorten
from ontologies.rdf import statements as rdf
from ontologies.rdf.statements import CLASS, OWL, RDF, RDFS, TYPE, Node, Statement, Text, index, is_blank, spell
from ontologies.rdf.writing import DECLARATIONS, declared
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


_DEEPEST = 40
_SETS = {OWL + name for name in "intersectionOf unionOf oneOf members distinctMembers disjointUnionOf".split()}
_BOTH_WAYS = "disjointWith equivalentClass equivalentProperty propertyDisjointWith inverseOf sameAs differentFrom"
_SYMMETRIC = {OWL + name for name in _BOTH_WAYS.split()}
_ROUTINE = (DECLARATIONS - {CLASS}) | {RDFS + "Datatype"}


def readable_changes(added: set[Statement], removed: set[Statement]) -> list[str]:
    """Leaves out what a tool does by itself on saving: declaring what is used, and reordering what has no order."""
    plus, minus = Counter(_sentences(added)), Counter(_sentences(removed))
    signed = [(text, "+") for text in plus - minus] + [(text, "-") for text in minus - plus]
    return [f"{sign} {text}" for text, sign in sorted(signed)]


def _sentences(statements: set[Statement]) -> Iterator[str]:
    about = index(statements)
    values = {value for _, _, value in statements}
    shown: set[Node] = set()

    def show(node: Node, depth: int = 0, unordered: bool = False) -> str:
        if isinstance(node, Text):
            return f"{spell(Text(node.value))}^^{show(node.datatype)}" if node.datatype else spell(node)
        if not is_blank(node):
            return shorten(node) if shorten(node) != node else spell(node)
        if node in shown or depth > _DEEPEST:
            return node
        items = []
        while RDF + "first" in about.get(str(node), {}) and node not in shown:
            shown.add(node)
            cell = about[str(node)]
            items.append(show(cell[RDF + "first"][0], depth + 1))
            node = cell.get(RDF + "rest", [RDF + "nil"])[0]
        if items:
            return f"( {' '.join(sorted(items) if unordered else items)} )"
        shown.add(node)
        parts = (
            f"{show(predicate)} {show(value, depth + 1, predicate in _SETS)}"
            for predicate, found in about.get(str(node), {}).items()
            for value in found
            if (predicate, value) not in ((TYPE, CLASS), (TYPE, OWL + "Restriction"))
        )
        return f"[ {' ; '.join(sorted(parts))} ]"

    for subject, predicate, value in statements:
        if not is_blank(subject) and not (predicate == TYPE and value in _ROUTINE):
            sides = [show(subject), show(value, 0, predicate in _SETS)]
            if predicate in _SYMMETRIC and not is_blank(value):
                sides.sort()
            yield f" {show(predicate)} ".join(sides)
    for subject in sorted(filter(is_blank, about), key=values.__contains__):
        if subject not in shown:
            yield show(subject)
