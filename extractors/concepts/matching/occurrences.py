"""Every occurrence of a phrase on a site, with the candidates that its sentence leaves open."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from extractors.concepts.matching.candidates import ConceptCandidate, Phrase, PhraseIndex
from extractors.concepts.matching.negation import negation_reason, negation_scopes, small_triggers
from extractors.concepts.matching.passages import Passage
from extractors.concepts.matching.tfidf import BagOfWords
from extractors.text.morphology import WORKS, accents_agree, is_who, keys_of
from extractors.text.phrase_matcher import STRETCHED, Match
from extractors.text.tokeniser import UNLISTED, Indices, Scan
from extractors.text.wordlists import data_table
from ontologies.relations import Relations

QUOTE_LENGTH = 240
HEADLINE_DECAY = 0.75  # a title names the main trade first
LEAST_HEADLINE = 2.0  # the weight under which it decays no further
_LINE_BITS = 32  # a word and its line are packed into one number

_SENTENCE_END = re.compile(r"[.!?] +(?=[A-ZÀ-Ý«])")

# Attribution: what the words just before a phrase say of whose trade it is.
_WORDS = data_table("concepts/words")
_SUPPLIES = keys_of(_WORDS["supplies"])
_SUPPLY_LINK = re.compile(r" +(?:(?:de|d['’]|en|pour) *(?:la |les |l['’])?)?", re.IGNORECASE)
SELF_NAMED, THIRD_PARTY, PROPER_NAME = 1.8, 0.4, 0.08
_LOOK_BACK, _ENDING = 24, 3  # characters
_SURNAMES = {" " + name for name in _WORDS["trade_surnames"].split()}
_STREET = re.compile(r"\b(?:rue|avenue|place|impasse|chemin|allée|quai|route) d(?:es|u|e la|e l['’]) ?$")
_OWN, _OWN_PERSON, _SOMEONE = (
    tuple(f"{words} " for words in _WORDS[key]) for key in ("own_trade", "own_tradesman", "other_tradesman")
)
_ENDINGS = {words[-_ENDING:] for words in (*_OWN, *_OWN_PERSON, *_SOMEONE, "la ", " l'", " l’")}  # a quick first test
_SURNAME_KEYS = keys_of(" ".join(_SURNAMES))


class Occurrence(Struct, eq=False, gc=False):
    """One phrase at one place."""

    phrase: Phrase
    candidates: list[ConceptCandidate]
    passage: Passage
    match: Match[Phrase]  # in the text of the whole site
    weight: float
    reason: str = ""  # why it does not count
    worked_on: bool = False  # it completes an action: "pose de ..."

    @property
    def text(self) -> str:
        return self.passage.text[self.match.start - self.passage.offset : self.match.end - self.passage.offset]

    @property
    def quote(self) -> str:
        """Its sentence, cut between words if too long."""
        text, offset = self.passage.text, self.passage.offset
        if len(text) <= QUOTE_LENGTH and not _SENTENCE_END.search(text):
            return text
        start, end = self.match.start - offset, self.match.end - offset
        margin = max(0, QUOTE_LENGTH - (end - start))
        left = max((stop.end() for stop in _SENTENCE_END.finditer(text, max(0, start - margin), start + 1)), default=0)
        stop = _SENTENCE_END.search(text, end, end + margin)
        right = stop.end() if stop else len(text)
        if right - left > QUOTE_LENGTH:
            if start - left > margin // 2:
                left = text.find(" ", start - margin // 2, start) + 1 or start
            if right - left > QUOTE_LENGTH:
                right = max(end, text.rfind(" ", end, left + QUOTE_LENGTH))
        return text[left:right].strip()


@dataclass(slots=True)
class SiteOccurrences:
    """A site's passages and words, with its occurrences sorted by whether they count."""

    passages: Sequence[Passage]
    scan: Scan  # of the passages, one a line
    lines: Sequence[int]  # for each word, the index of its passage
    bounds: list[int]  # for each passage, the index of its first word; then the number of words
    works: list[int]  # the indices of words such as "pose"
    counted: list[Occurrence] = field(default_factory=list)
    disowned: list[Occurrence] = field(default_factory=list)  # by their sentence or their place
    excluded: list[Occurrence] = field(default_factory=list)  # for some of their candidates, by a longer phrase

    def own_numbers(self) -> Indices:
        """The scan's numbers, with `UNLISTED` over the phrases that their sentences disown."""
        numbers = self.scan.numbers.copy()
        numbers[[position for occurrence in self.disowned for position in occurrence.match.positions]] = UNLISTED
        return numbers

    def bag(self) -> BagOfWords:
        """The words that speak of the owner, each weighed by the passages that hold it."""
        numbers, lines = self.own_numbers(), np.asarray(self.lines)
        pairs = (numbers << _LINE_BITS | lines)[numbers > UNLISTED]
        pairs.sort()
        distinct = np.ones(len(pairs), np.bool_)  # a word counts once in a passage
        distinct[1:] = pairs[1:] != pairs[:-1]
        pairs = pairs[distinct]
        weights = np.array([0.0 if passage.aside else passage.weight for passage in self.passages])
        totals = np.bincount(pairs >> _LINE_BITS, weights[pairs & ((1 << _LINE_BITS) - 1)])
        held = (totals > 0).nonzero()[0]
        return BagOfWords(held, totals[held].astype(np.float64))


