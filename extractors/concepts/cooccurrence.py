"""How natural it is for one firm to work in two NAF subclasses."""

from functools import cache

from extractors.concepts.matching.candidates import Sense
from ontologies.vocabulary import Vocabulary

LINKS = ("mainProduct", "typicalProduct", "mainJob", "typicalJob")
WIDE_DIVISIONS = ("46", "47", "49", "74", "85", "86", "93", "96")  # they gather trades that have little in common
# Code prefixes of trades that are often carried on together.
FAMILIES = [
    tuple(prefixes.split())
    for prefixes in (
        "41.2 42 43 16.23 25.11 25.12 31.02 81.22 81.30 37",
        "10 47.2 47.11 47.81 56",
        "01 02 03 10 11 47.81 55.20",
        "55 56 96.04",
        "56.21 77.2 82.30 93.29",
        "46.45 47.75",
        "45 47.30 52.21 77.11 77.12",
        "49 52 53 77.12 86.90A",
        "58.2 62 63 70.21 73 74.10 95.11 47.41 18",
        "59 74.20 73.11 90",
        "41.1 68",
        "64 65 66 68.31",
        "69 70 82.11",
        "70.22 78 85.59",
        "71 74.90A 74.10",
        "24 25 28 33",
        "81 88.10 96.09 38 02.40",
        "85.51 93 01.43 01.62 77.21",
        "86 87 88 96.04 96.09",
        "96.02 96.04 47.75",
    )
]


@cache
def _relatives(code: str) -> tuple[str, ...]:
    return tuple(prefix for family in FAMILIES if code.startswith(family) for prefix in family)


class Kinship:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._linked: dict[str, frozenset[str]] = {}

    def between(self, main: Sense, other: Sense) -> float:
        """1 for trades of one family, or that the vocabulary links to the same product or job; 0 for strangers."""
        if main.code[:2] == other.code[:2] or not self.linked(main.official).isdisjoint(self.linked(other.official)):
            return 0.7 if main.code[:2] in WIDE_DIVISIONS and main.code[:4] != other.code[:4] else 1.0
        return 0.7 if other.code.startswith(_relatives(main.code)) else 0.0

    def goes_with(self, main: Sense, other: Sense) -> bool:
        """Whether the other trade is of the same class, or yields a product that is typical of the main one."""
        products = self._vocabulary.concepts[other.official].links.get("mainProduct", ())
        return main.code[:5] == other.code[:5] or not self.linked(main.official).isdisjoint(products)

    @staticmethod
    def supplies(other: Sense, main: Sense) -> bool:
        """Shops and restaurants speak at length of the growers and makers that they buy from."""
        return main.code.startswith(("46", "47", "55", "56")) and other.code[:2] in ("01", "03", "10", "11")

    def linked(self, activity: str) -> frozenset[str]:
        """The products and jobs that go with an activity."""
        if activity not in self._linked:
            links = self._vocabulary.concepts[activity].links
            self._linked[activity] = frozenset().union(*[links.get(link, ()) for link in LINKS])
        return self._linked[activity]
