"""All that one import has read: editions of the schemes, and the links between them."""

from collections import Counter
from collections.abc import Iterator

from ontologies.codes.schemes import SCHEMES, concept_iri
from ontologies.converters.edition import SchemeEdition, header
from ontologies.loading.layers import LINK_SETS
from ontologies.rdf.statements import LINK_PROPERTIES, NOTE_PROPERTIES, Statement, Text
from ontologies.text import tidy, words

PARTS = [*SCHEMES, *LINK_SETS]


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

    def link_statements(self, key: str) -> Iterator[Statement]:
        other = SCHEMES[key.partition("-")[2]]
        yield from header(key, part_title(key), other.publisher)
        pairs = self.links[key]
        yield from ((source, LINK_PROPERTIES[LINK_SETS[key]], target) for source, target in pairs)
        if other.key == "naf2025":
            uses = Counter(concept for pair in pairs for concept in pair)
            for old, new in pairs:
                yield old, LINK_PROPERTIES[_MATCHES[uses[old] > 1, uses[new] > 1]], new
            for old, new, text in self._common_content:
                if uses[concept_iri("naf", old)] > 1:  # elsewhere it only says that everything moves
                    yield concept_iri("naf2025", new), NOTE_PROPERTIES["common_content"], Text(f"{old} : {text}", "fr")


# By whether the old code splits, and whether the new one merges.
_MATCHES = {
    (False, False): "closeMatch",
    (True, False): "narrowMatch",
    (False, True): "broadMatch",
    (True, True): "relatedMatch",
}
