"""Guesses the trade of a site that never names it, from the words that it uses."""

from collections.abc import Iterator

from extractors.concepts.frames import frames, framing
from extractors.concepts.matcher import Match
from extractors.concepts.placing import EXACT
from extractors.concepts.senses import Lexis, Phrase, Sense
from extractors.concepts.sightings import Sighting, Survey

MOST_GUESSES, QUOTED_WORDS = 4, 6
LEAST_WORDS, LEAST_RESEMBLANCE = 3, 1.0


def guesses(seen: Survey, lexis: Lexis) -> Iterator[Sighting]:
    """For each trade that the site's wording resembles and that nothing names, its most telling word."""
    named = {sense.official for sighting in seen.counted for sense in sighting.senses if sense.kind != "cue"}
    named |= {sense.official for sighting in seen.refused for sense in sighting.senses if sense.kind != "cue"}
    for resemblance, concept in seen.resemblances.nearest(MOST_GUESSES):
        sense, words = lexis.guessed[concept], lexis.topics.telling_words(concept, seen.word_weights)
        if sense.official not in named and len(words) >= LEAST_WORDS and resemblance >= LEAST_RESEMBLANCE:
            named.add(sense.official)
            if sighting := _sighting(words, sense, seen):
                yield sighting


def _sighting(words: list[str], sense: Sense, seen: Survey) -> Sighting | None:
    """In the line that holds most of the words, as it will be quoted; none if that line speaks of someone else."""
    telling, scan = set(words[:QUOTED_WORDS]), seen.scan
    line = max(
        (line for line, passage in enumerate(seen.passages) if not passage.aside),
        key=lambda line: (len(telling.intersection(seen.keys_in(line))), seen.passages[line].weight),
    )
    passage, keys = seen.passages[line], seen.keys_in(line)
    word = next(word for word in words if word in keys)
    index, phrase = seen.bounds[line] + keys.index(word), Phrase(word, [sense], guessed=True)
    start, end = scan.starts[index] - passage.offset, scan.ends[index] - passage.offset
    if framing(frames(passage.text, keys, start), passage.text, start, end):
        return None
    match = Match(scan.starts[index], scan.ends[index], [phrase], (index,), EXACT)
    return Sighting(phrase, phrase.senses, passage, match, min(1.0, passage.weight))
