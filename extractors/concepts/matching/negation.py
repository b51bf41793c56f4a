"""Negation scopes: the stretches of a line in which a trade is someone else's, or nobody's."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import repeat
from operator import attrgetter

from msgspec import Struct

from extractors.text.morphology import is_who, keys_of
from extractors.text.patterns import PatternFile, arranged
from extractors.text.phrase_matcher import matching_key

# In characters.
CREDIT_LENGTH, NOTICE_LENGTH, SUBJECT_LENGTH = 200, 1200, 60
OPENING_LENGTH = 30  # of an opening before its trigger word, or after the start of the phrase that it governs
LONGEST_SCOPE = 220  # it otherwise lasts until its clause ends
BRIEF_SCOPE, NEXT_WORD_ONLY = 25, 2

MOST_NESTED = 3  # scopes that may still be open at a phrase

_FILE = PatternFile("concepts/negation")
_OPENINGS, _KINDS = arranged([(kind, _FILE.source(wordings)) for kind, wordings in _FILE.table["openings"].items()])
_OPENING = re.compile(rf"[ '’(«“\"/.,:;–—-]{_OPENINGS}")
_DENIAL = _FILE.compile("<DENIALS>")
_SUBJECT = re.compile(r"[^.!?;:]+$")
_CLAUSE_END = re.compile(r"[.!?;|•]|\b(?:mais|nous|je|uniquement|seulement|en revanche)\b", re.IGNORECASE)
_SHORT_END = re.compile(r"[,:(–—]|\s-\s|\b(?:et|notre|votre|pour|qui)\b")
_REASONS = {
    "negated": "the site says it does not do this",
    "others": "said of a client or partner",
    "addressed": "said of a client or partner",
    "nearby": "said of another business",
}
# The regular expression is slow beside a set: it only runs on a line that holds one of its words.
_TRIGGERS = frozenset(matching_key(_FILE.table["negation_triggers"]))
_SMALL_TRIGGERS = [re.compile(p) for p in (r"our \w+s\b", "hez ", "vice des", "dresse aux", "aide les", "nseille les")]

_BOILERPLATE, _CREDIT = _FILE.compile("<NOTICES>", re.IGNORECASE), _FILE.compile("<CREDITS>", re.IGNORECASE)
_NOTICE_WORDS, _CREDIT_WORDS = keys_of(_FILE.table["notice_triggers"]), keys_of(_FILE.table["credit_triggers"])
TRIGGER_WORDS = _TRIGGERS | _NOTICE_WORDS | _CREDIT_WORDS
_START = attrgetter("start")


class NegationScope(Struct, gc=False):
    """A stretch of a line in which phrases do not count, and why."""

    start: int
    end: int
    reason: str
    people_only: bool = False  # "pour les restaurants" names clients; "pour les travaux de toiture" does not


def negation_scopes(text: str, words: Iterable[str], end: int, start: int = 0) -> list[NegationScope]:
    """The stretches of a line in which a phrase does not speak of the site's owner, in order, up to `end`.

    `words` are the keys of the line's words. Every scope has one of `TRIGGER_WORDS` or of `small_triggers`: `start` may
    tell where the first is.
    """
    keys = TRIGGER_WORDS.intersection(words)
    if len(text) < NOTICE_LENGTH and not _NOTICE_WORDS.isdisjoint(keys) and _BOILERPLATE.search(text):
        return [NegationScope(0, len(text), "in a privacy or cookie notice")]
    found = []
    if start < end + OPENING_LENGTH and (
        not _TRIGGERS.isdisjoint(keys) or any(map(re.Pattern.search, _SMALL_TRIGGERS, repeat(text)))
    ):
        line = " " + text[: end + OPENING_LENGTH].replace("İ", "I").lower()
        opening = _OPENING.search(line, max(0, start - OPENING_LENGTH))
        while opening:
            found.append(_scope(text, opening))
            opening = _OPENING.search(line, opening.end() - 1)
    if "ne" in keys or "n" in keys:
        found += [NegationScope(denial.start(), denial.end(), _REASONS["negated"]) for denial in _denials(text)]
        found.sort(key=_START)
    short = len(text) < CREDIT_LENGTH and (":" in text or " par" in text or " by" in text or "ite " in text)
    if short and not _CREDIT_WORDS.isdisjoint(keys) and (credit := _CREDIT.search(text)):
        found = [scope for scope in found if scope.end <= credit.start()]
        found.append(NegationScope(credit.start(), len(text), "in the credits of the site's maker"))
    return found


def small_triggers(text: str) -> Iterator[int]:
    """Where a scope may open with small words, which have no key."""
    return (match.start() + 1 for pattern in _SMALL_TRIGGERS for match in pattern.finditer(text))


def _denials(text: str) -> Iterator[re.Match[str]]:
    """Subjects of sentences such as "La maçonnerie ne fait pas partie de nos prestations"."""
    for denial in _DENIAL.finditer(text):
        if subject := _SUBJECT.search(text, max(0, denial.start() - SUBJECT_LENGTH), denial.start()):
            yield subject


def negation_reason(found: list[NegationScope], text: str, start: int, first_word_end: int) -> str:
    """Why the phrase that starts there does not count, or ""."""
    last = bisect_right(found, start, key=_START)
    for scope in found[max(0, last - MOST_NESTED) : last]:
        if start < scope.end and (not scope.people_only or _names_people(text, scope, start, first_word_end)):
            return scope.reason
    return ""


def _names_people(text: str, scope: NegationScope, start: int, end: int) -> bool:
    plural = text[end - 1] in "sS" or text[scope.start - len("êtes ") : scope.start].lower() == "êtes "
    return plural and is_who(text[start:end])


def _scope(text: str, opening: re.Match[str]) -> NegationScope:
    kind = _KINDS[(opening.lastindex or 0) - 1]
    start, wording = opening.end() - 1, opening[0][1:]  # it was sought after a leading space
    end = min(len(text), start + LONGEST_SCOPE)
    if stop := _CLAUSE_END.search(text, start, end):
        end = stop.start()
    if (kind == "nearby" and "après" not in wording) or wording.startswith(("pas d", "sans", "notre part", "un part")):
        stop = _SHORT_END.search(text, start, end)
        length = NEXT_WORD_ONLY if wording.startswith(("ancien", "sans")) else BRIEF_SCOPE
        end = min(stop.start() if stop else end, start + length)
    return NegationScope(start, end, _REASONS[kind], kind == "addressed")
