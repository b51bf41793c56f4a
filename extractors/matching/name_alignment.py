"""Pairs the words of a typed name with those of a registered one, and prices each liberty taken to do so."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import OSA, LCSseq

from extractors.matching.firm_names import (
    COMPANY_FORMS,
    LEGAL_FORMS,
    LONGEST_NAME,
    SMALL_WORDS,
    FirmName,
    expanded_words,
)
from extractors.matching.numerals import in_digits
from extractors.matching.rarity import GIVEN_NAMES, PEOPLES_NAMES, Rarity, is_everyday
from extractors.text.wordlists import data_table, split_words

_TABLE = data_table("linkage")
_COST, _SLIP = _TABLE["spelling"], _TABLE["slips"]
_SHORT_FORMS = {full: split_words(shorts) for full, shorts in _TABLE["abbreviations"].items()}
IN_FULL = {
    short: [full for full, own in _SHORT_FORMS.items() if short in own]
    for shorts in _SHORT_FORMS.values()
    for short in shorts
}
_PER_LETTER = _TABLE["rarity"]["per_letter_of_a_start"]
_USUAL_FORMS = split_words(_TABLE["words"]["usual_forms"])
LINKS = SMALL_WORDS.union(split_words(_TABLE["words"]["links"]))
MOST_WORDS = 24
_INITIALS, _SHORT_NAME, _TWO_SLIPS = 3, 7, 8  # letters
_LONGEST_ACRONYM = 10
_VOWEL = re.compile("[aeiouy]")
_ELIDES = re.compile(r"[aeiouyh\d]")
_DIGITS = re.compile(r"\d+")
_DOUBLED = re.compile(r"(.)\1+")


class Word(NamedTuple):
    text: str
    place: int
    optional: bool  # a small word, a legal form or a title
    is_form: bool

    @property
    def is_number(self) -> bool:
        return self.text.isdigit() or (len(self.text) > 1 and _number(self.text).isdigit())

    @property
    def is_initials(self) -> bool:
        """Or a number: one sign more or less makes it another firm's."""
        text = self.text
        if self.is_number or not _VOWEL.search(text):
            return True
        return len(text) < _INITIALS or (len(text) == _INITIALS and not is_everyday(text) and text not in PEOPLES_NAMES)


Words = Sequence[Word]


@lru_cache(maxsize=20_000)
def words_of(name: str) -> tuple[Word, ...]:
    """With spaced initials as one word: "Ets J. P. du Pont" gives (ets), jp, (du), pont."""
    kept = list(FirmName.of(name).plain)
    marked = []
    for text in expanded_words(name[:LONGEST_NAME])[: 2 * MOST_WORDS]:
        is_form = kept[:1] != [text]
        marked.append((text, is_form))
        del kept[: not is_form]
    merged = list(_with_initials_joined(marked))[:MOST_WORDS]
    texts = [text for text, _ in merged]
    found = [Word(text, at, is_form or _is_small(texts, at), is_form) for at, (text, is_form) in enumerate(merged)]
    return tuple(word._replace(optional=False) for word in found) if all(w.optional for w in found) else tuple(found)


def _with_initials_joined(marked: list[tuple[str, bool]]) -> Iterator[tuple[str, bool]]:
    letters = [len(text) == 1 and text.isalpha() and not is_form for text, is_form in marked]

    def is_in_run(at: int) -> bool:
        return letters[at] or (marked[at][0] == "et" and 0 < at < len(marked) - 1 and letters[at - 1] & letters[at + 1])

    for in_run, places in groupby(range(len(marked)), is_in_run):
        run = [marked[at] for at in places]
        initials = "".join(text for text, _ in run if text != "et")
        if in_run and len(run) > 1 and [text for text, _ in run] != ["a", "l"]:
            yield initials, initials in COMPANY_FORMS
        else:
            yield from run


def _is_small(texts: list[str], at: int) -> bool:
    """A lone "d", "l" or "a" is an initial where French would not have it: "L Martin", "A Dupont"."""
    text, following = texts[at], texts[at + 1] if at + 1 < len(texts) else ""
    if len(text) > 1 or text not in LINKS:
        return text in LINKS
    if text == "a":
        return bool(following) and (following in LINKS or (at > 0 and texts[at - 1] not in LEGAL_FORMS))
    return bool(_ELIDES.match(following))


@dataclass
class Alignment:
    """`typed` and `known` hold the words that are still unpaired."""

    typed: list[Word]
    known: list[Word]
    rarity: Rarity
    is_squeezed: bool  # the known name fills the registry's field, so any of its words may be shortened
    shared: float = 0  # the rarity of the paired words
    cost: float = 0
    places: list[tuple[int, int]] = field(default_factory=list)  # of the last words of each pair

    def pair(self, typed: Words, known: Words, cost: float, shared: float) -> None:
        self.typed = [word for word in self.typed if word not in typed]
        self.known = [word for word in self.known if word not in known]
        self.cost += cost
        if shared and typed and known:
            self.shared += shared
            self.places.append((typed[-1].place, known[-1].place))

    def worth(self, words: Words) -> float:
        return sum(self.rarity.bits(word.text, 1) for word in words if not word.optional)


