"""The evidence for a trade that a site never names: the line that holds its most telling words."""

import numpy as np

from extractors.concepts.matching.candidates import Phrase, Sense
from extractors.concepts.matching.occurrences import Occurrence, Survey
from extractors.concepts.matching.tfidf import Bag
from extractors.text.gapped_match import EXACT
from extractors.text.phrase_matcher import Match

QUOTED_WORDS = 6


def telling_line(sense: Sense, telling: Bag, seen: Survey) -> Occurrence:
    best = np.argsort(-telling.weights, kind="stable")[:QUOTED_WORDS]
    worth = dict(zip(telling.words[best].tolist(), telling.weights[best].tolist(), strict=True))
    numbers = seen.own_numbers()
    held: dict[int, dict[int, int]] = {}  # by line, where each word stands
    for index in np.isin(numbers, list(worth)).nonzero()[0].tolist():
        if not seen.passages[seen.lines[index]].aside:
            held.setdefault(seen.lines[index], {}).setdefault(numbers.item(index), index)
    line = max(held, key=lambda line: (sum(map(worth.__getitem__, held[line])), seen.passages[line].weight))
    index, scan = held[line][max(held[line], key=worth.__getitem__)], seen.scan
    phrase = Phrase(scan.word(index), [sense])
    match = Match(scan.starts[index], scan.ends[index], [phrase], (index,), EXACT)
    return Occurrence(phrase, phrase.senses, seen.passages[line], match, min(1.0, seen.passages[line].weight))
