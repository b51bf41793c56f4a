"""The phrases of each page that name a concept, in full and as written."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from operator import itemgetter

from extractors.concepts.aggregation import Support
from extractors.concepts.matching.candidates import Sense
from extractors.concepts.matching.occurrences import Occurrence, Survey
from extractors.model import Mention
from extractors.text.morphology import keys_of
from extractors.text.tokeniser import Scan

Span = tuple[int, int, Sense]  # first and last word

# In a contractor's list of services these need no complement: it is the firm's trade.
_BARE_WORKS = keys_of("rénovation réparation entretien dépannage nettoyage extension agrandissement surélévation")
_VAGUE_WORKS = keys_of("travaux réalisation intervention recherche conception finition")
_VAGUE_THINGS = keys_of("travaux projet devis chantier qualité site compte type gamme confiance")
_QUALIFIERS = keys_of(
    """traditionnel neuf complet total partiel fin ornemental souple urgent intérieur extérieur général industriel
    thermique mesure art urgence"""
)
_QUALIFYING = re.compile(r" (?:sur[ -]|d['’])?")
_OF = re.compile(r" (?:de|du|des|d['’]) ?(?:la |l['’]|une? |votre |vos )?", re.IGNORECASE)
_VERB = re.compile(r"(?:er|ir|ons|ez|re|ient)$")
_is_tradesman = lru_cache(maxsize=1024)(re.compile(r"(?i)(?:eur|euse|ier|ière|ien|ienne|iste|maçon)s?$").search)


def mentions(
    recognised: Iterable[tuple[Sense, list[Occurrence]]], seen: Survey, activities: list[Support]
) -> list[Mention]:
    scan = seen.scan
    spans = _spans(recognised, scan)
    spans += _unlisted_works(seen, spans, activities)
    found: list[Mention] = []
    shown_on: dict[tuple[str, str], set[str]] = defaultdict(set)
    for first, last, sense in _outermost(_without_tradesmen(spans, scan)):
        text = scan.text[scan.starts[first] : scan.ends[last]]
        pages = shown_on[text.lower(), sense.concept]
        for document in seen.passages[seen.lines[first]].documents:
            if (page := document.page.name) not in pages:
                pages.add(page)
                found.append(Mention(text, sense.scheme, sense.code, sense.concept, page))
    return found


def _spans(recognised: Iterable[tuple[Sense, list[Occurrence]]], scan: Scan) -> list[Span]:
    """An activity takes in the action before and the adjective after: "création de lucarnes", "zinguerie fine"."""
    spans, keys = [], [*scan.keys, ""]
    for sense, sightings in recognised:
        activity = sense.scheme == "naf"
        for sighting in sightings:
            positions = sighting.match.positions
            first, last = positions[0], positions[-1]
            if last - first >= len(positions) and "," in sighting.text:
                first = _last_item(positions, scan)
            if activity:
                if sighting.worked_on and first == positions[0]:
                    first -= 1
                if keys[last + 1] in _QUALIFIERS:
                    last = _qualified(scan, last)
            spans.append((first, last, sense))
    return spans


def _last_item(positions: tuple[int, ...], scan: Scan) -> int:
    """In a list, the item is the phrase."""
    first, last = positions[0], positions[-1]
    while last > first + 1 and "," in scan.between(first, last) and first not in positions[1:]:
        first += 1
    return first + ("," in scan.between(first, last))


def _qualified(scan: Scan, last: int) -> int:
    follows = last + 1 < len(scan.keys) and scan.keys[last + 1] in _QUALIFIERS
    return last + 1 if follows and _QUALIFYING.fullmatch(scan.between(last, last + 1)) else last


def _unlisted_works(seen: Survey, taken: list[Span], activities: list[Support]) -> list[Span]:
    """Work on a thing of the firm's trade ("reprise de solin"); in a contractor's list of services, any work."""
    leading = [support.sense._replace(concept=support.sense.official) for support in activities]
    contractor = leading[0] if leading and leading[0].code.startswith("43") else None
    things = {
        use.phrase.key[-1]: sense
        for support, sense in zip(activities[::-1], leading[::-1], strict=True)
        for use in support.uses
        if not use.sightings
    }
    scan, spans = seen.scan, []
    covered = bytearray(len(scan.keys))
    for first, last, _ in taken:
        covered[first] = covered[last] = True
        if last - first > 1:
            covered[first:last] = b"\1" * (last - first)
    for index in seen.works:
        line = seen.lines[index]
        passage = seen.passages[line]
        if covered[index] or scan.keys[index] in _VAGUE_WORKS or passage.aside or passage.weight <= 0.2:
            continue
        following = scan.keys[index + 1] if index + 1 < seen.bounds[line + 1] else ""
        trade = contractor if passage.listed else None
        sense = things.get(following, trade)
        if sense is None or following in _VAGUE_THINGS or _VERB.search(scan.word(index).lower()):
            continue
        if following and _OF.fullmatch(scan.between(index, index + 1)):
            spans.append((index, _qualified(scan, index + 1), sense))
        elif trade and scan.keys[index] in _BARE_WORKS:
            spans.append((index, _qualified(scan, index), trade))
    return spans


def _without_tradesmen(spans: list[Span], scan: Scan) -> list[Span]:
    """ "Couvreur" is evidence of an activity, but what it names is a job."""
    jobs = {
        index
        for first, last, sense in spans
        if sense.scheme == "rome" and sense.origin != "official" and _is_tradesman(scan.word(first))
        for index in range(first, last + 1)
    }
    if not jobs:
        return spans
    return [
        (first, last, sense)
        for first, last, sense in spans
        if sense.scheme != "naf"
        or sense.origin == "user"
        or not (first in jobs or (last > first and first + 1 in jobs))
    ]


def _outermost(spans: list[Span]) -> Iterator[Span]:
    """Leaves out a span that lies inside a longer one of the same code."""
    reached: dict[str, Span] = {}
    spans.sort(key=itemgetter(1), reverse=True)
    spans.sort(key=itemgetter(0))
    for span in spans:
        first, last, sense = span
        outer = reached.get(sense.official)
        if outer is None or last > outer[1] or (last == outer[1] and first == outer[0]):
            reached[sense.official] = span
            yield span
