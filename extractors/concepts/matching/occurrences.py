"""Every phrase seen on a site, with the senses that its sentence leaves open."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from extractors.concepts.matching.attribution import SUPPLIES, supplied_to, voice
from extractors.concepts.matching.candidates import Lexis, Phrase, Sense
from extractors.concepts.matching.negation import framing, negation_scopes, small_signs
from extractors.concepts.matching.passages import Passage
from extractors.concepts.matching.tfidf import Bag
from extractors.text.gapped_match import STRETCHED
from extractors.text.morphology import WORKS, accents_agree
from extractors.text.phrase_matcher import Match
from extractors.text.spelling import UNLISTED
from extractors.text.tokeniser import Indices, Scan

QUOTE_LENGTH = 240
HEADLINE_DECAY = 0.75  # a title names the main trade first

_SENTENCE_END = re.compile(r"[.!?] +(?=[A-ZÀ-Ý«])")


class Occurrence(Struct, eq=False, gc=False):
    phrase: Phrase
    senses: list[Sense]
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
class Survey:
    passages: Sequence[Passage]
    scan: Scan  # of the passages, one a line
    lines: Sequence[int]  # for each word, the index of its passage
    bounds: list[int]  # for each passage, the index of its first word; then the number of words
    works: list[int]  # the indices of words such as "pose"
    counted: list[Occurrence] = field(default_factory=list)
    disowned: list[Occurrence] = field(default_factory=list)  # by their sentence or their place
    excluded: list[Occurrence] = field(default_factory=list)  # in some of their senses, by a longer phrase

    def keys_in(self, line: int) -> list[str]:
        return self.scan.keys[self.bounds[line] : self.bounds[line + 1]]

    def own_numbers(self) -> Indices:
        """The scan's numbers, with `UNLISTED` over the phrases that their sentences disown."""
        numbers = self.scan.numbers.copy()
        numbers[[position for sighting in self.disowned for position in sighting.match.positions]] = UNLISTED
        return numbers

    def bag(self) -> Bag:
        numbers, lines = self.own_numbers(), np.asarray(self.lines)
        pairs = (numbers << 32 | lines)[numbers > UNLISTED]
        pairs.sort()
        distinct = np.ones(len(pairs), np.bool_)  # a word counts once in a passage
        distinct[1:] = pairs[1:] != pairs[:-1]
        pairs = pairs[distinct]
        weights = np.array([0.0 if passage.aside else passage.weight for passage in self.passages])
        totals = np.bincount(pairs >> 32, weights[pairs & 0xFFFFFFFF])
        held = (totals > 0).nonzero()[0]
        return Bag(held, totals[held].astype(np.float64))


def survey(passages: Sequence[Passage], lexis: Lexis) -> Survey:
    matcher, offsets = lexis.matcher, [passage.offset for passage in passages]
    scan = matcher.scan("\n".join([passage.text for passage in passages]))
    offsets.append(len(scan.text))
    bounds = scan.offsets.searchsorted(offsets)
    lines = np.arange(len(passages)).repeat(bounds[1:] - bounds[:-1])
    seen = Survey(passages, scan, lines.data, bounds.tolist(), lexis.is_work[scan.numbers].nonzero()[0].tolist())
    signs = [*scan.offsets[lexis.is_frame_sign[scan.numbers]].tolist(), *small_signs(scan.text)]
    signs.sort(reverse=True)
    signed = dict(zip((np.searchsorted(offsets, signs, "right") - 1).tolist(), signs, strict=True))
    _sort_out(matcher.matches(scan), signed, seen)
    return seen


def _sort_out(matches: list[Match[Phrase]], signed: dict[int, int], seen: Survey) -> None:
    """`signed` gives the lines that may have frames, each with the offset of its first sign."""
    scan, lines = seen.scan, seen.lines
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
            passage, opening = seen.passages[line], seen.bounds[line]
            offset, weight = passage.offset, passage.weight
            found = None
            if line in signed and line in last_named:
                found = negation_scopes(
                    passage.text, seen.keys_in(line), last_named[line] - offset, signed[line] - offset
                )
        previous = scan.keys[first - 1] if first > opening else ""
        for phrase in match.values:
            if phrase.word:
                written = scan.text[match.start : match.end]
                if written != phrase.word and not accents_agree(written, phrase.word):
                    continue
            sighting = Occurrence(phrase, phrase.senses, passage, match, weight * match.quality, passage.aside)
            if found and not sighting.reason:
                sighting.reason = framing(found, passage.text, match.start - offset, scan.ends[first] - offset)
            if previous in SUPPLIES and not sighting.reason:
                sighting.reason = supplied_to(scan, first, phrase)
            if sighting.reason:
                seen.disowned.append(sighting)
                continue
            if first in around and (len(around[first]) > 1 or around[first][0] is not match):
                _yield_to_longer(sighting, around[first], seen)
            if sighting.senses:
                seen.counted.append(sighting)
                if phrase.names and match.start > offset:
                    sighting.weight *= voice(scan, first, match.end)
                    sighting.worked_on = previous in WORKS and _completes(scan, first)
                if passage.headline and weight > 2 and _names_activity(sighting):
                    weight *= HEADLINE_DECAY


def _names_activity(sighting: Occurrence) -> bool:
    return any(sense.scheme == "naf" and sense.kind != "cue" for sense in sighting.senses)


def _completes(scan: Scan, index: int) -> bool:
    return scan.between(index - 1, index).lstrip()[:1] in ("d", "D", "")


def _yield_to_longer(sighting: Occurrence, others: list[Match[Phrase]], seen: Survey) -> None:
    """The longer phrase wins: "peinture" in "peinture automobile" is no house painting."""
    match = sighting.match
    for other in others:
        if other is match or (len(match.positions) > 1 and not set(match.positions).issubset(other.positions)):
            continue
        longer, senses = other.values[0], sighting.senses
        if longer.excludes and other.quality >= STRETCHED:
            lost = [sense for sense in senses if not longer.excludes.isdisjoint((sense.concept, sense.official))]
            if lost:
                why = f'part of "{seen.scan.text[other.start : other.end]}", which means something else'
                seen.excluded.append(replace(sighting, senses=lost, reason=why))
                senses = [sense for sense in senses if sense not in lost]
        better = len(other.positions) > len(match.positions) or other.quality > match.quality
        if longer.hides and better and other.quality >= min(STRETCHED, match.quality):
            senses = [
                sense
                for sense in senses
                if sense.scheme not in longer.hides
                or sense.origin == "user"
                or (sense.official in longer.names and sense.concept != sense.official)
                or not sense.scored
            ]
        sighting.senses = senses
