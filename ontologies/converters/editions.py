"""Gathers what publishers' files say of the schemes and their links, and gives it as OWL with SKOS labels."""

from collections import Counter
from collections.abc import Iterable, Iterator

from ontologies.codes.schemes import SCHEMES, Scheme, concept_iri
from ontologies.concept import Concept, lineage, scheme_statements
from ontologies.loading.layers import LINK_SETS
from ontologies.namespaces import W3ID
from ontologies.rdf import statements as rdf
from ontologies.text import fold, tidy, words
from ontologies.vocabulary import Vocabulary

LICENCE = "https://www.etalab.gouv.fr/licence-ouverte-open-licence"
_LONGEST_ACRONYM = 5
_SHORTEST_START, _LONGEST_ENDING = 3, 4  # letters that the two genders of a title share, and that they differ by
PARTS = [*SCHEMES, *LINK_SETS]
# By whether the old code splits, and whether the new one merges.
_MATCHES = {
    (False, False): "closeMatch",
    (True, False): "narrowMatch",
    (False, True): "broadMatch",
    (True, True): "relatedMatch",
}


class SchemeEdition:
    def __init__(self, scheme: Scheme) -> None:
        self.scheme = scheme
        self.concepts: dict[str, Concept] = {}
        self.titles: dict[str, dict[str, None]] = {}  # these and notes count only for codes that get a label
        self.version = ""
        self.published_titles = 0  # before each is split by gender
        self._notes: dict[str, dict[str, dict[str, None]]] = {}

    def concept(self, code: str) -> Concept:
        if code not in self.concepts:
            for concept in lineage(self.scheme, code):
                self.concepts.setdefault(concept.code, concept)
        return self.concepts[code]

    def label(self, code: str, text: str, lang: str = "fr") -> None:
        """The first label given stands."""
        if text := tidy(text):
            is_shouted = text.isupper() and len(text) > _LONGEST_ACRONYM
            self.concept(code).labels.setdefault(lang, text.capitalize() if is_shouted else text)

    def note(self, code: str, kind: str, notes: Iterable[str]) -> None:
        for note in filter(None, map(tidy, notes)):
            self._notes.setdefault(code, {}).setdefault(kind, {})[note] = None

    def title(self, code: str, text: str) -> None:
        if text := tidy(text):
            self.titles.setdefault(code, {})[text] = None

    @property
    def leaves(self) -> set[str]:
        return {code for code, concept in self.concepts.items() if concept.is_leaf and "fr" in concept.labels}

    @property
    def counts(self) -> dict[str, int]:
        return {"titles": self.published_titles, "codes with notes": len(self._notes.keys() & self.concepts.keys())}

    def complete_from(self, previous: Vocabulary) -> None:
        """A bare list of codes does not erase the notes, translations and titles that an earlier import gave."""
        has_notes = bool(self._notes)
        has_titles = bool(self.titles)
        for code, concept in self.concepts.items():
            if earlier := previous.concept(concept.iri):
                concept.labels.update(earlier.labels | concept.labels)
                for kind, notes in () if has_notes else earlier.notes.items():
                    self.note(code, kind, notes)
                for term in () if has_titles else previous.terms_of(concept.iri):
                    if term.text not in earlier.labels.values():
                        self.title(code, term.text)
        self._label_undivided()

    def _label_undivided(self) -> None:
        """INSEE gives an undivided class or group its one child's label, and some files list subclasses alone."""
        for code, concept in sorted(self.concepts.items(), reverse=True):
            undivided = (concept.level, code[-1]) in (("subclass", "Y"), ("subclass", "Z"), ("class", "0"))
            if undivided and "fr" in concept.labels:
                self.label(code[:-1], concept.labels["fr"])

    def statements(self) -> Iterator[rdf.Statement]:
        scheme = self.scheme
        yield from header(scheme.key, scheme.title, scheme.publisher, self.version)
        yield from scheme_statements(scheme.key)
        for code, concept in self.concepts.items():
            notes = {kind: list(texts) for kind, texts in self._notes.get(code, {}).items()}
            if "definition" in notes:  # its sentences have an order, which RDF would lose
                notes["definition"] = [" ".join(notes["definition"])]
            yield from concept._replace(notes=notes).owl_statements()
            genders = whole_titles(concept.labels.get("fr", "")) if concept.level == "job" else []
            for title in {*self.titles.get(code, ()), *genders} - {"", *concept.labels.values()}:
                yield concept.iri, rdf.ALT_LABEL, rdf.Text(title, "fr")


