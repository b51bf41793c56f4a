"""The `.fr` names that may be a firm's: its guesses that AFNIC lists, and the names that hold its rare words."""

import re
from collections.abc import Iterator
from functools import lru_cache

from extractors.matching.firm_names import COMPANY_FORMS, SMALL_WORDS, FirmName, trade_words
from extractors.text.wordlists import data_table, split_words
from kg.sources.open_lists.afnic import FrNames
from kg.sources.websites.firms import Firm
from kg.sources.websites.guessing import MAX_NAMES, weighted_hosts
from kg.sources.websites.guessing.firms import is_plain_word
from kg.sources.websites.guessing.spelling import WEIGHTS, Setting, significant

LISTED = WEIGHTS["registered"]
NEUTRAL = SMALL_WORDS | COMPANY_FORMS | frozenset(split_words(LISTED["neutral_words"]))
SHORTEST_START = 4  # letters, for the start of a word to stand for it: "elec"
_TRADES = [
    (code[:2], word)
    for code, words in data_table("trade_words")["by_activity"].items()
    for word in split_words(words)
    if len(word) > SHORTEST_START and word not in NEUTRAL
]
_DEPARTMENT = re.compile(r"(?<!\d)\d\d(?!\d)")


def registered_hosts(firm: Firm, names: FrNames, limit: int) -> list[str]:
    """Best first. A name that exists is the likelier to be the firm's, the fewer strangers would think of it."""
    setting, weights = Setting.of(firm), dict[str, float]()
    places = [place for place in (*significant(setting.town), setting.department) if place]
    guessed = [(host, weight) for host, weight in weighted_hosts(firm, LISTED["guesses"]) if names.has(host)]
    for host, weight in (*guessed, *_holders(firm, setting, names)):
        label = host.partition(".")[0].replace("-", "")
        weight *= LISTED["each_letter"] ** (min(len(label), LISTED["long_label"]) - LISTED["long_label"])
        weight *= LISTED["with_place"] if any(place in label for place in places) else 1
        weights[host] = max(weights.get(host, 0), weight)
    likely = [host for host, weight in weights.items() if weight >= LISTED["least"]]
    return sorted(likely, key=lambda host: (-weights[host], host))[:limit]


def _holders(firm: Firm, setting: Setting, names: FrNames) -> Iterator[tuple[str, float]]:
    """The names that hold one of the firm's own words, weighed by how much of the rest the firm explains."""
    own = [FirmName.of(name) for name in firm.names[:MAX_NAMES]]
    local = {*significant(setting.town), *significant(setting.department_name), *significant(setting.region)}
    trades = {part for code in firm.activities for trade in trade_words(code) for part in trade.split("-")}
    clues = {*(word for name in own for word in name.words), *local, *trades, setting.department} - NEUTRAL - {""}
    rare = {word for name in own for word in (*name.key_words, "".join(name.key_words))} - local - NEUTRAL
    for word in sorted(rare):
        if not (labels := _holding(names, word)):
            continue
        others = {clue for clue in clues if clue not in word}
        starts = {clue[:end] for clue in others for end in range(SHORTEST_START, len(clue))}
        telling, is_plain = others | starts, is_plain_word(word)
        is_rare = len(labels) <= LISTED["few_names"] and not is_plain
        for label in labels:
            before, _, after = label.partition(".")[0].partition(word)
            if not (is_rare or any(clue in label for clue in others) or label[: len(word)] == word or not after):
                continue
            pieces = re.split("-", f"{before}-{after}")
            counts = [_clues_in(piece, telling) for piece in pieces]
            if None not in counts:
                # With no clue, it is the word alone: the firm's if the word is its whole name, or is rare.
                found = min(sum(filter(None, counts)) - is_plain, len(LISTED["explained"]) - 1)
                if found > 0 or is_rare:
                    yield f"{label}.fr", LISTED["explained"][found]
            elif is_rare and not _is_anothers(f"{before}-{after}", firm, telling):
                yield f"{label}.fr", LISTED["unexplained"] / len(labels)


@lru_cache(maxsize=256)
def _holding(names: FrNames, word: str) -> list[str] | None:
    return names.index.holding(word, LISTED["many_names"])


def _clues_in(text: str, telling: set[str]) -> int | None:
    """How many `telling` words it is made of, besides neutral ones; None if something else is left."""
    best: list[int | None] = [0] + [None] * len(text)
    for start in range(len(text)):
        if (count := best[start]) is not None:
            for end in range(start + 1, len(text) + 1):
                if (piece := text[start:end]) in telling or piece in NEUTRAL:
                    best[end] = max(best[end] or 0, count + (piece in telling))
    return best[-1]


def _is_anothers(rest: str, firm: Firm, telling: set[str]) -> bool:
    """It names another department, or a trade of another division of NAF and none of the firm's."""
    if not telling.issuperset(_DEPARTMENT.findall(rest)):
        return True
    named = {division for division, word in _TRADES if word in rest and word not in telling}
    return bool(named and firm.activities) and named.isdisjoint(code[:2] for code in firm.activities)
