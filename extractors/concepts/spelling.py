"""Maps the words of a text onto those of a list of phrases, across synonyms and slips of the pen."""

from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz.distance import OSA

from extractors.concepts.words import WORD, normalise, word_key
from ontologies.text import fold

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
SHORTEST_CORRECTED, LONGEST_WORD = 7, 40
CONFUSED_LETTERS = [set(letters) for letters in ("ae", "mn", "scz", "iy", "gj")]
REMEMBERED_WORDS = 200_000


class Speller(dict[str, str]):
    """`speller[word]` is the word's key, corrected if it is one slip away from a known key."""

    def __init__(self, known: Iterable[str]) -> None:
        self._known = frozenset(known).union(SYNONYMS)
        self._alike: dict[tuple[str, int], list[str]] = defaultdict(list)
        for key in sorted(self._known):
            if len(key) >= SHORTEST_CORRECTED:
                for length in (len(key) - 1, len(key), len(key) + 1):
                    self._alike[_ends(key), length].append(key)

    def __missing__(self, word: str) -> str:
        if len(word) > LONGEST_WORD:
            return "?"
        if len(self) >= REMEMBERED_WORDS:
            self.clear()
        key = word_key(word)
        if len(key) >= SHORTEST_CORRECTED and key not in self._known:
            key = self._corrected(key)
        key = SYNONYMS.get(key, key)
        self[word] = key
        return key

    def learn(self, texts: Iterable[str]) -> None:
        """Works out the keys of these texts' words now: pages are sure to use them, in the plural too."""
        for word in set(WORD.findall(fold(" ".join(texts)))):
            self.__missing__(word)
            self.__missing__(word.removesuffix("s") if word.endswith("s") else word + "s")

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
