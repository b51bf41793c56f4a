"""A snapshot's search index, open for reading."""

import json
import os
import shutil
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar
from zipfile import BadZipFile

import numpy as np
from tantivy import Document, Filter, Index, Query, SchemaBuilder, Searcher, TextAnalyzerBuilder, Tokenizer

from extractors.text.morphology import stem
from extractors.text.wordlists import word_group
from kg.graph.snapshots import DamagedSnapshotError, Snapshot
from kg.search.areas import Area
from kg.search.columns import Array, Columns
from kg.search.gazetteer import Gazetteer, Place
from kg.search.streets import Streets
from kg.search.thesaurus import Concepts, Thesaurus
from kg.vocabularies.meanings import Meaning
from ontologies.codes.schemes import concept_iri
from ontologies.errors import Message

LONGEST_WORD = 40
NOWHERE = "-"  # stands for the commune of an address that has none
COUNTED = "*"  # among the communes of every row that a search with no words finds
NAME_FIELDS = {"signs": "whole_signs", "names": "whole_names"}  # an establishment's, and its firm's
WORD_FIELDS = (*NAME_FIELDS, "stated", "text")
HOLDERS = [concept_iri("naf", code) for code in sorted(word_group("search", "holders"))]  # of walls and shares
DOCUMENTS = "establishments"
COLUMNS = "columns.npz"
THESAURUS = "thesaurus.json"
LOCKS = "*.lock"
MOST_FORMS = 4
SHORTEST_STEM = 4  # letters that a word and its inflections share
LONGEST_ENDING = 4
REMEMBERED_WORDS, REMEMBERED_RESULTS, REMEMBERED_AREAS = 20_000, 4096, 256

Card = dict[str, Any]
Result = TypeVar("Result")

# No stemmer: the French one takes "terrasse" for "terre". A query lists a word's inflections instead.
PLAIN = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(LONGEST_WORD))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .build()
)

SCHEMA = (
    SchemaBuilder()
    .add_unsigned_field("key", indexed=True, fast=True)
    .add_unsigned_field("siren", indexed=True)
    .add_text_field("identifiers", tokenizer_name="raw", index_option="basic")  # SIREN, SIRET and public contacts
    .add_text_field("signs", tokenizer_name="plain", index_option="freq")
    .add_text_field("names", tokenizer_name="plain", index_option="freq")
    .add_text_field("whole_signs", tokenizer_name="raw", index_option="basic")  # keys and spellings of `NameTerms`
    .add_text_field("whole_names", tokenizer_name="raw", index_option="basic")
    .add_text_field("heads", tokenizer_name="plain", index_option="basic")  # the starts of both: see `NameTerms`
    .add_text_field("forms", tokenizer_name="raw", index_option="basic")  # legal forms, by name and by code
    .add_text_field("communes", tokenizer_name="raw", index_option="basic")
    # Concepts with all that encloses them. `main` holds the observed ones that a site is surely about.
    .add_text_field("declared", tokenizer_name="raw", index_option="basic")
    .add_text_field("certified", tokenizer_name="raw", index_option="basic")
    .add_text_field("observed", tokenizer_name="raw", index_option="basic")
    .add_text_field("main", tokenizer_name="raw", index_option="basic")
    .add_text_field("stated", tokenizer_name="plain")  # the trade in the words of a legal notice
    .add_text_field("home", tokenizer_name="plain", index_option="basic")  # the first page, with the menus
    .add_text_field("text", tokenizer_name="plain")  # one value per page
    .add_bytes_field("pages", stored=True)  # the same, in a firm's first document only
    .add_bytes_field("card", stored=True)  # JSON: what a result shows
    .build()
)


def open_tantivy(folder: Path, create: bool = False) -> Index:
    index = Index(SCHEMA, str(folder), reuse=False) if create else Index.open(str(folder))
    index.register_tokenizer("plain", PLAIN)
    index.config_reader("manual")  # a snapshot never changes, so no thread need watch it
    return index


