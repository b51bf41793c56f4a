"""How much a site's words resemble all the words that the vocabulary uses of a subclass, in whatever phrases."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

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
SATURATION = 4.0


class Topics:
    def __init__(self, phrases: Iterable[tuple[str, Iterable[str]]]) -> None:
        """Takes the words of each phrase, with the subclass that it belongs to."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for concept, words in phrases:
            counts[concept].update(words)
        spread = Counter(word for words in counts.values() for word in words)
        self._profiles: dict[str, dict[str, float]] = {}
        for concept, words in counts.items():
            profile = {
                word: math.sqrt(count) * math.log(1 + len(counts) / spread[word]) ** 2
                for word, count in words.items()
                if word not in _EVERYWHERE and len(word) > 2
            }
            length = math.hypot(*profile.values()) ** 0.7  # a rich entry is only partly penalised for its size
            self._profiles[concept] = {word: weight / length for word, weight in profile.items()}

    def resemblance(self, concept: str, word_weights: Mapping[str, float]) -> float:
        profile = self._profiles.get(concept, {})
        shared = profile.keys() & word_weights.keys()
        return math.fsum([profile[word] * min(SATURATION, math.log2(1 + word_weights[word])) for word in shared])
