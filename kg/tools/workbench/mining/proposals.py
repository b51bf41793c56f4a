"""What the vocabulary already says of a phrase, and the concept that it most likely names."""

from collections import defaultdict
from collections.abc import Iterator

from extractors.concepts.matching.candidates import label_phrases
from extractors.text.morphology import ACTIONS
from extractors.text.phrase_matcher import matching_key
from kg.tools.workbench.bench import LINKS
from kg.tools.workbench.mining.counting import Key
from ontologies.codes.schemes import EDITIONS
from ontologies.vocabulary import Concept, Vocabulary

STEM = 4  # letters that a job shares with its trade: "couvreur", "couverture"
CLASS_CODE = len("43.91")


class Proposer:
    """Proposes a concept of `scheme` for each phrase mined for `subject`."""

    def __init__(self, vocabulary: Vocabulary, subject: Concept, scheme: str) -> None:
        self._vocabulary, self._subject = vocabulary, subject
        self._near = [subject.iri] if subject.scheme == scheme else list(dict.fromkeys(self._linked(scheme)))
        self._family = {subject.iri, *(i for near in self._near for i in (near, *vocabulary.descendants(near)))}
        self._known: set[Key] = set()
        self._named: dict[Key, list[str]] = defaultdict(list)
        self._rejected = {iri: set(map(matching_key, phrases)) for iri, phrases in vocabulary.rejected.items()}
        curated = any(term.origin == "lexicon" for term in vocabulary.own_terms)
        for term in (*vocabulary.own_terms, *vocabulary.carried_terms):
            concept, names = vocabulary.concepts[term.concept], term.kind in ("name", "ambiguous")
            ours = concept.scheme == scheme
            read_for_it = (concept.scheme, scheme) == EDITIONS  # sites are read in rev. 2, for either edition
            if term.concept in self._family or (names and (ours or read_for_it or term.origin == "user")):
                self._known.add(matching_key(term.text))
            if ours and names and (concept.is_leaf or not concept.is_official):
                cut = term.origin == "official" and not curated and scheme != "rome"
                for key in map(matching_key, label_phrases(term.text) if cut else [term.text]):
                    self._named[key].append(term.concept)
                    if len(key) > 1:  # a label's single word is only a hint, until someone accepts it
                        self._known.add(key)

    def is_settled(self, key: Key, concept: Concept | None) -> bool:
        """Known already, or turned down."""
        judges = {*self._family, concept.iri} if concept else self._family
        return key in self._known or any(key in self._rejected[iri] for iri in judges & self._rejected.keys())

    def extends_known(self, key: Key) -> bool:
        """Whether it only qualifies a phrase that is recognised anyway."""
        return any(key[:size] in self._known for size in range(2, len(key)))

    def concept(self, key: Key) -> Concept | None:
        """That of the longest known phrase inside it, if near the trade; else the trade's own."""
        for size in range(len(key), 0, -1):
            for part in (key[start : start + size] for start in range(len(key) - size + 1)):
                named = [] if ACTIONS.issuperset(part) else self._named.get(part, [])
                near = [iri for iri in named if iri in self._family] or list(filter(self._is_neighbour, named))
                if near:
                    return self._vocabulary.concepts[self._subject.iri if self._subject.iri in near else near[0]]
        return self._vocabulary.concepts[self._near[0]] if self._near else None

    def _is_neighbour(self, iri: str) -> bool:
        official, subject = self._vocabulary.official(iri), self._vocabulary.official(self._subject.iri)
        return official.scheme == subject.scheme and official.code[:2] == subject.code[:2]

    def _linked(self, scheme: str) -> Iterator[str]:
        """The trade's products or jobs, the main one first."""
        vocabulary, trade = self._vocabulary, self._vocabulary.official(self._subject.iri)
        related = [*vocabulary.counterparts(trade.iri), *vocabulary.children(trade.iri)]
        activities = [self._subject.iri, trade.iri, *related]
        linked = (iri for name in LINKS[scheme] for each in activities for iri in vocabulary.links(each, name))
        yield from (iri for iri in linked if iri in vocabulary.concepts)
        stems = {word[:STEM] for word in matching_key(trade.label) if word not in ACTIONS and len(word) > STEM}
        jobs = {iri for above in vocabulary.ancestors(trade.iri) for iri in vocabulary.links(above, "associatedJob")}
        for concept in vocabulary.concepts.values():
            if concept.scheme == scheme and concept.is_leaf:
                is_job = scheme == "rome" and concept.iri in jobs
                named_alike = is_job and any(word[:STEM] in stems for word in matching_key(concept.label))
                if named_alike or concept.code[:CLASS_CODE] == trade.code[:CLASS_CODE]:
                    yield concept.iri
