"""Every phrase seen on a site, with the senses that its sentence leaves open."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from extractors.concepts.frames import SUPPLIES, frames, framing, supplied_to, voice
from extractors.concepts.matcher import Match, Scan
from extractors.concepts.passages import Passage
from extractors.concepts.senses import Lexis, Phrase, Sense
from extractors.concepts.words import WORKS, accents_agree

QUOTE_LENGTH = 240
CREDIT_LENGTH = 200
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
    worked_on: bool = False  # it completes an action: "pose de ..."
    reason: str = ""  # why it does not count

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
            for word in scan.distinct:
                weights[word] += passage.weight
    return seen


def _sort_out(passage: Passage, scan: Scan, matches: list[Match[Phrase]], seen: Survey) -> None:
    around: dict[int, list[Match[Phrase]]] = {}
    for match in matches:
        if len(match.positions) > 1 or match.values[0].excludes:
            for position in match.positions:
                around.setdefault(position, []).append(match)
    naming = not passage.aside and any(match.values[0].names for match in matches)
    found = frames(scan, len(passage.text) < CREDIT_LENGTH) if naming else []
    weight = passage.weight
    for match in sorted(matches, key=lambda match: match.start) if passage.headline else matches:
        first = match.positions[0]
        reason = passage.aside or (found and framing(found, passage.text, match.start, scan.spans[first][1]))
        if naming and not reason and first and scan.keys[first - 1] in SUPPLIES and match.values[0].names:
            reason = supplied_to(scan, first, match.values[0])
        for phrase in match.values:
            senses = phrase.senses
            if phrase.word and not accents_agree(passage.text[match.start : match.end], phrase.word):
                continue
            if reason:
                if phrase.names:
                    seen.refused.append(Sighting(phrase, senses, passage, scan, match, 0.0, reason=reason))
                continue
            if first in around:
                senses, excluder = _open_senses(phrase, match, around[first])
                if excluder is not None:
                    why = f'part of "{passage.text[excluder.start : excluder.end]}", which means something else'
                    lost = [sense for sense in phrase.senses if sense not in senses]
                    seen.refused.append(Sighting(phrase, lost, passage, scan, match, 0.0, reason=why))
            if senses:
                worked_on = first > 0 and scan.keys[first - 1] in WORKS and _completes(scan, first)
                force = weight * match.quality * (voice(scan, match) if phrase.names else 1.0)
                seen.counted.append(Sighting(phrase, senses, passage, scan, match, force, worked_on))
                if passage.headline and weight > 2 and any(s.scheme == "naf" and s.kind != "cue" for s in senses):
                    weight *= HEADLINE_DECAY


def _completes(scan: Scan, index: int) -> bool:
    return scan.between(index - 1, index).lstrip()[:1] in ("d", "D", "")


def _open_senses(
    phrase: Phrase, match: Match[Phrase], others: list[Match[Phrase]]
) -> tuple[list[Sense], Match[Phrase] | None]:
    """The longer phrase wins: "peinture" in "peinture automobile" is no house painting."""
    senses, excluder = phrase.senses, None
    for other in others:
        longer = other.values[0]
        if other is match or not set(match.positions).issubset(other.positions):
            continue
        if longer.excludes and other.quality > 0.7:
            kept = [s for s in senses if s.concept not in longer.excludes and s.official not in longer.excludes]
            if len(kept) < len(senses) and phrase.names:
                excluder = other
            senses = kept
        better = len(other.positions) > len(match.positions) or other.quality > match.quality
        if longer.hides and better and other.quality >= min(0.75, match.quality):
            senses = [
                sense
                for sense in senses
                if sense.scheme not in longer.hides
                or sense.origin == "user"
                or (sense.official in longer.names and sense.concept != sense.official)
                or not sense.scored
            ]
    return senses, excluder
