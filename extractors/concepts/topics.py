"""How much a site's words resemble all the words that the vocabulary uses of a subclass, in whatever phrases."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from extractors.concepts.matcher import matching_key

# Words that every site uses, whatever its trade.
_EVERYWHERE = frozenset(
    matching_key(
        """accueil contact service entreprise société professionnel particulier qualité équipe projet devis
        gratuit client produit site page ligne france région local an jour heure temps grand petit nouveau bon bien
        plus sans non nous
        vous savoir faire expert spécialiste conseil solution mesure prix tarif offre demande rendez adresse téléphone
        mail information activité réalisation prestation domaine place mise point partie type général complet premier
        maison centre zone secteur intervention expérience besoin personnalisé légal mention droit politique menu avis
        photo histoire actualité message haut long vie travail"""
    )
)
SATURATION, SHORTEST = 4.0, 150.0
CONVERGING = 5  # fewer shared words may be chance


@dataclass(slots=True)
class Resemblances:
    """Of one site with each subclass and speciality."""

    concepts: list[str]
    places: dict[str, int]
    values: NDArray[np.float64]

    def to(self, concept: str) -> float:
        return self.values.item(self.places[concept]) if concept in self.places else 0.0

    def nearest(self, count: int) -> list[tuple[float, str]]:
        places = np.argsort(-self.values, kind="stable")[:count].tolist()
        return [(self.values.item(place), self.concepts[place]) for place in places]


class Topics:
    def __init__(self, phrases: Iterable[tuple[str, str, Iterable[str]]]) -> None:
        """Takes the words of each phrase, with the subclass that it belongs to, and its speciality or that subclass."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        subclasses = set()
        for subclass, concept, words in phrases:
            counts[subclass].update(words)
            subclasses.add(subclass)
            if concept != subclass:
                counts[concept].update(words)
        spread = Counter(word for subclass in subclasses for word in counts[subclass])
        rarity = {word: math.log(1 + len(subclasses) / n) ** 2 for word, n in spread.items() if len(word) > 2}
        self._profiles: dict[str, dict[str, float]] = {}
        for concept, words in counts.items():
            profile = {w: math.sqrt(n) * rarity[w] for w, n in words.items() if w in rarity and w not in _EVERYWHERE}
            # A rich entry is only partly penalised for its size, and a poor one gains nothing from being short.
            length = max(SHORTEST, math.hypot(*profile.values())) ** 0.7
            self._profiles[concept] = {word: weight / length for word, weight in profile.items()}
        self._concepts = list(self._profiles)
        self._places = {concept: place for place, concept in enumerate(self._concepts)}
        postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for place, profile in enumerate(self._profiles.values()):
            for word, weight in profile.items():
                postings[word].append((place, weight))
        self._rows = {word: row for row, word in enumerate(postings, 1)}  # row 0 is empty, for any other word
        self._sizes = np.array([0, *map(len, postings.values())])
        self._ends = self._sizes.cumsum()
        self._owners = np.array([place for row in postings.values() for place, _ in row], np.intp)
        self._weights = np.array([weight for row in postings.values() for _, weight in row])

    def compare(self, word_weights: Mapping[str, float]) -> Resemblances:
        """A site with every concept at once: the product of a sparse matrix and a vector."""
        rows = np.fromiter(map(self._rows.get, word_weights, repeat(0)), np.intp, len(word_weights))
        forces = np.minimum(SATURATION, np.log2(1 + np.fromiter(word_weights.values(), np.float64, len(rows))))
        sizes = self._sizes[rows]
        cells = np.arange(sizes.sum()) + (self._ends[rows] - sizes.cumsum()).repeat(sizes)
        owners, count = self._owners[cells], len(self._concepts)
        totals = np.bincount(owners, self._weights[cells] * forces.repeat(sizes), count)
        shared = np.bincount(owners, minlength=count)
        return Resemblances(self._concepts, self._places, np.minimum(1.0, shared / CONVERGING) * totals)

    def telling_words(self, concept: str, word_weights: Mapping[str, float]) -> list[str]:
        """Those that the site shares with a concept, the most telling first."""
        profile = self._profiles[concept]
        shared = profile.keys() & word_weights.keys()
        force = {word: min(SATURATION, math.log2(1 + word_weights[word])) for word in shared}
        return sorted(shared, key=lambda word: (-profile[word] * force[word], word))