def ontology_iri(key: str) -> str:
    return f"{W3ID}ontology/{key}"


def header(key: str, title: str, publisher: str, version: str = "") -> Iterator[rdf.Statement]:
    """The statements that describe an imported file as an ontology."""
    ontology = ontology_iri(key)
    yield ontology, rdf.TYPE, rdf.ONTOLOGY
    yield ontology, rdf.LABEL, rdf.Text(title, "fr")
    yield ontology, rdf.DCT + "publisher", rdf.Text(publisher)
    yield ontology, rdf.DCT + "license", LICENCE
    if version:
        yield ontology, rdf.OWL + "versionInfo", rdf.Text(version)


def whole_titles(title: str) -> list[str]:
    """The masculine and the feminine, each complete, of ROME's "Abatteur / Abatteuse de carrière"."""
    first, separator, second = title.partition(" / ")
    masculine, feminine = first.split(), second.split()
    if not separator or not masculine or not feminine:
        return [title]
    # The second half repeats all of the first, or only its end: "Médecin Réanimateur / Réanimatrice".
    matches = (place for place, word in enumerate(masculine) if _same_word(word, feminine[0]))
    start = next(matches, max(0, len(masculine) - len(feminine)))
    if start and fold(masculine[start]) == fold(feminine[0]):  # two titles: "Sound designer / Designer sonore"
        return [first, second]
    ends = [place for place, word in enumerate(feminine[: len(masculine) - start]) if _same_word(word, masculine[-1])]
    last = ends[-1] if ends else len(masculine) - start - 1
    whole = (" ".join(masculine + feminine[last + 1 :]), " ".join(masculine[:start] + feminine))
    return list(dict.fromkeys((whole[0].replace("(e)", ""), whole[1].replace("(e)", "e"))))


def _same_word(one: str, other: str) -> bool:
    one, other = fold(one).partition("-")[0], fold(other).partition("-")[0]
    start = max(_SHORTEST_START, min(len(one), len(other)) - _LONGEST_ENDING)
    return one[:start] == other[:start]


def part_title(part: str) -> str:
    return " – ".join(SCHEMES[key].title for key in part.split("-"))


class ImportedSchemes:
    def __init__(self) -> None:
        self.editions = {key: SchemeEdition(scheme) for key, scheme in SCHEMES.items()}
        self.links: dict[str, set[tuple[str, str]]] = {key: set() for key in LINK_SETS}
        self._common_content: set[tuple[str, str, str]] = set()  # old code, new code, what passes between them

    @property
    def parts(self) -> list[str]:
        """Those that were found: a scheme counts once its finest codes have labels."""
        schemes = [key for key, edition in self.editions.items() if edition.leaves]
        return schemes + [key for key, pairs in self.links.items() if pairs]

    def adopt(self, other: "ImportedSchemes") -> None:
        self.editions |= {key: edition for key, edition in other.editions.items() if edition.leaves}
        self.links |= {key: pairs for key, pairs in other.links.items() if pairs}
        self._common_content = other._common_content or self._common_content

    def link(self, source: str, scheme: str, target: str) -> None:
        """From a NAF rev. 2 code to a code of another scheme."""
        self.links[f"naf-{scheme}"].add((concept_iri("naf", source), concept_iri(scheme, target)))

    def recode(self, old: str, new: str, common_content: str) -> None:
        """From a NAF rev. 2 subclass to a NAF 2025 one, with INSEE's words on the part that moves."""
        self.link(old, "naf2025", new)
        if words(common_content):  # a dash stands for none
            self._common_content.add((old, new, tidy(common_content)))

    def link_statements(self, key: str) -> Iterator[rdf.Statement]:
        other = SCHEMES[key.partition("-")[2]]
        yield from header(key, part_title(key), other.publisher)
        pairs = self.links[key]
        yield from ((source, rdf.LINK_PROPERTIES[LINK_SETS[key]], target) for source, target in pairs)
        if other.key == "naf2025":
            uses = Counter(concept for pair in pairs for concept in pair)
            for old, new in pairs:
                yield old, rdf.LINK_PROPERTIES[_MATCHES[uses[old] > 1, uses[new] > 1]], new
            for old, new, text in self._common_content:
                if uses[concept_iri("naf", old)] > 1:  # elsewhere it only says that everything moves
                    yield (
                        concept_iri("naf2025", new),
                        rdf.NOTE_PROPERTIES["common_content"],
                        rdf.Text(f"{old} : {text}", "fr"),
                    )
