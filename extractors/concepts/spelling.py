"""Maps the words of a text onto those of a list of phrases, across synonyms and slips of the pen."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from rapidfuzz.distance import OSA

from extractors.concepts.words import normalise, word_key

SYNONYMS = {
    normalise(word): normalise(group.split()[0])
    for group in (
        "pose installation",
        "rénovation réfection réhabilitation",
        "remplacement changement",
        "entretien maintenance",
        "automobile auto voiture",
        "toiture toit",
        "vélo bicyclette",
        "photographie photo",
    )
    for word in group.split()
}
SMALL, UNLISTED = 0, 1  # the numbers of small words, and of words that have none of their own
SHORTEST_CORRECTED, LONGEST_WORD = 7, 40
CONFUSED_LETTERS = [set(letters) for letters in ("ae", "mn", "scz", "iy", "gj")]
REMEMBERED_WORDS = 200_000


class Speller(dict[str, int]):
    """`speller[word]` is the number of the word's key, corrected if it is one slip away from a listed key.

    The words of `prose` are numbered too, and taken as correctly spelt, but nothing is corrected towards them.
    """

    def __init__(self, listed: Iterable[str], prose: Iterable[str] = ()) -> None:
        keys = dict.fromkeys(["", " ", *listed, *SYNONYMS.values()])  # the first two: `SMALL` and `UNLISTED`
        self._alike: dict[tuple[str, int], list[str]] = defaultdict(list)
        for key in sorted({*keys, *SYNONYMS}):
            if len(key) >= SHORTEST_CORRECTED:
                for length in (len(key) - 1, len(key), len(key) + 1):
                    self._alike[_ends(key), length].append(key)
        spelt = {word: SYNONYMS.get(key := word_key(word), key) for word in prose}
        self.word_keys = np.array(list(keys | dict.fromkeys(spelt.values())), object)
        self.numbers: dict[str, int] = {key: number for number, key in enumerate(self.word_keys.tolist())}
        self.update(zip(spelt, map(self.numbers.__getitem__, spelt.values()), strict=True))
        self.numbers |= {synonym: self.numbers[key] for synonym, key in SYNONYMS.items()}

    def __missing__(self, word: str) -> int:
        if len(word) > LONGEST_WORD:
            return UNLISTED
        if len(self) >= REMEMBERED_WORDS:
            self.clear()
        key = normalise(word)
        if len(key) >= SHORTEST_CORRECTED and key not in self.numbers:
            key = self._corrected(key)
        number = self[word] = self.numbers.get(key, UNLISTED)
        return number

    def _corrected(self, key: str) -> str:
        for known in self._alike.get((_ends(key), len(key)), ()):
            # One slip spoils the third letter or the last but one, never both.
            if (known[2] == key[2] or known[-2] == key[-2]) and OSA.distance(key, known) == 1:
                return known if _is_slip(key, known) else key
        return key


def _ends(key: str) -> str:
    """Words that differ at either end are different words: "ouverture", "couverture"."""
    return key[:2] + key[-1]


def _is_slip(written: str, meant: str) -> bool:
    """A letter dropped, added, swapped or confused with one that sounds alike; "pointure" is not "peinture"."""
    if len(written) != len(meant):
        return True
    changed = [{a, b} for a, b in zip(written, meant, strict=True) if a != b]
    return len(changed) == 2 or any(changed[0] <= letters for letters in CONFUSED_LETTERS)
