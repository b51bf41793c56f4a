"""Whether words that stand near each other make up a phrase, and how surely."""

import re
from itertools import pairwise

from extractors.text.morphology import ACTIONS, keys_of
from extractors.text.tokeniser import Scan
from extractors.text.wordlists import data_table

REACH = 6  # words that may stand between a phrase's rarest word and another of its words
EXACT, COORDINATED, STRETCHED, REORDERED = 1.0, 0.9, 0.75, 0.6

_BREAK = re.compile(r"[.!?;:|•·()\[\]–—>»«\n-](?:(?<!-)|(?<= -) )")
_LIST = re.compile(r" ?[,&/+]| (?:et|ou|ET|OU|Et|Ou)\b")
_COMPLEMENT = re.compile(r"\s+(?:de|d|du|des|en|à|a|pour)\b", re.IGNORECASE)
_PLAIN_GAPS = frozenset((" ", "-", "/", " de ", " d'", " d’", " en ", " à ", " des ", " du ", " de la ", " de votre "))
_TIGHT = re.compile(r" *[-:/à]? *")
_NOT_MODIFIERS = keys_of(data_table("morphology")["not_modifiers"])


def place(key: tuple[str, ...], scan: Scan, anchor: int) -> tuple[tuple[int, ...], float] | None:
    """Where the phrase's words stand around the anchor, and how well they hold together."""
    keys, pivot = scan.keys, key.index(scan.keys[anchor])
    positions = [anchor]
    try:
        for word in key[pivot + 1 :]:
            positions.append(keys.index(word, positions[-1] + 1, anchor + REACH + 1))
        for word in reversed(key[:pivot]):
            positions.insert(0, positions[0] - 1 - keys[max(0, anchor - REACH) : positions[0]][::-1].index(word))
    except ValueError:
        return _reordered(key, scan, anchor)
    quality = min([link(scan, *pair) for pair in pairwise(positions)])
    return (tuple(positions), quality) if quality else _reordered(key, scan, anchor)


def link(scan: Scan, first: int, second: int) -> float:
    """How surely the second word completes the first; 0 if it does not."""
    gap = scan.between(first, second)
    if gap in _PLAIN_GAPS:
        return EXACT
    head, inserted = scan.keys[first], scan.keys[first + 1 : second]
    if not _NOT_MODIFIERS.isdisjoint(inserted) or (len(inserted) > 2 and head not in ACTIONS) or _BREAK.search(gap):
        return 0.0
    listed = _LIST.search(gap)
    if not inserted:
        return EXACT if not listed else 0.0 if head in ACTIONS else STRETCHED
    if not listed:
        if head in ACTIONS:  # "réfection complète de toiture", "pose de vos nouvelles fenêtres"
            return STRETCHED if len(inserted) <= 2 and ACTIONS.isdisjoint(inserted) else 0.0
        return STRETCHED if len(inserted) == 1 and scan.between(first, first + 1).isspace() else 0.0
    last_gap = scan.between(second - 1, second)
    if head in ACTIONS and ACTIONS.issuperset(inserted):  # "pose et réparation de gouttières"
        return 0.0 if _LIST.search(last_gap) else COORDINATED
    if ACTIONS.isdisjoint(inserted) and _LIST.search(last_gap):
        if _COMPLEMENT.match(gap):  # "pose de gouttières et de chéneaux"
            return COORDINATED if len(inserted) <= 2 else STRETCHED
        if len(inserted) == 1 and scan.between(first, first + 1).isspace() and _LIST.fullmatch(last_gap.rstrip()):
            return STRETCHED  # "peinture intérieure et extérieure"
    return 0.0


def _reordered(key: tuple[str, ...], scan: Scan, anchor: int) -> tuple[tuple[int, ...], float] | None:
    """The same words side by side in another order: "zingueur couvreur", "Toiture : pose", "gîte à louer"."""
    size = len(key)
    for start in range(max(0, anchor - size + 1), anchor + 1):
        written = scan.keys[start : start + size]
        if written[0] in key and sorted(written) == sorted(key) and tuple(written) != key:
            gaps = [scan.between(index, index + 1) for index in range(start, start + size - 1)]
            if all(_TIGHT.fullmatch(gap) or (size > 2 and _link_is_plain(gap)) for gap in gaps):
                return tuple(range(start, start + size)), REORDERED
    return None


def _link_is_plain(gap: str) -> bool:
    return not _BREAK.search(gap) and "," not in gap