class SearchIndex:
    """Safe to share between threads. The parts that only some requests need are loaded on first use."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.forms = lru_cache(maxsize=REMEMBERED_WORDS)(self._forms)
        self.doc_freq = lru_cache(maxsize=REMEMBERED_WORDS)(self._doc_freq)
        self.meaning = lru_cache(maxsize=REMEMBERED_WORDS)(self._meaning)
        self.reach = lru_cache(maxsize=REMEMBERED_AREAS)(self._reach)
        self._results = lru_cache(maxsize=REMEMBERED_RESULTS)(lambda work, *arguments: work(self, *arguments))
        snapshot.check_intact()
        with _reading(snapshot):
            self.searcher = _searcher(snapshot.index_path / DOCUMENTS)
            self.columns = Columns.load(snapshot.index_path / COLUMNS)

    def load(self) -> None:
        """Loads every part now, so that a fault shows before a request meets it."""
        _ = self.thesaurus, self.concepts, self.streets

    @cached_property
    def thesaurus(self) -> Thesaurus:
        with _reading(self.snapshot):
            return Thesaurus.load(self.snapshot.index_path / THESAURUS)

    @cached_property
    def concepts(self) -> Concepts:
        with _reading(self.snapshot):
            return Concepts(self.snapshot.vocabulary())

    @cached_property
    def gazetteer(self) -> Gazetteer:
        return Gazetteer(self.columns)

    @cached_property
    def streets(self) -> Streets:
        return Streets(self.columns, self.gazetteer)

    def frequency(self, word: str) -> int:
        """How many establishments have this word in a name or on their site."""
        return sum(self.doc_freq(field, form) for field in WORD_FIELDS for form in self.forms(word))

    def is_in_a_name(self, word: str) -> bool:
        return any(self.doc_freq(field, word) for field in NAME_FIELDS)

    def remembered(self, work: Callable[..., Result], *arguments: Hashable) -> Result:
        """`work(index, *arguments)`, worked out once. It is forgotten with the index, whose files can then go."""
        result: Result = self._results(work, *arguments)
        return result

    def _reach(self, place: Place, radius: float | None) -> Query:
        """Keeps a query to the communes that an area may touch."""
        communes = self.columns.communes[Area(place, radius).reach(self.gazetteer)].tolist()
        return Query.const_score_query(Query.term_set_query(SCHEMA, "communes", communes), 0)

    def _meaning(self, words: tuple[str, ...]) -> Meaning | None:
        return self.thesaurus.meaning(words)

    def _doc_freq(self, field: str, term: str) -> int:
        return self.searcher.doc_freq(field, term)

    def _forms(self, word: str) -> tuple[str, ...]:
        """The word, then its commonest inflections in the index: "toits" for "toit", "coiffeuse" for "coiffeur"."""
        key, counts = stem(word), Counter[str]()
        start = word.rstrip("sx")[: max(SHORTEST_STEM, len(word) - LONGEST_ENDING)]
        for field in WORD_FIELDS if key and len(start) > 2 and word.isalpha() else ():
            for form, count in self.searcher.terms_with_prefix(field, start):
                if form != word and len(form) <= len(word) + LONGEST_ENDING and stem(form) == key:
                    counts[form] += count
        return word, *(form for form, _ in counts.most_common(MOST_FORMS))

    def matches(self, query: Query) -> tuple[Array, Array]:
        """The row and the score of every document that matches, in the order of rows."""
        hits = self.searcher.search(query, max(self.searcher.num_docs, 1), count=False).hits
        scores, addresses = zip(*hits, strict=True) if hits else ((), ())
        keys = np.array(self.searcher.fast_field_values("key", list(addresses)), dtype=np.int64)
        order = keys.argsort()
        return np.searchsorted(self.columns.key, keys[order]), np.array(scores, dtype=float)[order]

    def count(self, query: Query) -> int:
        """How many documents match. None of them is read."""
        found: Any = self.searcher.search(query, 1)  # tantivy's stubs leave the count out
        return int(found.count)

    def best(self, query: Query, limit: int) -> list[Card]:
        hits = self.searcher.search(query, limit, count=False).hits
        return [card_of(self.searcher.doc(address)) for _, address in hits]

    def documents(self, keys: list[int]) -> dict[int, Document]:
        hits = self.searcher.search(Query.term_set_query(SCHEMA, "key", keys), len(keys) or 1, count=False).hits
        addresses = [address for _, address in hits]
        found: list[Any] = self.searcher.fast_field_values("key", addresses)
        return dict(zip(found, map(self.searcher.doc, addresses), strict=True))


@contextmanager
def _reading(snapshot: Snapshot) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, OSError, BadZipFile) as error:
        message = Message(
            "The search index in %(path)s cannot be read (%(cause)s). Run `enseigne build` again.",
            path=snapshot.index_path,
            cause=error,
        )
        raise DamagedSnapshotError(message) from None


def _searcher(folder: Path) -> Searcher:
    """Tantivy writes a lock file even to read, so a read-only index is opened through a temporary folder."""
    if all(os.access(path, os.W_OK) for path in (folder, *folder.glob(LOCKS))):
        return open_tantivy(folder).searcher()
    # The searcher has every file open by the time that the folder goes.
    with TemporaryDirectory(ignore_cleanup_errors=True) as mirror:
        for file in folder.iterdir():
            if not file.match(LOCKS):
                try:
                    Path(mirror, file.name).symlink_to(file.resolve())
                except OSError:  # Windows keeps links for administrators
                    shutil.copyfile(file, Path(mirror, file.name))
        return open_tantivy(Path(mirror)).searcher()


def card_of(document: Document) -> Card:
    card: Card = json.loads(document["card"][0])
    return card


@lru_cache(maxsize=2)
def open_index(snapshot: Snapshot) -> SearchIndex:
    return SearchIndex(snapshot)
