"""Every phrase seen on a site, with the senses that its sentence leaves open."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from extractors.concepts.frames import frames, framing
from extractors.concepts.matcher import STRETCHED, Match, Scan
from extractors.concepts.passages import Passage
from extractors.concepts.senses import Lexis, Phrase, Sense
from extractors.concepts.voice import SUPPLIES, supplied_to, voice
from extractors.concepts.words import WORKS, accents_agree

QUOTE_LENGTH = 240
HEADLINE_DECAY = 0.75  # a title names the main trade first

_SENTENCE_END = re.compile(r"[.!?]+\s+(?=[A-ZÀ-Ý«])")


@dataclass(slots=True, eq=False)
class Sighting:
    phrase: Phrase
    senses: list[Sense]
    passage: Passage
    scan: Scan
    match: Match[Phrase]
    weight: float
    reason: str = ""  # why it does not count
    worked_on: bool = False  # it completes an action: "pose de ..."

    @property
    def text(self) -> str:
        return self.passage.text[self.match.start : self.match.end]

    @property
    def quote(self) -> str:
        """Its sentence, cut between words if too long."""
        text, start, end = self.passage.text, self.match.start, self.match.end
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
    counted: list[Sighting] = field(default_factory=list)
    refused: list[Sighting] = field(default_factory=list)
    scans: list[tuple[Passage, Scan]] = field(default_factory=list)
    word_weights: dict[str, float] = field(default_factory=lambda: defaultdict(float))


def survey(passages: Sequence[Passage], lexis: Lexis) -> Survey:
    seen = Survey()
    matcher, weights = lexis.matcher, seen.word_weights
    for passage in passages:
        scan = matcher.scan(passage.text)
        if matches := matcher.matches(scan):
            _sort_out(passage, scan, matches, seen)
        if not passage.aside:
            seen.scans.append((passage, scan))
            weight = passage.weight
            for word in scan.distinct:
                weights[word] += weight
    return seen


def _sort_out(passage: Passage, scan: Scan, matches: list[Match[Phrase]], seen: Survey) -> None:
    around: dict[int, list[Match[Phrase]]] = {}
    last_named, several = -1, len(matches) > 1
    for match in matches:
        phrase = match.values[0]
        if phrase.names and match.start > last_named:
            last_named = match.start
        if several and (len(match.positions) > 1 or phrase.excludes):
            for position in match.positions:
                around.setdefault(position, []).append(match)
    found = frames(scan, last_named) if last_named >= 0 else []
    weight = passage.weight
    for match in sorted(matches, key=lambda match: match.start) if passage.headline else matches:
        first = match.positions[0]
        previous = scan.keys[first - 1] if first else ""
        for phrase in match.values:
            if phrase.word and not accents_agree(passage.text[match.start : match.end], phrase.word):
                continue
            sighting = Sighting(phrase, phrase.senses, passage, scan, match, weight * match.quality, passage.aside)
            if found and not sighting.reason:
                sighting.reason = framing(found, passage.text, match.start, scan.span(first)[1])
            if previous in SUPPLIES and not sighting.reason:
                sighting.reason = supplied_to(scan, first, phrase)
            if sighting.reason:
                seen.refused.append(sighting)
                continue
            if first in around and (len(around[first]) > 1 or around[first][0] is not match):
                _yield_to_longer(sighting, around[first], seen)
            if sighting.senses:
                seen.counted.append(sighting)
                if phrase.names and match.start:
                    sighting.weight *= voice(scan, match)
                    sighting.worked_on = previous in WORKS and _completes(scan, first)
                if passage.headline and weight > 2 and _names_activity(sighting):
                    weight *= HEADLINE_DECAY


def _names_activity(sighting: Sighting) -> bool:
    return any(sense.scheme == "naf" and sense.kind != "cue" for sense in sighting.senses)


def _completes(scan: Scan, index: int) -> bool:
    return scan.between(index - 1, index).lstrip()[:1] in ("d", "D", "")


def _yield_to_longer(sighting: Sighting, others: list[Match[Phrase]], seen: Survey) -> None:
    """The longer phrase wins: "peinture" in "peinture automobile" is no house painting."""
    match = sighting.match
    for other in others:
        if other is match or (len(match.positions) > 1 and not set(match.positions).issubset(other.positions)):
            continue
        longer, senses = other.values[0], sighting.senses
        if longer.excludes and other.quality >= STRETCHED:
            lost = [sense for sense in senses if not longer.excludes.isdisjoint((sense.concept, sense.official))]
            why = f'part of "{sighting.passage.text[other.start : other.end]}", which means something else'
            seen.refused += [replace(sighting, senses=lost, reason=why)] if lost else []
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
