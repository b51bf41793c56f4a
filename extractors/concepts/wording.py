"""How much a site's words resemble those of each NAF subclass: a TF-IDF cosine, whatever phrases they stand in."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from extractors.concepts.matcher import PhraseMatcher
from extractors.concepts.scan import Indices
from extractors.concepts.spelling import UNLISTED

Weights = NDArray[np.float64]

SATURATION = 4.0  # a site's weight for a word, past which repeating it tells no more
WIDEST = 200  # a word that more subclasses use suggests none of them
LEAST_WORDS = 3  # fewer shared words may be chance
SHORTEST = 25.0  # the least length of a profile: a poor one gains nothing from being short


@dataclass(slots=True)
class Bag:
    """A site's distinct words, by number, each with the sum of the weights of the passages that hold it."""

    words: Indices
    weights: Weights


class Resemblance:
    """Of one site with every subclass. Each cell is a word that the site shares with a subclass."""

    def __init__(
        self, places: dict[str, int], bag: Bag, forces: Weights, sizes: Indices, owners: Indices, weights: Weights
    ) -> None:
        self._places, self._words, self._sizes, self._owners = places, bag.words, sizes, owners
        self._parts = weights * forces.repeat(sizes)
        self._totals = np.bincount(owners, self._parts, len(places))
        self._largest = np.zeros(len(places))
        np.maximum.at(self._largest, owners, self._parts)
        self.length = float(np.sqrt((forces**2).sum()))  # dividing a total by it gives a cosine

    def total(self, subclass: str) -> float:
        return float(self._totals.item(self._places[subclass]))

    def lone_word(self, subclass: str) -> float:
        """The share of its total that one word gives: that word may be the firm's name."""
        return float(self._largest.item(self._places[subclass])) / (self.total(subclass) or 1.0)

    def nearest(self, count: int) -> list[int]:
        """The places of the subclasses most like the site, if they share several words with it."""
        places = np.argsort(-self._totals, kind="stable")[:count]
        return list(places[np.bincount(self._owners, minlength=len(self._places))[places] >= LEAST_WORDS].tolist())

    def telling_words(self, subclass: str) -> Bag:
        """Those that the site shares with a subclass, each with its part in the total."""
        shared = self._owners == self._places[subclass]
        return Bag(self._words.repeat(self._sizes)[shared], self._parts[shared])


class Wording:
    def __init__(self, texts: Sequence[tuple[str, str]], matcher: PhraseMatcher[Any]) -> None:
        """Takes (subclass, text) pairs. A word counts more for being in several texts than for being repeated."""
        self.subclasses = list(dict.fromkeys(subclass for subclass, _ in texts))
        self.places = {subclass: place for place, subclass in enumerate(self.subclasses)}
        scan, count = matcher.scan("\n".join(text for _, text in texts)), max(1, len(self.subclasses))
        sources = np.searchsorted(list(accumulate(len(text) + 1 for _, text in texts)), scan.offsets, "right")
        pairs, repeats = np.unique((sources * matcher.size + scan.numbers)[scan.numbers > UNLISTED], return_counts=True)
        source, word = np.divmod(pairs, matcher.size)
        owners = np.array([self.places[subclass] for subclass, _ in texts], np.intp)
        # Common trades have more texts.
        self.commonness: dict[str, float] = dict(
            zip(self.subclasses, np.log(np.bincount(owners)).tolist(), strict=True)
        )
        cells, cell_of = np.unique(word * count + owners[source], return_inverse=True)
        word, owner = np.divmod(cells, count)
        spread = np.bincount(word, minlength=matcher.size)
        self._rarity = np.log(1 + count / np.maximum(1, spread)) * ((spread > 0) & (spread <= WIDEST))
        weights = np.bincount(cell_of, np.sqrt(repeats)) ** 0.7 * self._rarity[word]
        weights /= np.maximum(SHORTEST, np.sqrt(np.bincount(owner, weights**2)))[owner]
        # A sparse matrix, with a row for each word.
        self._owners, self._weights = owner[weights > 0], weights[weights > 0]
        self._sizes = np.bincount(word[weights > 0], minlength=matcher.size)
        self._ends = self._sizes.cumsum()

    def compare(self, bag: Bag) -> Resemblance:
        forces = np.minimum(SATURATION, np.log2(1 + bag.weights)) * self._rarity[bag.words]
        sizes = self._sizes[bag.words]
        cells = np.arange(sizes.sum()) + (self._ends[bag.words] - sizes.cumsum()).repeat(sizes)
        return Resemblance(self.places, bag, forces, sizes, self._owners[cells], self._weights[cells])
