"""How much a site's words resemble those of each NAF subclass: a TF-IDF cosine, whatever phrases they stand in."""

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

_GRAMMAR = """ne pas plus ni non sans qui que qu quoi dont quel quelle quand comment pourquoi combien comme mais donc si
    je j me m moi il ils elle elles on nous vous se s y lui eux c ça cela ceux celle chacun chaque autre même quelques
    aucun rien peu beaucoup très trop moins bien mieux aussi encore déjà toujours jamais souvent enfin ici juste seul
    uniquement directement depuis jusqu avant après pendant entre vers sous autour derrière selon aujourd hui n t
    est sont suis sommes êtes était être sera ai as avons avez ont avoir fait fais faisons font faire faut peut pouvez
    peuvent vient viennent viens venez venir dit passe passer prend prendre reste restent voir savoir trouve trouvez
    arrive commence choisir pensez répond souhaitez"""
_TIME_AND_PLACE = """deux trois quatre cinq six sept huit dix onze douze quinze vingt trente cent an année mois semaine
    jour heure h minutes fois matin lundi mardi mercredi jeudi vendredi samedi dimanche janvier février mars avril mai
    juin juillet août septembre octobre novembre décembre rue avenue boulevard bis cedex saint km nord sud ouest paris
    france région alentours environs"""
_FURNITURE = """accueil bienvenue contact contactez appelez écrire envoyer téléphone tél fax mail email adresse horaires
    accès parking mentions légales politique confidentialité cookies droits réservés page faq questions fréquentes infos
    informations propos actualités découvrez nom prénom message formulaire merci suivez facebook instagram whatsapp www
    com fr sarl sas siret siren rcs euro ht ttc partir gratuit gratuitement offert possible
    équipe écoute qualité sérieux réactivité dynamique confiance expérience passion valeurs satisfaction engagement
    meilleur bon vrai nouveau dernier client avis société histoire"""

EVERYDAY = frozenset(matching_key(f"{_GRAMMAR} {_TIME_AND_PLACE} {_FURNITURE}"))


Weights = NDArray[np.float64]

SATURATION = 4.0  # a site's weight for a word, past which repeating it tells no more
WIDEST = 150  # a word that more subclasses use suggests none of them
DAMPING = 0.7  # the power of a word's count in a subclass
SHORTEST = 25.0  # the least length of a profile: a poor one gains nothing from being short
LEAST_WORDS = 3  # fewer shared words may be chance
SHARPNESS = 4.0  # the power of a sample's resemblance in its vote


class TradeText(NamedTuple):
    subclass: str
    text: str
    offers: tuple[str, ...] = ()  # the products and jobs of a sample firm


@dataclass(slots=True)
class Bag:
    """A site's distinct words, by number, each with the sum of the weights of the passages that hold it."""

    words: Indices
    weights: Weights


class Wording:
    """Two sparse matrices: the subclasses of each word, and the words of each text."""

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
        weights = counts * self.rarity[self.text_words]
        self.text_weights = weights / np.maximum(1.0, np.sqrt(np.bincount(source, weights**2)))[source]
        self.text_starts: list[int] = source.searchsorted(np.arange(len(texts) + 1)).tolist()

    def _profile(self, subclasses: Indices, counts: Weights, size: int) -> None:
        count = max(1, len(self.places))
        cells, cell_of = np.unique(self.text_words * count + subclasses, return_inverse=True)
        word, owner = np.divmod(cells, count)
        spread = np.bincount(word, minlength=size)
        self.rarity = np.log(1 + count / np.maximum(1, spread)) * ((spread > 0) & (spread <= WIDEST))
        weights = np.bincount(cell_of, counts) ** DAMPING * self.rarity[word]
        weights /= np.maximum(SHORTEST, np.sqrt(np.bincount(owner, weights**2)))[owner]
        self.owners, self.weights = owner[weights > 0], weights[weights > 0]
        self.sizes = np.bincount(word[weights > 0], minlength=size)
        self.ends = self.sizes.cumsum()

    def commonness(self, subclass: str) -> float:
        """Common trades have more samples."""
        return math.log(len(self.texts_of[subclass]))


class Resemblance:
    """Of one site with every subclass. Each of its parts is a word that the site shares with a subclass."""

    def __init__(self, wording: Wording, bag: Bag) -> None:
        forces = np.minimum(SATURATION, np.log2(1 + bag.weights)) * wording.rarity[bag.words]
        sizes, count = wording.sizes[bag.words], len(wording.places)
        cells = np.arange(sizes.sum()) + (wording.ends[bag.words] - sizes.cumsum()).repeat(sizes)
        self._wording, self._words, self._sizes = wording, bag.words, sizes
        self._owners, self._parts = wording.owners[cells], wording.weights[cells] * forces.repeat(sizes)
        self._totals, self._largest = np.bincount(self._owners, self._parts, count), np.zeros(count)
        np.maximum.at(self._largest, self._owners, self._parts)
        self._converge = np.bincount(self._owners, minlength=count) >= LEAST_WORDS
        self._forces = np.zeros(len(wording.rarity))
        self._forces[bag.words] = forces
        self.length = math.sqrt((forces * forces).sum())  # dividing a total by it gives a cosine

    def total(self, subclass: str) -> float:
        return float(self._totals.item(self._wording.places[subclass]))

    def lone_word(self, subclass: str) -> float:
        """The share of its total that one word gives: that word may be the firm's name."""
        return float(self._largest.item(self._wording.places[subclass])) / (self.total(subclass) or 1.0)

    def nearest(self, count: int) -> list[int]:
        """The places of the subclasses most like the site, if they share several words with it."""
        places = (self._totals >= np.sort(self._totals)[-count:][0]).nonzero()[0][:count]
        return list(places[self._converge[places]].tolist())

    def shares_several_words(self, subclass: str) -> bool:
        return bool(self._converge[self._wording.places[subclass]])

    def telling_words(self, subclass: str) -> Bag:
        """Those that the site shares with a subclass, each with its part in the total."""
        shared = self._owners == self._wording.places[subclass]
        return Bag(self._words.repeat(self._sizes)[shared], self._parts[shared])

    def votes(self, subclass: str) -> dict[str, float]:
        """The share of a subclass's samples that have each product and job, those most like the site counting most."""
        wording, voices = self._wording, []
        for index in wording.texts_of[subclass]:
            if offers := wording.texts[index].offers:
                words = slice(*wording.text_starts[index : index + 2])
                likeness = float(self._forces[wording.text_words[words]].dot(wording.text_weights[words]))
                voices.append(((1 + likeness) ** SHARPNESS, offers))
        total, votes = sum(voice for voice, _ in voices), defaultdict[str, float](float)
        for voice, offers in voices:
            for offer in offers:
                votes[offer] += voice / total
        return votes