def telling(words: Words) -> list[Word]:
    return [word for word in words if not word.optional]


def spelt(words: Words) -> str:
    return "".join(word.text for word in words)


def align(typed: Words, known: Words, rarity: Rarity, is_squeezed: bool = False) -> Alignment:
    """The surest pairings are made first."""
    found = Alignment(list(typed), list(known), rarity, is_squeezed)
    if spelt(typed) == spelt(known) or spelt(telling(typed)) == spelt(telling(known)):
        found.pair(telling(typed), telling(known), 0, found.worth(telling(known)))
    else:
        for step in (_same_words, _joined_words, _variants, _acronyms, _misspelt_run):
            if telling(found.typed) or telling(found.known):
                step(found)
        _repeated_acronyms(found, typed, known)
        _misspelt_small_words(found, typed)
    if [place for _, place in sorted(found.places)] != sorted(place for _, place in found.places):
        found.cost += _COST["reordered"]
    if _links(typed) != _links(known):
        found.cost += _COST["small_words"]
    return found


def _links(words: Words) -> list[str]:
    return [word.text for word in words if word.optional and not word.is_form]


def _same_words(found: Alignment) -> None:
    for word in found.typed:
        for other in found.known:
            if word.text == other.text and not (word.optional and other.optional):
                found.pair([word], [other], 0, found.worth([other]))
                break


def _runs(words: Words, joined: str) -> Iterator[Words]:
    """Of two words or more that follow each other, and may make up the joined one."""
    for start in (at for at, word in enumerate(words) if joined.startswith(word.text)):
        for end in range(start + 1, len(words)):
            if words[end].place - words[start].place != end - start or not (
                words[end].optional or words[end].text in joined
            ):
                break
            yield words[start : end + 1]


def _joined_words(found: Alignment) -> None:
    """As in "Euro Press" for "Europress", either way round."""
    for flipped in (False, True):
        for word in telling(found.known if flipped else found.typed):
            runs = _runs(found.typed if flipped else found.known, word.text)
            if run := next((run for run in runs if word.text in (spelt(run), spelt(telling(run)))), None):
                typed, known = (run, [word]) if flipped else ([word], run)
                found.pair(typed, known, 0, found.worth(known))


def _variants(found: Alignment) -> None:
    """Abbreviations, inflections and slips, the cheapest first."""
    options = [
        (cost, word, other)
        for word in found.typed
        for other in found.known
        if (cost := _variant_cost(word, other, found)) is not None
    ]
    for cost, word, other in sorted(options, reverse=True):
        if word in found.typed and other in found.known:
            short, full = sorted((word.text, other.text), key=len)
            shared = min(found.rarity.bits(one, 1) for one in (short, full))
            if len(full) - len(short) > 1 and short not in IN_FULL:
                shared = min(shared, len(short) * _PER_LETTER)
            found.pair([word], [other], cost, shared)


def _variant_cost(word: Word, other: Word, found: Alignment) -> float | None:
    typed, known = word.text, other.text
    short, full = sorted((typed, known), key=len)
    if typed in IN_FULL.get(known, ()) or known in IN_FULL.get(typed, ()):
        return float(_COST["known_abbreviation"])
    if word.optional or other.optional:
        return None
    if found.is_squeezed and len(known) >= _INITIALS and typed.startswith(known) and is_everyday(typed):
        return float(_COST["known_abbreviation"])
    costs = [_slip_cost(typed, known, found.rarity), _abbreviation_cost(short, full) if short[0] == full[0] else None]
    if _number(typed) == known or _number(known) == typed:
        costs.append(_COST["known_abbreviation"])
    return max((cost for cost in costs if cost is not None), default=None)


@lru_cache(maxsize=20_000)
def _number(text: str) -> str:
    return "".join(in_digits([text]))


def _abbreviation_cost(short: str, full: str) -> float | None:
    if not full.isalpha() or _number(full).isdigit() or len(short) == len(full):
        return None
    kind = None
    if len(short) == 1:
        kind = "initial" if full in GIVEN_NAMES else "other_initial" if len(full) > _INITIALS else None
    elif full in (f"{short}s", f"{short}x") or (full == f"{short}e" and is_everyday(short) and is_everyday(full)):
        kind = "inflected" if len(short) >= _INITIALS and _VOWEL.search(short) else None
    elif short in PEOPLES_NAMES or (len(full) - len(short) == 1 and len(short) < _SHORT_NAME):
        kind = None
    elif full.startswith(short):
        sure = is_everyday(full) and len(short) >= _INITIALS
        kind = (
            "doubtful_abbreviation" if not sure else "abbreviation" if len(short) > _INITIALS else "short_abbreviation"
        )
    elif short[-1] == full[-1] and len(short) >= _INITIALS and LCSseq.similarity(short, full) == len(short):
        kind = "short_abbreviation" if is_everyday(full) and not is_everyday(short) else None
    return _COST[kind] if kind else None