def find_occurrences(passages: Sequence[Passage], index: PhraseIndex) -> SiteOccurrences:
    """Every phrase of the index that the passages hold."""
    matcher, offsets = index.matcher, [passage.offset for passage in passages]
    scan = matcher.scan("\n".join([passage.text for passage in passages]))
    offsets.append(len(scan.text))
    bounds = scan.offsets.searchsorted(offsets)
    lines = np.arange(len(passages)).repeat(bounds[1:] - bounds[:-1])
    works = index.is_work[scan.numbers].nonzero()[0].tolist()
    site = SiteOccurrences(passages, scan, lines.data, bounds.tolist(), works)
    triggers = [*scan.offsets[index.is_trigger[scan.numbers]].tolist(), *small_triggers(scan.text)]
    triggers.sort(reverse=True)
    triggered = dict(zip((np.searchsorted(offsets, triggers, "right") - 1).tolist(), triggers, strict=True))
    _sort_out(matcher.matches(scan), triggered, site, index.relations)
    return site


def _sort_out(
    matches: list[Match[Phrase]], triggered: dict[int, int], site: SiteOccurrences, relations: Relations
) -> None:
    """`triggered` gives the lines that may have negation scopes, each with the offset of its first trigger."""
    scan, lines = site.scan, site.lines
    around: dict[int, list[Match[Phrase]]] = defaultdict(list)
    last_named: dict[int, int] = {}
    for match in matches:
        phrase, positions = match.values[0], match.positions
        if phrase.names:
            last_named[lines[positions[0]]] = match.start
        if len(positions) > 1 or phrase.excludes:
            for position in positions:
                around[position].append(match)
    line = -1
    for match in matches:
        first = match.positions[0]
        if lines[first] != line:
            line = lines[first]
            passage, opening = site.passages[line], site.bounds[line]
            offset, weight = passage.offset, passage.weight
            scopes = None
            if line in triggered and line in last_named:
                keys = scan.keys[opening : site.bounds[line + 1]]
                scopes = negation_scopes(passage.text, keys, last_named[line] - offset, triggered[line] - offset)
        previous = scan.keys[first - 1] if first > opening else ""
        for phrase in match.values:
            if phrase.word:
                written = scan.text[match.start : match.end]
                if written != phrase.word and not accents_agree(written, phrase.word):
                    continue
            occurrence = Occurrence(phrase, phrase.candidates, passage, match, weight * match.quality, passage.aside)
            if scopes and not occurrence.reason:
                start, end = match.start - offset, scan.ends[first] - offset
                occurrence.reason = negation_reason(scopes, passage.text, start, end)
            if previous in _SUPPLIES and not occurrence.reason:
                occurrence.reason = _supplied_to(scan, first, phrase, relations)
            if occurrence.reason:
                site.disowned.append(occurrence)
                continue
            if first in around and (len(around[first]) > 1 or around[first][0] is not match):
                _yield_to_longer(occurrence, around[first], site)
            if occurrence.candidates:
                site.counted.append(occurrence)
                if phrase.names and match.start > offset:
                    occurrence.weight *= _attribution_weight(scan, first, match.end)
                    occurrence.worked_on = previous in WORKS and _completes(scan, first)
                if passage.headline and weight > LEAST_HEADLINE and _names_activity(occurrence):
                    weight *= HEADLINE_DECAY


