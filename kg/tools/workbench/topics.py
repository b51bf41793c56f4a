"""The method of Fotsoh et al. (2016): LDA over a weighted matrix of pages and n-grams."""

import logging
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Literal, NamedTuple

from kg.core.progress import progress
from kg.tools.workbench.bench import Bench, OpenSite
from kg.tools.workbench.mining.chunks import words_of
from kg.tools.workbench.suggestions import corpus
from ontologies.errors import InputError
from ontologies.vocabulary import Concept

Weighting = Literal["tw-idf", "tf-idf"]
Page = list[str]  # its words; "" stands where no n-gram may cross
MOST_PAGES, WORDS_PER_PAGE, MOST_NGRAMS, NGRAMS_PER_PAGE = 3_000, 1_500, 10_000, 150
LONGEST_BLOCK = 15_000  # characters
COUNTED_NGRAMS = 400_000
HEAVIEST = 10  # `lda` takes integers, and its time grows with their sum
WINDOW = 4
LENGTH_SLOPE = 0.003  # of TW-IDF's pivoted normalisation
ITERATIONS = 300


@dataclass(frozen=True)
class Options:
    n: int = 4
    nb_topics: int = 10
    nb_top_words: int = 10
    seed: int = 0
    weighting: Weighting = "tw-idf"


class TopicPhrase(NamedTuple):
    phrase: str
    score: float  # its probability in the topic, times the topic's share of the corpus
    topic: int  # from 1, the largest first
    pages: int


def topics(bench: Bench, subject: Concept, options: Options) -> list[TopicPhrase]:
    """Each topic's top phrases, best first."""
    if not find_spec("lda"):
        raise InputError(
            "--method lda needs the `lda` package, which has no wheel for this Python. "
            "Install a C compiler, then run `pip install lda`; or use the default method."
        )
    sources, stops, pages = corpus(bench, subject), set[str](), list[Page]()
    with progress("Reading sites", len(sources)) as advance:
        for site in bench.opened(sources):
            pages += _pages(site, max(1, MOST_PAGES // len(sources)), stops)
            advance(1)
            if len(pages) >= MOST_PAGES:
                break
    frequencies = _page_frequencies(pages, options.n, stops)
    with progress("Weighing pages", len(pages)) as advance:
        rows = []
        for row in weighted(pages, frequencies, options, stops):
            rows += [row] if row else []
            advance(1)
    if not rows:
        raise InputError("These pages share no phrase, so they have no topics.")
    with progress("Fitting topics"):
        return _fitted(rows, frequencies, options)


def weighted(
    pages: list[Page], frequencies: dict[str, int], options: Options, stops: set[str]
) -> Iterator[dict[str, int]]:
    """A row of the matrix for each page. In TW-IDF a phrase counts the different words that precede it."""
    mean_length = sum(map(len, pages)) / len(pages) if pages else 0
    for page in pages:
        counts, neighbours = Counter[str](), defaultdict[str, set[str]](set)
        for start, ngram in _ngrams(page, options.n, stops):
            if ngram in frequencies:
                counts[ngram] += 1
                neighbours[ngram].update(page[max(0, start - WINDOW + 1) : start])
        norm = 1 - LENGTH_SLOPE + LENGTH_SLOPE * len(page) / (mean_length or 1)
        weights = {
            ngram: (count if options.weighting == "tf-idf" else len(neighbours[ngram] - {""}) / norm)
            * math.log((len(pages) + 1) / frequencies[ngram])
            for ngram, count in counts.items()
        }
        top = Counter(weights).most_common(NGRAMS_PER_PAGE)
        yield {ngram: math.ceil(HEAVIEST * (weight / top[0][1])) for ngram, weight in top if weight}


def _pages(site: OpenSite, most: int, stops: set[str]) -> Iterator[Page]:
    for document in site.documents[:most]:
        page: Page = []
        for block in document.blocks:
            if len(page) < WORDS_PER_PAGE:
                words = words_of(site.quotable(block.text[:LONGEST_BLOCK]))
                stops.update(word.lower for word in words if word.is_stop)
                page += [sys.intern(w.lower) if w.lower.strip("'").replace("-", "").isalpha() else "" for w in words]
                page.append("")
        yield page[:WORDS_PER_PAGE]


def _ngrams(page: Page, n: int, stops: set[str]) -> Iterator[tuple[int, str]]:
    """Those that neither start nor end with a stop word."""
    for start, first in enumerate(page):
        for end in range(start, min(start + n, len(page))) if first not in stops else ():
            if not page[end]:
                break
            if page[end] not in stops:
                yield start, " ".join(page[start : end + 1]).replace("' ", "'")


def _page_frequencies(pages: list[Page], n: int, stops: set[str]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for page in pages:
        counts.update(dict.fromkeys((ngram for _, ngram in _ngrams(page, n, stops)), 1))
        if len(counts) > COUNTED_NGRAMS:
            counts = Counter(dict(counts.most_common(COUNTED_NGRAMS // 2)))
    return {ngram: count for ngram, count in counts.most_common(MOST_NGRAMS) if count > 1}


def _fitted(rows: list[dict[str, int]], frequencies: dict[str, int], options: Options) -> list[TopicPhrase]:
    import lda
    from scipy.sparse import csr_matrix

    # With no handler but its own, `lda` would configure the logging of the whole program.
    logging.getLogger("lda").handlers = [logging.NullHandler(), logging.NullHandler()]
    logging.getLogger("lda").setLevel(logging.ERROR)
    ngrams = sorted({ngram for row in rows for ngram in row})
    columns = {ngram: column for column, ngram in enumerate(ngrams)}
    cells = ((weight, number, columns[ngram]) for number, row in enumerate(rows) for ngram, weight in row.items())
    weights, *places = zip(*cells, strict=True)
    model = lda.LDA(options.nb_topics, n_iter=ITERATIONS, random_state=options.seed, refresh=ITERATIONS)
    model.fit(csr_matrix((weights, places)))
    shares = model.nz_ / model.nz_.sum()
    scores = shares[:, None] * model.topic_word_
    found = [
        TopicPhrase(ngrams[i], round(float(scores[topic, i]), 6), rank, frequencies[ngrams[i]])
        for rank, topic in enumerate((-shares).argsort(kind="stable"), 1)
        for i in (-model.topic_word_[topic]).argsort(kind="stable")[: options.nb_top_words]
        if model.nzw_[topic, i]
    ]
    return sorted(found, key=lambda each: -each.score)
