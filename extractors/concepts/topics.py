"""How much a site's words resemble all the words that the vocabulary uses of a subclass, in whatever phrases."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from heapq import nlargest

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
WIDEST = 25  # a word that more subclasses use suggests none of them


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
        self._suggested: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for concept, words in counts.items():
            profile = {w: math.sqrt(n) * rarity[w] for w, n in words.items() if w in rarity and w not in _EVERYWHERE}
            # A rich entry is only partly penalised for its size, and a poor one gains nothing from being short.
            length = max(SHORTEST, math.hypot(*profile.values())) ** 0.7
            self._profiles[concept] = {word: weight / length for word, weight in profile.items()}
            for word, weight in self._profiles[concept].items():
                if spread[word] <= WIDEST:
                    self._suggested[word].append((concept, weight))

    def resemblance(self, concept: str, word_weights: Mapping[str, float]) -> float:
        profile = self._profiles.get(concept, {})
        shared = profile.keys() & word_weights.keys()
        total = math.fsum([profile[word] * _force(word_weights[word]) for word in shared])
        return total * min(1.0, len(shared) / CONVERGING)

    def nearest(self, word_weights: Mapping[str, float], count: int) -> list[tuple[float, str]]:
        """The subclasses and specialities most like a site, the nearest first, each after its resemblance."""
        totals: dict[str, float] = defaultdict(float)
        for word in sorted(self._suggested.keys() & word_weights.keys()):
            force = _force(word_weights[word])
            for concept, weight in self._suggested[word]:
                totals[concept] += weight * force
        shortlist = nlargest(3 * count, totals, key=totals.__getitem__)
        return nlargest(count, ((self.resemblance(concept, word_weights), concept) for concept in shortlist))

    def telling_words(self, concept: str, word_weights: Mapping[str, float]) -> list[str]:
        """Those that the site shares with a concept, the most telling first."""
        profile = self._profiles[concept]
        shared = profile.keys() & word_weights.keys()
        return sorted(shared, key=lambda word: (-profile[word] * _force(word_weights[word]), word))


def _force(weight: float) -> float:
    return min(SATURATION, math.log2(1 + weight))
