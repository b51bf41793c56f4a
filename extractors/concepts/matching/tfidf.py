"""The TF-IDF similarity of a site's words with those of each NAF subclass, whatever phrases they stand in."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from extractors.text.phrase_matcher import PhraseMatcher, matching_key
from extractors.text.tokeniser import Indices
from extractors.text.wordlists import data_table

_WORDS = data_table("concepts/words")
# The samples leave most of these out, which would make them look telling.
EVERYDAY = {key for name in ("grammar", "time_and_place", "site_furniture") for key in matching_key(_WORDS[name])}

Weights = NDArray[np.float64]

SATURATION = 4.0  # a site's weight for a word, past which repeating it tells no more
WIDEST = 150  # a word that more subclasses use suggests none of them
DAMPING = 0.7  # the power of a word's count in a subclass
SHORTEST = 25.0  # the least length of a profile: a poor one gains nothing from being short
LEAST_WORDS = 3  # fewer shared words may be a coincidence
SHARPNESS = 4.0  # the power of a sample's similarity in its vote


class TradeText(NamedTuple):
    """A document of the index: all the phrases of a subclass, or what one sample firm of it says."""

    subclass: str
    text: str
    offers: tuple[str, ...] = ()  # the products and jobs of a sample firm


@dataclass(slots=True)
class BagOfWords:
    """A site's distinct words, by number, each with the sum of the weights of the passages that hold it."""

    words: Indices
    weights: Weights


class TfidfIndex:
    """The texts of every subclass, as two sparse matrices: the subclasses of each word, and the words of each text."""

    def __init__(self, texts: Sequence[TradeText], matcher: PhraseMatcher[Any]) -> None:
        self.texts = texts
        self.texts_of: dict[str, list[int]] = defaultdict(list)
        for index, text in enumerate(texts):
            self.texts_of[text.subclass].append(index)
        self.places = {subclass: place for place, subclass in enumerate(self.texts_of)}
        scan = matcher.scan("\n".join(text.text for text in texts))
        sources = np.searchsorted(list(accumulate(len(text.text) + 1 for text in texts)), scan.offsets, "right")
        telling = matcher.among([key for key in matcher.numbering if key.strip(" 0123456789") and key not in EVERYDAY])
        pairs, repeats = np.unique((sources * matcher.size + scan.numbers)[telling[scan.numbers]], return_counts=True)
        source, self.text_words = np.divmod(pairs, matcher.size)
        counts = np.sqrt(repeats)  # a word counts more for being in several texts than for being repeated
        self._profile(np.array([self.places[text.subclass] for text in texts], np.intp)[source], counts, matcher.size)
        weights = counts * self.idf[self.text_words]
        self.text_weights = weights / np.maximum(1.0, np.sqrt(np.bincount(source, weights**2)))[source]
        self.text_starts: list[int] = source.searchsorted(np.arange(len(texts) + 1)).tolist()

    def _profile(self, subclasses: Indices, counts: Weights, size: int) -> None:
        count = max(1, len(self.places))
        cells, cell_of = np.unique(self.text_words * count + subclasses, return_inverse=True)
        word, owner = np.divmod(cells, count)
        spread = np.bincount(word, minlength=size)
        self.idf = np.log(1 + count / np.maximum(1, spread)) * ((spread > 0) & (spread <= WIDEST))
        weights = np.bincount(cell_of, counts) ** DAMPING * self.idf[word]
        weights /= np.maximum(SHORTEST, np.sqrt(np.bincount(owner, weights**2)))[owner]
        self.owners, self.weights = owner[weights > 0], weights[weights > 0]
        self.sizes = np.bincount(word[weights > 0], minlength=size)
        self.ends = self.sizes.cumsum()

    def commonness(self, subclass: str) -> float:
        """The log of the subclass's number of texts: common trades have more samples."""
        return math.log(len(self.texts_of[subclass]))


class SiteSimilarity:
    """The similarity of one site with every subclass: a sum of parts, one for each word that they share."""

    def __init__(self, tfidf: TfidfIndex, bag: BagOfWords) -> None:
        forces = np.minimum(SATURATION, np.log2(1 + bag.weights)) * tfidf.idf[bag.words]
        sizes, count = tfidf.sizes[bag.words], len(tfidf.places)
        cells = np.arange(sizes.sum()) + (tfidf.ends[bag.words] - sizes.cumsum()).repeat(sizes)
        self._tfidf, self._words, self._sizes = tfidf, bag.words, sizes
        self._owners, self._parts = tfidf.owners[cells], tfidf.weights[cells] * forces.repeat(sizes)
        self._totals, self._largest = np.bincount(self._owners, self._parts, count), np.zeros(count)
        np.maximum.at(self._largest, self._owners, self._parts)
        self._converge = np.bincount(self._owners, minlength=count) >= LEAST_WORDS
        self._forces = np.zeros(len(tfidf.idf))
        self._forces[bag.words] = forces
        self.length = math.sqrt((forces * forces).sum())  # dividing a total by it gives a cosine

    def total(self, subclass: str) -> float:
        """The dot product of the site's vector and the subclass's unit vector."""
        return float(self._totals.item(self._tfidf.places[subclass]))

    def lone_word(self, subclass: str) -> float:
        """The share of its total that one word gives: that word may be the firm's name."""
        return float(self._largest.item(self._tfidf.places[subclass])) / (self.total(subclass) or 1.0)

    def nearest(self, count: int) -> list[int]:
        """The places of the subclasses most like the site, if they share several words with it."""
        places = (self._totals >= np.sort(self._totals)[-count:][0]).nonzero()[0][:count]
        return list(places[self._converge[places]].tolist())

    def shares_several_words(self, subclass: str) -> bool:
        return bool(self._converge[self._tfidf.places[subclass]])

    def telling_words(self, subclass: str) -> BagOfWords:
        """The words that the site shares with a subclass, each with its part in the total."""
        shared = self._owners == self._tfidf.places[subclass]
        return BagOfWords(self._words.repeat(self._sizes)[shared], self._parts[shared])

    def votes(self, subclass: str) -> dict[str, float]:
        """The share of a subclass's samples that have each product and job, those most like the site counting most."""
        tfidf, ballots = self._tfidf, []
        for index in tfidf.texts_of[subclass]:
            if offers := tfidf.texts[index].offers:
                words = slice(*tfidf.text_starts[index : index + 2])
                similarity = float(self._forces[tfidf.text_words[words]].dot(tfidf.text_weights[words]))
                ballots.append(((1 + similarity) ** SHARPNESS, offers))
        total, votes = sum(weight for weight, _ in ballots), defaultdict[str, float](float)
        for weight, offers in ballots:
            for offer in offers:
                votes[offer] += weight / total
        return votes