def _slip_cost(typed: str, known: str, rarity: Rarity, most: int = 2) -> float | None:
    allowed = most if min(len(typed), len(known)) >= _TWO_SLIPS else 1
    if (slips := OSA.distance(typed, known, score_cutoff=allowed)) > allowed:
        return None
    longest, numbers = max(len(typed), len(known)), [_DIGITS.findall(_number(one)) for one in (typed, known)]
    if longest <= _INITIALS or numbers[0] != numbers[1] or GIVEN_NAMES.issuperset((typed, known)):
        return float(_SLIP["most"])
    is_fumbled = sorted(typed) == sorted(known) or _DOUBLED.sub(r"\1", typed) == _DOUBLED.sub(r"\1", known)
    cost = min(rarity.bits(typed) - _SLIP["certain"], 0) + _SLIP["swapped_or_doubled"] * is_fumbled
    cost = min(cost + _SLIP["in_common_word"] * rarity.is_frequent(known), _SLIP["least"])
    cost += (slips - 1) * _SLIP["second_slip"]
    # Names that differ by a letter abound (Minot, Vinot, Minet), where everyday words do not.
    if not is_fumbled and not (is_everyday(known) and longest > _SHORT_NAME):
        is_replaced = len(typed) == len(known) and longest <= _SHORT_NAME
        cost += _SLIP["first_letter"] if typed[0] != known[0] else _SLIP["replaced_letter"] * is_replaced
    return float(max(cost, _SLIP["most"]))


def _spelt_out(acronym: str, words: Words) -> Words | None:
    """The run of words whose initials these are. Small words and legal forms may give theirs or not."""
    if not 1 < len(acronym) <= _LONGEST_ACRONYM:
        return None
    for start in (at for at, word in enumerate(words) if word.text[0] == acronym[0]):
        rests = {acronym}  # what may be left to spell
        for end, word in enumerate(words[start:], start):
            if not rests or word.place - words[start].place != end - start:
                break
            initial = word.text if word.text.isdigit() else word.text[0]
            given = {rest.removeprefix(initial) for rest in rests if rest.startswith(initial)}
            if "" in given and end > start and not word.optional:
                return words[start : end + 1]
            rests = given | rests if word.optional else given
    return None


def _acronyms(found: Alignment) -> None:
    for flipped in (False, True):
        for word in telling(found.known if flipped else found.typed):
            if run := _spelt_out(word.text, found.typed if flipped else found.known):
                cost = _COST["acronym"][min(len(word.text) - 2, len(_COST["acronym"]) - 1)]
                if all(one.text in GIVEN_NAMES for one in run):
                    cost = _COST["initial"]
                typed, known = (run, [word]) if flipped else ([word], run)
                found.pair(typed, known, cost, found.worth([word]))


def _repeated_acronyms(found: Alignment, typed: Words, known: Words) -> None:
    """In "AREC Atelier Restauration Études Conseil", the first word repeats the others."""
    for whole, unpaired in ((typed, found.typed), (known, found.known)):
        paired = [word for word in whole if word.optional or word not in unpaired]
        for word in telling(unpaired):
            if len(word.text) >= _INITIALS and _spelt_out(word.text, paired):
                found.pair([word] if whole is typed else [], [] if whole is typed else [word], _COST["repeated"], 0)


def _misspelt_run(found: Alignment) -> None:
    """A slip, where the spaces differ too."""
    typed, known = telling(found.typed), telling(found.known)
    if not (typed and known) or len(typed) == len(known):
        return
    if (cost := _slip_cost(spelt(typed), spelt(known), found.rarity, most=1)) is not None:
        sides = (typed, spelt(known)), (known, spelt(typed))
        in_initials = any(word.is_initials and word.text not in other for own, other in sides for word in own)
        found.pair(typed, known, _SLIP["most"] if in_initials else cost, found.worth(known))


def _misspelt_small_words(found: Alignment, typed: Words) -> None:
    """As in "Sral Dupont" and "Café dse Arts". A short one may as well be someone's initials."""
    present = {word.text for word in typed}
    lacking = [other.text for other in found.known if other.optional and other.text not in present]
    for word in telling(found.typed):
        text, is_long = word.text, len(word.text) > _INITIALS
        may_be_form = is_long and word in (typed[0], typed[-1]) and present.isdisjoint(COMPANY_FORMS)
        forms = _USUAL_FORMS if may_be_form and not (is_everyday(text) or text in PEOPLES_NAMES) else ()
        if any(OSA.distance(text, other, score_cutoff=1) <= 1 for other in (*lacking, *forms)):
            found.pair([word], [], _COST["misspelt_small_word" if is_long else "misspelt_short_word"], 0)
