"""Counts a trade's noun phrases site by site, in bounded memory."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from extractors.text.phrase_matcher import matching_key
from kg.tools.workbench.bench import OpenSite
from kg.tools.workbench.mining.chunks import Chunk, chunks, words_of
from kg.tools.workbench.mining.prose import BoundaryWords, ProseLine, lines_of

Key = tuple[str, ...]
MOST_PHRASES = 60_000  # past this, the half that the fewest sites use is dropped
EXAMPLES, SPELLINGS, QUOTE_MARGIN = 3, 6, 110
_SENTENCE_END = re.compile(r"[.!?]\s")


class Example(NamedTuple):
    siren: str
    firm: str
    page: str
    quote: str


@dataclass(slots=True)
class Usage:
    """One phrase, whatever its number, small words and accents. All but `occurrences` count sites."""

    sites: int = 0
    occurrences: int = 0
    whole: int = 0  # where it stands by itself
    complete: int = 0  # where nothing completes it
    listed: int = 0  # where it is a heading or an item
    spellings: Counter[str] = field(default_factory=Counter)
    examples: list[Example] = field(default_factory=list)

    @property
    def variants(self) -> list[str]:
        """The commonest first; "réparation de toiture" goes before the keywords "reparation toiture"."""
        merit = {text: sites * (1 + text.count(" ")) for text, sites in self.spellings.items()}
        return sorted(merit, key=lambda text: (-merit[text], text.isascii(), text))


@dataclass
class PhraseCounts:
    sites: int = 0
    phrases: dict[Key, Usage] = field(default_factory=dict)
    words: Counter[str] = field(default_factory=Counter)  # how many sites have each word in a phrase


def count_phrases(
    sites: Iterable[OpenSite], longest: int, spared: frozenset[str], advance: Callable[[int], None]
) -> PhraseCounts:
    """The phrases of up to `longest` full words in the sites. `spared` words are not taken for sales talk."""
    found = PhraseCounts()
    for site in sites:
        uses = _uses(site, longest, spared)
        for key, places in uses.items():
            _count(found.phrases.setdefault(key, Usage()), places, site)
        found.words.update({word for key in uses for word in key})
        found.sites += 1
        if len(found.phrases) > MOST_PHRASES:
            # Among equals the latest stay, so that a phrase first met late can still be counted.
            kept = sorted(found.phrases.items(), key=lambda item: item[1].sites)[-MOST_PHRASES // 2 :]
            found.phrases = dict(kept)
            found.words = Counter({word: found.words[word] for key in found.phrases for word in key})
        advance(1)
    return found


def _uses(site: OpenSite, longest: int, spared: frozenset[str]) -> dict[Key, list[tuple[Chunk, ProseLine]]]:
    lines = list(lines_of(site))
    barred, uses = BoundaryWords(site, lines, spared), dict[Key, list[tuple[Chunk, ProseLine]]]()
    names = [set(key) for name in site.source.names if len(key := matching_key(name)) > 1]
    for line in lines:
        for chunk in chunks(words_of(line.own), longest, barred):
            key = matching_key(chunk.text)
            is_name = not line.text[chunk.start].islower() and any(name.issubset(key) for name in names)
            if key and len(set(key)) == len(key) and not is_name:
                uses.setdefault(key, []).append((chunk, line))
    return uses


def _count(usage: Usage, places: list[tuple[Chunk, ProseLine]], site: OpenSite) -> None:
    usage.sites += 1
    usage.occurrences += len(places)
    usage.whole += any(chunk.opens and chunk.closes for chunk, _ in places)
    usage.complete += any(chunk.closes for chunk, _ in places)
    usage.listed += any(chunk.opens and chunk.closes and line.listed for chunk, line in places)
    for spelling in dict.fromkeys(chunk.text for chunk, _ in places):
        if spelling in usage.spellings or len(usage.spellings) < SPELLINGS:
            usage.spellings[spelling] += 1
    if len(usage.examples) < EXAMPLES:
        chunk, line = max(places, key=lambda place: (place[0].closes, not place[1].listed))
        quote = _sentence(site.quotable(line.text), chunk.start)
        usage.examples.append(Example(site.source.siren, site.source.name, line.page, quote))


def _sentence(text: str, position: int) -> str:
    start = max((stop.end() for stop in _SENTENCE_END.finditer(text, 0, position)), default=0)
    stop = _SENTENCE_END.search(text, position)
    end = stop.start() + 1 if stop else len(text)
    before, after = text[start:position], text[position:end]
    if len(before) > QUOTE_MARGIN:
        before = "…" + before[-QUOTE_MARGIN:].partition(" ")[2]
    if len(after) > 2 * QUOTE_MARGIN:
        after = after[: 2 * QUOTE_MARGIN].rpartition(" ")[0] + "…"
    return before + after