def _names_activity(occurrence: Occurrence) -> bool:
    return any(candidate.scheme == "naf" and candidate.kind != "cue" for candidate in occurrence.candidates)


def _completes(scan: Scan, index: int) -> bool:
    return scan.between(index - 1, index).lstrip()[:1] in ("d", "D", "")


def _yield_to_longer(occurrence: Occurrence, others: list[Match[Phrase]], site: SiteOccurrences) -> None:
    """The longer phrase wins: "peinture" in "peinture automobile" is no house painting."""
    match = occurrence.match
    for other in others:
        if other is match or (len(match.positions) > 1 and not set(match.positions).issubset(other.positions)):
            continue
        longer, candidates = other.values[0], occurrence.candidates
        if longer.excludes and other.quality >= STRETCHED:
            lost = [each for each in candidates if not longer.excludes.isdisjoint((each.concept, each.official))]
            if lost:
                why = f'part of "{site.scan.text[other.start : other.end]}", which means something else'
                site.excluded.append(replace(occurrence, candidates=lost, reason=why))
                candidates = [candidate for candidate in candidates if candidate not in lost]
        better = len(other.positions) > len(match.positions) or other.quality > match.quality
        if longer.hides and better and other.quality >= min(STRETCHED, match.quality):
            candidates = [
                candidate
                for candidate in candidates
                if candidate.scheme not in longer.hides
                or candidate.origin == "user"
                or (candidate.official in longer.names and candidate.concept != candidate.official)
                or not candidate.scored
            ]
        occurrence.candidates = candidates


def _attribution_weight(scan: Scan, first: int, end: int) -> float:
    """A factor for the phrase's weight: above 1 where the owner says "I am this", below 1 for other people."""
    text, start = scan.text, scan.starts[first]
    if text[start - _ENDING : start].lower() not in _ENDINGS and scan.keys[first] not in _SURNAME_KEYS:
        return 1.0
    before = text[max(0, start - _LOOK_BACK) : start].lower()
    if before.endswith(_OWN):
        return SELF_NAMED
    if text[start].isupper() and _is_proper_name(before, text[start - 1 : end]):
        return PROPER_NAME
    force = SELF_NAMED if before.endswith(_OWN_PERSON) else THIRD_PARTY if before.endswith(_SOMEONE) else 1.0
    return force if force != 1 and is_who(scan.word(first)) else 1.0


def _is_proper_name(before: str, written: str) -> bool:
    """ "Rue des Tanneurs", "Mme Boucher", "Garage Charpentier"."""
    if written.lower() in _SURNAMES:
        return (before[-2:-1].isalpha() and not before.endswith((*_OWN_PERSON, "maître "))) or before.endswith("m. ")
    return bool(_STREET.search(before))


def _supplied_to(scan: Scan, first: int, phrase: Phrase, relations: Relations) -> str:
    """Why a trade named right after one of `_SUPPLIES` does not count, or ""."""
    trade = phrase.candidates[0]
    is_market = trade.scheme == "naf" and trade.origin != "user" and relations.has_trait(trade.code, "NamedAsMarket")
    if is_market and _SUPPLY_LINK.fullmatch(scan.between(first - 1, first)):
        return "names the trade that something is supplied to or taught for"
    return ""
