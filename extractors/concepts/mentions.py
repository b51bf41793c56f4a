"""The phrases of each page that name a concept, in full and as written."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from extractors.concepts.activities import ScoredActivity
from extractors.concepts.aggregation import MAJOR_SHARE, Support
from extractors.concepts.matching.candidates import ConceptCandidate
from extractors.concepts.matching.occurrences import Occurrence, SiteOccurrences
from extractors.model import Mention
from extractors.text.morphology import keys_of
from extractors.text.tokeniser import Scan
from extractors.text.wordlists import data_table
from ontologies.relations import Relations

Span = tuple[int, int, ConceptCandidate]  # first and last word

_WORDS = data_table("concepts/words")
_BARE_WORKS, _QUALIFIERS = keys_of(_WORDS["bare_works"]), keys_of(_WORDS["qualifiers"])
_VAGUE_WORKS, _VAGUE_THINGS = keys_of(_WORDS["vague_works"]), keys_of(_WORDS["vague_things"])
PLAUSIBLE = 0.25  # the confidence from which an ambiguous phrase is taken to mean an activity
_FAINT = 0.2  # the weight of a passage that is about something else, such as a review
_QUALIFYING = re.compile(r" (?:sur[ -]|d['’])?")
_OF = re.compile(r" (?:de|du|des|d['’]) ?(?:la |l['’]|une? |votre |vos )?", re.IGNORECASE)
_VERB = re.compile(r"(?:er|ir|ons|ez|re|ient)$")
_is_tradesman = lru_cache(maxsize=1024)(re.compile(r"(?i)(?:eur|euse|ier|ière|ien|ienne|iste|maçon)s?$").search)


def mentions(
    site: SiteOccurrences,
    supports: dict[str, Support],
    activities: list[ScoredActivity],
    asserted: set[str],
    relations: Relations,
) -> list[Mention]:
    """One for each spelling of a concept on each page. `asserted` holds the IRIs of the concepts that are."""
    scan = site.scan
    plausible = asserted | {each.support.candidate.official for each in activities if each.confidence >= PLAUSIBLE}
    spans = _spans(_recognised(supports, plausible), scan)
    spans += _unlisted_works(site, spans, [each.support for each in activities if each.asserted], relations)
    found: list[Mention] = []
    shown_on: dict[tuple[str, str], set[str]] = defaultdict(set)
    for first, last, candidate in _outermost(_without_tradesmen(spans, scan)):
        text = scan.text[scan.starts[first] : scan.ends[last]]
        pages = shown_on[text.lower(), candidate.concept]
        for document in site.passages[site.lines[first]].documents:
            if (page := document.page.name) not in pages:
                pages.add(page)
                found.append(Mention(text, candidate.scheme, candidate.code, candidate.concept, page))
    return found


def _recognised(
    supports: dict[str, Support], plausible: set[str]
) -> Iterator[tuple[ConceptCandidate, list[Occurrence]]]:
    """The occurrences whose candidate the rest of the site bears out."""
    for iri, support in supports.items():
        for use in support.naming:
            if iri in plausible or (use.candidate.kind == "name" and use.share >= MAJOR_SHARE):
                bare = use.phrase.is_object and use.candidate.kind != "name"  # a gutter is no work; fitting one is
                kept = [o for o in use.occurrences if o.worked_on or o.passage.listed] if bare else use.occurrences
                yield use.candidate, kept


def _spans(recognised: Iterable[tuple[ConceptCandidate, list[Occurrence]]], scan: Scan) -> list[Span]:
    """An activity takes in the action before and the adjective after: "création de lucarnes", "zinguerie fine"."""
    spans = []
    for candidate, occurrences in recognised:
        for occurrence in occurrences:
            positions = occurrence.match.positions
            first, last = positions[0], positions[-1]
            if last - first >= len(positions) and "," in occurrence.text:
                first = _last_item(positions, scan)
            if candidate.scheme == "naf":
                if occurrence.worked_on and first == positions[0]:
                    first -= 1
                last = _qualified(scan, last)
            spans.append((first, last, candidate))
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


def _unlisted_works(
    site: SiteOccurrences, taken: list[Span], activities: list[Support], relations: Relations
) -> list[Span]:
    """Work on a thing of the firm's trade ("reprise de solin"); in a contractor's list of services, any work."""
    trades = [support.candidate._replace(concept=support.candidate.official) for support in activities]
    contractor = trades[0] if trades and relations.has_trait(trades[0].code, "ListsItsWorks") else None
    things = {
        use.phrase.key[-1]: candidate
        for support, candidate in zip(activities[::-1], trades[::-1], strict=True)
        for use in support.uses
        if not use.occurrences
    }
    scan, spans = site.scan, []
    covered = {index for first, last, _ in taken for index in range(first, last + 1)}
    for index in site.works:
        line = site.lines[index]
        passage = site.passages[line]
        if index in covered or scan.keys[index] in _VAGUE_WORKS or passage.aside or passage.weight <= _FAINT:
            continue
        following = scan.keys[index + 1] if index + 1 < site.bounds[line + 1] else ""
        trade = contractor if passage.listed else None
        candidate = things.get(following, trade)
        if candidate is None or following in _VAGUE_THINGS or _VERB.search(scan.word(index).lower()):
            continue
        if following and _OF.fullmatch(scan.between(index, index + 1)):
            spans.append((index, _qualified(scan, index + 1), candidate))
        elif trade and scan.keys[index] in _BARE_WORKS:
            spans.append((index, _qualified(scan, index), trade))
    return spans


def _without_tradesmen(spans: list[Span], scan: Scan) -> list[Span]:
    """ "Couvreur" is evidence of an activity, but what it names is a job."""
    jobs = {
        index
        for first, last, candidate in spans
        if candidate.scheme == "rome" and candidate.origin != "official" and _is_tradesman(scan.word(first))
        for index in range(first, last + 1)
    }
    return [
        (first, last, candidate)
        for first, last, candidate in spans
        if candidate.scheme != "naf"
        or candidate.origin == "user"
        or not (first in jobs or (last > first and first + 1 in jobs))
    ]


def _outermost(spans: list[Span]) -> Iterator[Span]:
    """Leaves out a span that lies inside a longer one of the same code."""
    reached: dict[str, Span] = {}
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        first, last, candidate = span
        outer = reached.get(candidate.official)
        if outer is None or last > outer[1] or (last == outer[1] and first == outer[0]):
            reached[candidate.official] = span
            yield span
