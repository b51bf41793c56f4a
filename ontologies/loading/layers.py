"""Stacks the official schemes, the lexicon and the user's files into one set of statements."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ontologies.codes.naf import MAIN_LINKS, RECODINGS, SHIPPED
from ontologies.codes.schemes import SCHEMES
from ontologies.concept import Origin
from ontologies.rdf.reading import read_statements
from ontologies.rdf.statements import ALT_LABEL, LINK_PROPERTIES, MIRRORS, PREF_LABEL, Statement, Text, line

CORE_FILE = SHIPPED.parent / "core.ttl"
LEXICON = SHIPPED.parent / "lexicon"
RELATIONS = SHIPPED / "relations"  # between trades; in force without the lexicon too
ENGLISH = SHIPPED / "english"  # our own labels, where the publishers give none
LINK_SETS = {"naf-cpf": "associatedProduct", "naf-rome": "associatedJob", "naf-naf2025": "recodedAs"}
REMOVED = ".removed.ttl"  # ends the name of a file of statements that the user took out


@dataclass(frozen=True)
class VocabularyFiles:
    """The files that a vocabulary is loaded from."""

    official: dict[str, Path]
    lexicon: list[Path]
    additions: list[Path]
    english: list[Path]

    @classmethod
    def find(cls, imported: Sequence[Path], additions: Sequence[Path], lexicon: bool) -> "VocabularyFiles":
        """`imported` are folders. The last that holds a scheme gives all of it, so a new edition withdraws codes."""
        files = [SHIPPED / f"{key}.ttl" for key in SCHEMES] + [MAIN_LINKS]
        files += [folder / f"{key}.owl" for folder in (SHIPPED, *imported) for key in (*SCHEMES, *LINK_SETS)]
        files += sorted(RELATIONS.glob("*.ttl"))
        official = {file.stem: file for file in files if file.is_file()}
        phrases = sorted(LEXICON.glob("*.ttl")) if lexicon else []
        return cls(official, phrases, list(additions), sorted(ENGLISH.glob("*.ttl")))

    @property
    def files(self) -> list[Path]:
        return [*self.official.values(), RECODINGS, *self.lexicon, *self.english, *self.additions]


@dataclass
class Stack:
    """Every statement of those files, with the layer that it comes from."""

    complete: list[str]  # the schemes whose official list of codes is there
    origins: dict[Statement, Origin] = field(default_factory=dict)
    added: dict[str, list[Statement]] = field(default_factory=dict)  # by the key of the user's file
    removed: set[Statement] = field(default_factory=set)

    def add(self, key: str, statements: list[Statement]) -> None:
        self.added.setdefault(key, []).extend(statements)
        self.origins |= dict.fromkeys(statements, "user")

    def in_effect(self) -> list[Statement]:
        """A label or parent replaced in an OWL tool replaces its SKOS twin too, and the reverse."""
        replaced = {statement[:2] for statements in self.added.values() for statement in statements}
        twins = {(s, MIRRORS[p], value) for s, p, value in self.removed if p in MIRRORS and (s, p) in replaced}
        return [statement for statement in self.origins if statement not in self.removed and statement not in twins]


def file_key(path: Path) -> str:
    """The name of the scheme that a user's file holds or edits."""
    return path.name.partition(".")[0]


def stack(sources: VocabularyFiles) -> Stack:
    layers = Stack([key for key in SCHEMES if key in sources.official])
    for file in sources.official.values():
        layers.origins |= dict.fromkeys(read_statements(file), "official")
    # An imported table speaks for the subclasses that it lists, so a cut one leaves none without a successor.
    recoded = {subject for subject, predicate, _ in layers.origins if predicate == LINK_PROPERTIES["recodedAs"]}
    layers.origins |= {link: "official" for link in read_statements(RECODINGS) if link[0] not in recoded}
    labelled = {subject for subject, predicate, _ in layers.origins if predicate == PREF_LABEL}
    for file in sources.lexicon:
        for subject, predicate, value in read_statements(file):
            stands_down = predicate == PREF_LABEL and subject in labelled
            layers.origins[subject, ALT_LABEL if stands_down else predicate, value] = "lexicon"
    layers.origins |= dict.fromkeys(_missing_english(sources.english, layers), "official")
    for file in sources.additions:
        statements = read_statements(file)
        if file.name.endswith(REMOVED):
            layers.removed.update(statements)
        else:
            layers.add(file_key(file), statements)
    return layers


def _missing_english(files: list[Path], layers: Stack) -> list[Statement]:
    """They count as official labels, of which only the French are looked for in sites."""
    labels = [(subject, value) for subject, predicate, value in layers.origins if predicate == PREF_LABEL]
    wanting = {subject for subject, _ in labels}
    wanting -= {subject for subject, value in labels if isinstance(value, Text) and value.lang == "en"}
    return [statement for file in files for statement in read_statements(file) if statement[0] in wanting]


def core_statements() -> list[Statement]:
    """The core ontology: the `ens:` terms."""
    return read_statements(CORE_FILE)


def core_ntriples() -> Iterator[str]:
    return map(line, core_statements())
