"""The people known at one firm, so that a name met once is found again in any spelling, and the firm's is not."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations

from extractors.roles.people.lexicon import (
    ALL_FIRST_NAMES,
    JOBS,
    MAKERS,
    NEVER_NAMES,
    PARTICLES,
    ROLES,
    SURNAMES,
    TITLES,
    is_after_postcode,
    is_brand,
    is_everyday,
    is_first_name,
    is_name_like,
    is_named_after,
    is_place,
    is_town,
    letters,
    starts,
)
from extractors.roles.people.names import LONGEST_NAME, PersonMention, find_names
from ontologies.text import Folded, flatten

Span = tuple[int, int]

_TRADES = JOBS | ROLES
_SHORTEST_WORD = 3
_SHORTEST_GLUED = 7
_NEARBY = 40  # characters
_WORD = re.compile(r"[^\W\d_]+")
_WHOLE_WORD = re.compile(r"(?<![^\W\d_])[^\W\d_]+")
_IN_PROSE = re.compile(r"(?<![^\s('])[^\W\d_]+(?:$|\s|[.,;:!?)](?!\w))")
_WITHIN_A_NAME = re.compile(rf"[ ._-]{{1,2}}(?:(?:{'|'.join(sorted(PARTICLES))})[ '-]){{0,2}}")
_WORD_BEFORE = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)* \Z")
_COMPOUND_BEFORE, _COMPOUND_AFTER = re.compile(r"(?:[^\W\d_]+-)+\Z"), re.compile(r"(?:-[^\W\d_]+)*")
_MID_SENTENCE = re.compile(r"(?:\b[a-zà-ÿ]+[ '’]|[,:(] ?)\Z")
_LOCATIVE = re.compile(r"\b(?<!merci )(?<!ez )(?:a|sur|vers|pres de|autour de|commune de|ville de) \Z")


class Roster:
    """The people of one firm, and where a text names them.

    `managers` come from the registry; `kept` are phrases that name no one here: brands, streets, towns, hosts.
    """

    def __init__(
        self,
        managers: Iterable[str],
        firm_names: Iterable[str],
        kept: Iterable[str] = (),
        texts: Sequence[str] = (),
        sole_trader: bool = False,
    ) -> None:
        firm_names = list(firm_names)
        self._own = [set(_words(name)) for name in firm_names]
        self._own_words = set().union(*self._own)
        self.sole_trader = sole_trader
        self._kept = {f" {' '.join(_words(phrase))} " for phrase in (*firm_names, *kept)}
        self._texts = {text: Folded(text) for text in texts}
        self._found = {text: list(find_names(folded.text, folded.flat)) for text, folded in self._texts.items()}
        self._lower_case: dict[str, bool] = {}
        self.people: dict[tuple[str, ...], None] = {}
        self._known: set[str] = set()  # every word of their names
        self._telling: set[str] = set()  # those that name them wherever they stand
        self._capitalised: set[str] = set()  # those that do with a capital, within a sentence
        self._opening: set[str] = set()  # and at its start too
        for manager in managers:
            self._add(_words(manager), registered=True)
        for text, mentions in self._found.items():
            flat = self._texts[text].flat
            spans = [(start, end) for start, end, sure in mentions if sure]
            self.add(flat[start:end] for start, end in self._not_the_firms(flat, spans))

    def add(self, people: Iterable[str]) -> None:
        """Learns these names, so that each of their words is found again."""
        for person in people:
            self._add(_words(person), registered=False)

    def spans(self, text: str, sure_only: bool = False) -> list[Span]:
        """Where the text names private people, in order and apart from one another."""
        folded = self._texts.get(text) or Folded(text)
        spelt, flat = folded.text, folded.flat
        mentions: Iterable[PersonMention] = self._found[text] if text in self._found else find_names(spelt, flat)
        found = [(start, end) for start, end, sure in mentions if sure or not sure_only]
        private = self._not_the_firms(flat, [*found, *self._known_spans(spelt, flat)])
        return merged(folded.span(*span) for span in private)

    def is_spelt_in(self, label: str) -> bool:
        """Whether an address holds someone's name, even run into other letters."""
        joined = "".join(letters(label))
        return any(word in joined for word in self._telling if len(word) > _SHORTEST_WORD + 1)

    def is_the_firms_name(self, label: str) -> bool:
        """Whether the label spells exactly one of the firm's names, or a kept phrase."""
        return "".join(letters(label)) in {phrase.replace(" ", "") for phrase in self._kept}

    def names_the_firm(self, text: str) -> bool:
        """Whether the text holds a word of the firm's name that is no everyday word."""
        return any(is_name_like(word) and word in self._own_words for word in _words(text))

    def is_used_in_lower_case(self, word: str) -> bool:
        """Whether the site itself shows it to be an everyday word, outside any address."""
        if word not in self._lower_case:
            self._lower_case[word] = any(
                folded.text[start].islower() and _IN_PROSE.match(folded.flat, start, start + len(word) + 2)
                for folded in self._texts.values()
                for start in starts(folded.flat, word)
                if not folded.flat[start + len(word) : start + len(word) + 1].isalpha()
            )
        return self._lower_case[word]

    def _add(self, words: list[str], registered: bool) -> None:
        name = tuple(word for word in words if len(word) > 1 and word not in PARTICLES and word not in TITLES)
        if name in self.people or not 0 < len(name) <= LONGEST_NAME + 1 or self._is_own(name):
            return
        self.people[name] = None
        self._known.update(word for word in name if registered or word not in NEVER_NAMES)
        glued = (first + second for first, second in permutations(name, 2))
        self._telling.update(word for word in glued if len(word) >= _SHORTEST_GLUED and not is_everyday(word))
        for word in name:
            if len(word) < _SHORTEST_WORD or word in self._own_words or (word in NEVER_NAMES and word not in _TRADES):
                continue
            if not registered and word not in SURNAMES and (word in MAKERS or self.is_used_in_lower_case(word)):
                continue
            if not is_everyday(word) and word not in ALL_FIRST_NAMES and (registered or not is_town(word)):
                self._telling.add(word)
            elif registered or is_name_like(word):
                self._capitalised.add(word)
                is_surname = word in SURNAMES or word not in ALL_FIRST_NAMES
                if word not in _TRADES and (not is_everyday(word) or (registered and is_surname)):
                    self._opening.add(word)
        self._known |= self._telling

    def _known_spans(self, text: str, flat: str) -> Iterator[Span]:
        group: list[re.Match[str]] = []
        for start in sorted({start for word in self._known for start in starts(flat, word)}):
            if (word := _WHOLE_WORD.match(flat, start)) and word[0] in self._known:
                if group and not _WITHIN_A_NAME.fullmatch(flat, group[-1].end(), start):
                    yield from self._judged(text, flat, group)
                    group = []
                group.append(word)
        yield from self._judged(text, flat, group) if group else ()

    def _judged(self, text: str, flat: str, group: list[re.Match[str]]) -> Iterator[Span]:
        start, end, words = group[0].start(), group[-1].end(), {word[0] for word in group}
        floor = max(0, start - _NEARBY)
        whole = len(words) > 1 and any(words <= set(name) for name in self.people)
        if not (whole or words & self._telling):
            within = bool(words & self._capitalised and _MID_SENTENCE.search(text, floor, start))
            opening = any(not self.is_used_in_lower_case(word) for word in words & self._opening)
            if not (text[start].isupper() and (within or opening)):
                return
        before, after = _COMPOUND_BEFORE.search(flat, floor, start), _COMPOUND_AFTER.match(flat, end)
        first, last = before.start() if before else start, after.end() if after else end
        if (first, last) != (start, end) and is_place(flat[first:last]):
            return
        if not (_is_named_after(flat, start) or (len(words) == 1 and _is_the_town(flat, start, end))):
            yield start, end

    def _not_the_firms(self, flat: str, spans: list[Span]) -> Iterator[Span]:
        for start, end in spans:
            if not self._is_own(_words(flat[start:end])) and not self._is_kept(flat, start, end):
                yield start, end

    def _is_kept(self, flat: str, start: int, end: int) -> bool:
        name = f" {' '.join(_WORD.findall(flat, start, end))} "
        for phrase in self._kept:
            head, found, tail = phrase.partition(name)
            if found:
                before = " ".join(["", *_WORD.findall(flat, max(0, start - len(head) - _NEARBY), start)])
                after = " ".join([*_WORD.findall(flat, end, end + len(tail) + _NEARBY), ""])
                if before.endswith(head) and after.startswith(tail):
                    return True
        return False

    def _is_own(self, words: Sequence[str]) -> bool:
        """Both "Mme Kerjean" and "Z. Kerjean" are the firm Zoé Kerjean. "M. Martin" is not the SARL Martin."""
        name = {word for word in words if len(word) > 1 and word not in PARTICLES and word not in TITLES}
        marks = [word for word in words if word in TITLES or (len(word) == 1 and word not in PARTICLES)]
        for own in [self._own_words] if self.sole_trader else self._own:
            if name <= own:
                is_a_person = self.sole_trader or any(word in TITLES or word in ALL_FIRST_NAMES for word in own)
                initials = {word[0] for word in own}
                if not marks or (is_a_person and all(mark in TITLES or mark in initials for mark in marks)):
                    return True
        return False


def merged(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with those that touch or overlap made one."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _words(text: str) -> list[str]:
    return _WORD.findall(flatten(text))


def _is_named_after(flat: str, start: int) -> bool:
    """A surname may end a street's name or a brand: "rue Jean Moulin", "Saunier Duval"."""
    if is_named_after(flat, start) or is_brand(flat[start : start + _NEARBY]):
        return True
    before = _WORD_BEFORE.search(flat, max(0, start - _NEARBY), start)
    if before is None:
        return False
    if is_brand(flat[before.start() : start + _NEARBY]):
        return True
    word = before[0].strip()
    return (is_first_name(word) or word in PARTICLES) and is_named_after(flat, before.start())


def _is_the_town(flat: str, start: int, end: int) -> bool:
    placed = is_after_postcode(flat, start) or _LOCATIVE.search(flat, max(0, start - _NEARBY), start)
    return bool(placed) and is_place(flat[start:end])
