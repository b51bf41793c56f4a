"""Whether a number or a profile is given for a named person."""

import re
from collections.abc import Sequence
from typing import Literal

from extractors.model import Surroundings
from extractors.roles.people.roster import Roster
from extractors.text.patterns import PatternFile
from ontologies.text import flatten

_CARD_LINE = 90  # characters; a longer line is a sentence, not part of someone's card
_LONGEST_GAP = 130  # from the name to the value, on one line
_VALUES = re.compile(r"\S+@\S+|(?:\+33|0) ?(?:\(0\) ?)?[1-9](?:[ .-]?\d\d){4}")
_FILE = PatternFile("roles/people")
_LABELS = _FILE.compile(r"([\W\d_]|\b<LABELS>\b)*+")
_DESK = _FILE.compile(r"\b<DESKS>\W*(tel\w*\W*)?\Z")
_THE_FIRMS = _FILE.compile("<FIRM_DETAILS>")
_NEW_SENTENCE = re.compile(r"(?<!\btel)(?<!\bport)(?<!\bmob)(?<=[a-z)]{3})[.!?] |^[.!?] ")
_REFERS_BACK = _FILE.compile(r"\b<REFERS_BACK>")
_OPENS_NAME = re.compile(r" ?(?:[(,:-]|pour|et|en)? ?(?:(?:demand|joindre|contact|portable de|ligne de)\w* ?:? ?)?")
_OWN_VALUE_FOLLOWS = re.compile(r"[^\d)]{0,60}(?:\+33|0) ?\d")


def holder(surroundings: Sequence[Surroundings], roster: Roster, mobile: bool) -> Literal["firm", "person", "both"]:
    """Whom the value is given for. It is "both" when the firm also gives it plainly as its own.

    For a mobile, one plain occurrence does not show that, unless it is in the header or the footer.
    """
    held = [each for each in surroundings if _is_held(each, roster, mobile)]
    plain = [each for each in surroundings if each not in held]
    # A legal notice gives the firm's usual number as its publisher's.
    if not held or (plain and all(each.place == "legal" for each in held)):
        return "firm"
    claimed = any(each.place == "banner" for each in plain) or len(plain) > (len(held) if mobile else 0)
    return "both" if claimed else "person"


def _is_held(around: Surroundings, roster: Roster, mobile: bool) -> bool:
    return _named_after_it(around.after, roster, mobile) or _named_before_it(around, roster, mobile)


def _named_after_it(after: str, roster: Roster, mobile: bool) -> bool:
    """As in "06… (Nadia)"; but in "05… - Nadia : 06…" the name goes with the next number."""
    if mobile and after.startswith("\n"):
        after = after[1:]
    opening = _OPENS_NAME.match(flatten(after))
    names = roster.spans(after) if opening else []
    return bool(opening and names and names[0][0] <= opening.end() and not _OWN_VALUE_FOLLOWS.match(after, names[0][1]))


def _named_before_it(around: Surroundings, roster: Roster, mobile: bool) -> bool:
    names = roster.spans(around.before)
    if not names:
        return False
    start, end = names[-1]
    gap = _VALUES.sub("0", flatten(around.before[end:]))
    if _THE_FIRMS.search(gap):
        return False
    if roster.names_the_firm(gap) and (roster.sole_trader or not mobile):
        return False
    first, *lines = gap.split("\n")
    if _DESK.search(gap) and ("0" in gap or not (mobile or (not lines and first.startswith((",", " ("))))):
        return False
    if not lines:
        ended = _NEW_SENTENCE.search(first) and not _REFERS_BACK.search(first)
        return len(first) <= _LONGEST_GAP and (mobile or not ended)
    if around.place == "legal" and not mobile:
        return False  # a legal notice names the manager, then gives the firm's details
    named = around.before[around.before.rfind("\n", 0, start) + 1 : end] + first
    card = [named] if mobile else [named, *lines]
    return all(len(line) <= _CARD_LINE for line in card) and bool(_LABELS.fullmatch(lines[-1]))
