"""People's names, remembered by digest and recognised however they are spelled."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import permutations
from typing import Literal

from extractors.roles.people.lexicon import PARTICLES, TITLES
from extractors.text.wordlists import FIRST_NAMES, word_group
from kg.core.urls import bare_host, is_local
from kg.curation.privacy.masking import Edit
from ontologies.errors import InputError
from ontologies.text import fold, short_digest

PREFIX = "sha256:"
MOST_WORDS = 6
LONGEST_WORD = 60
Form = Literal["full", "short", "bare"]  # Anne Roy; A. Roy or Mme Roy; Roy or Anne

_PARTICLES = PARTICLES - word_group("forgotten_names", "also_surnames")
_EVERYDAY_TITLES = word_group("forgotten_names", "everyday_titles")
_LINKS = word_group("forgotten_names", "links")
_STREETS = word_group("forgotten_names", "streets")
_SPACES = (" ", "\xa0")
_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\xad])*")
_GAP = re.compile(r"[\s._'’+(-]*|,\s*")
_TYPED = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f\s,.'’()‐-])+")
_KEPT_WORD = re.compile(r"(\*?)([^\W\d_]\d+\.[0-9a-f]{16})")
_KEPT_SITE = re.compile(r"@[0-9a-f]{16}")
_HOST_OR_MAILBOX = re.compile(r"[\w.-]{0,60}(?:@|\.[a-z]{2,})")


def _key(word: str) -> str:
    """The initial is needed for "A. Roy"; with the length, it spares hashing most of a page."""
    return f"{word[0]}{len(word)}.{short_digest(word)}"


def kept_name(typed: str) -> str:
    """How a name is remembered: a digest for each word, with a star on those that may be the surname."""
    if typed.lower().startswith(PREFIX):
        parts = typed[len(PREFIX) :].lower().split("+")
        if not all(_KEPT_WORD.fullmatch(part) or _KEPT_SITE.fullmatch(part) for part in parts):
            raise InputError(f"{typed} is not the digest of a name.")
        return typed.lower()
    written = _WORD.findall(typed) if _TYPED.fullmatch(typed) and not re.search(r"\.\w\w+\.|\w\w\.\w", typed) else []
    if written and fold(written[0]) in TITLES:
        written = written[1:]
    written = [word for word in written if len(word) > 1 and fold(word) not in _LINKS]
    if len(plain := [word for word in written if fold(word) not in _PARTICLES]) > 1:
        written = plain
    every = {fold(word) for word in written}
    if not 2 <= len(every) <= MOST_WORDS or re.search(r"[\s,]", typed.strip()) is None:
        raise InputError(f"{typed!r} is not a first name and a surname.")
    capitals = {fold(word) for word in written if word.isupper()}
    surnames = capitals if set() < capitals < every else every - FIRST_NAMES or every
    return PREFIX + "+".join(sorted(f"{'*' if word in surnames else ''}{_key(word)}" for word in every))


def known_at(kept: str, pages: Iterable[str]) -> str:
    """Notes the sites that are the person's, where half the name is enough to tell who is meant."""
    return "+".join([kept, *sorted(set(map(_site_key, pages)))])


@lru_cache(maxsize=64)
def _site_key(page: str) -> str:
    site = page.rpartition("/")[0] if is_local(page) else bare_host(page)
    return "@" + short_digest(site)


@dataclass(frozen=True)
class _Name:
    keys: frozenset[str]
    surnames: frozenset[str]
    sites: frozenset[str]

    @classmethod
    def of(cls, kept: str) -> "_Name":
        words = _KEPT_WORD.findall(kept)
        surnames = frozenset(key for star, key in words if star)
        return cls(frozenset(key for _, key in words), surnames, frozenset(_KEPT_SITE.findall(kept)))

    def initials(self, but: Collection[str]) -> set[str]:
        return {key[0] for key in self.keys.difference(but)}


@dataclass(frozen=True)
class _Word:
    start: int
    end: int
    written: str
    folded: str
    gap: str  # what stands between it and the word before

    @property
    def follows(self) -> bool:
        return bool(_GAP.fullmatch(self.gap))


@dataclass(frozen=True)
class WrittenName:
    form: Form
    words: list[tuple[int, int]]


@dataclass(frozen=True)
class Names:
    """The forgotten names, each as `kept_name` gives it."""

    kept: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.kept)

    def in_full(self, text: str) -> bool:
        return any(mention.form == "full" for mention in self.mentions(text))

    def shares_surname(self, text: str) -> bool:
        said = set(_WORD.findall(fold(text)))
        found = ((name, word, key) for name, words in self._present(said).items() for word, key in words.items())
        return any(word in said and key in name.surnames for name, word, key in found)

    def is_of(self, record: str) -> bool:
        """Whether a record is named after one, with no other first name that would make it someone else's."""
        said = set(_WORD.findall(fold(record)))
        own = {word for found in self._present(said).values() for word in found}
        return self.in_full(record) and FIRST_NAMES.isdisjoint(said - own)

    def in_address(self, address: str, page: str = "", *, even_bare: bool = False) -> bool:
        """Whether a mailbox's name or a profile's handle is made of one: `anne.roy`, `royanne33`, `aroy`."""
        if self.in_full(address):
            return True
        squeezed = "".join(_WORD.findall(fold(address)))
        parts = [squeezed, *_WORD.findall(fold(address))]
        for name, found in self._present(parts).items():
            for word, key in found.items():
                initials = name.initials(but=[key])
                rests = (part.replace(word, "", 1) for part in parts if part.startswith(word) or part.endswith(word))
                if key in name.surnames and any(0 < len(r) < len(name.keys) and set(r) <= initials for r in rests):
                    return True
                if squeezed == word and (even_bare or _site_key(page) in name.sites):
                    return True
        return False

    def mentions(self, text: str, page: str = "") -> list[WrittenName]:
        """A surname or a first name alone counts on the person's sites, and in a text that has the name in full."""
        if not self:
            return []
        site, words, mentions = _site_key(page), None, []
        for name, found in self._present(set(_WORD.findall(text))).items():
            if site in name.sites or name.surnames & set(found.values()):
                words = words or _words(text)
                seen = list(_Reader(name, found, words, text).mentions())
                named = site in name.sites or any(mention.form == "full" for mention in seen)
                mentions += [mention for mention in seen if named or mention.form != "bare"]
        return mentions

    def edits(self, text: str, mask: str, page: str, spared: Collection[str]) -> Iterator[Edit]:
        """Word by word, so that the markup between them stays. `spared` words are a firm's name when alone."""
        for mention in self.mentions(text, page):
            (start, end), *others = mention.words
            if mention.form == "bare" and fold(text[start:end]) in spared:
                continue
            # A space would break a link.
            in_link = text[start:end].islower() and all(text[after - 1] in "._+-" for after, _ in others)
            yield start, end, mask.split()[-1].lower() if in_link else mask
            yield from ((*span, "") for span in others)

    @cached_property
    def _names(self) -> dict[str, list[_Name]]:
        by_key = defaultdict(list)
        for name in map(_Name.of, self.kept):
            for key in name.keys:
                by_key[key].append(name)
        return by_key

    @cached_property
    def _keys(self) -> frozenset[str]:
        return frozenset(self._names)

    def _present(self, words: Collection[str]) -> dict[_Name, dict[str, str]]:
        """For each name, those of its words that are in the text, with their keys."""
        present: dict[_Name, dict[str, str]] = defaultdict(dict)
        for word in words:
            for part, key in _parts(word, self._keys):
                for name in self._names[key]:
                    present[name][part] = key
        return present


@lru_cache(maxsize=8)
def _lengths(keys: frozenset[str]) -> dict[str, set[int]]:
    lengths = defaultdict(set)
    for key in keys:
        lengths[key[0]].add(int(key[1:].partition(".")[0]))
    return dict(lengths)


@lru_cache(maxsize=200_000)
def _parts(word: str, keys: frozenset[str]) -> tuple[tuple[str, str], ...]:
    word, lengths = fold(word)[:LONGEST_WORD], _lengths(keys)
    parts = (word[start : start + size] for start, letter in enumerate(word) for size in lengths.get(letter, ()))
    return tuple((part, key) for part in parts if (key := _key(part)) in keys)


def _words(text: str) -> list[_Word]:
    words: list[_Word] = []
    position = 0
    for found in _WORD.finditer(text):
        words.append(_Word(*found.span(), found[0], fold(found[0]), text[position : found.start()] if words else "|"))
        position = found.end()
    return words


@dataclass(frozen=True)
class _Reader:
    """Finds one name among a text's words."""

    name: _Name
    found: dict[str, str]  # its words that the text has, with their keys
    words: list[_Word]
    text: str

    def mentions(self) -> Iterator[WrittenName]:
        together = ["".join(order) for order in permutations(self.found)] if self._is_whole(self.found) else []
        last = -1
        for first, word in enumerate(self.words):
            if first <= last:
                continue
            if word.folded in self.found:
                last = self._run_end(first)
                if mention := self._judged(first, last):
                    yield mention
            elif any(self._holds(word, joined) for joined in together):
                yield self._mention("full", first, first)

    @staticmethod
    def _holds(word: _Word, joined: str) -> bool:
        """`atelieranneroy` and `AnneRoyPhoto`; not `marieanneroy` or `anneroyer`."""
        if word.folded.endswith(joined):
            return word.folded.removesuffix(joined) not in FIRST_NAMES
        return word.folded.startswith(joined) and word.written[len(joined) :].istitle()

    def _is_whole(self, words: Collection[str]) -> bool:
        return len(words) == len(self.name.keys)

    def _run_end(self, first: int) -> int:
        """Particles, middle names and initials may stand between two of its words."""
        last, given_first = first, self.found[self.words[first].folded] not in self.name.surnames
        for index in range(first + 1, min(first + 2 * MOST_WORDS, len(self.words))):
            word = self.words[index]
            if not word.follows or (word.gap.startswith(". ") and len(self.words[index - 1].folded) > 1):
                break
            if word.folded in self.found:
                last = index
            elif word.folded not in _PARTICLES | _LINKS:
                middle = (given_first and last == first) or len(word.folded) == 1 or word.folded in FIRST_NAMES
                if not (middle and word.gap in _SPACES and word.written[0].isupper()):
                    break
        return last

    def _judged(self, first: int, last: int) -> WrittenName | None:
        said = {word.folded for word in self.words[first : last + 1]} & self.found.keys()
        keys = {self.found[word] for word in said}
        start = first
        while self.words[start].follows and self.words[start - 1].folded in _PARTICLES:
            start -= 1
        opening, head = self.words[start], self.words[first]
        before = self.words[start - 1] if opening.follows else None
        after = next((word for word in self.words[last + 1 : last + 2] if word.follows), None)
        if before and before.folded in _STREETS and opening.gap in (*_SPACES, "-"):
            return None
        if before and opening.gap == "-" and before.folded in FIRST_NAMES and before.written[0].isupper():
            return None  # Jean-Pierre Roy is not Pierre Roy
        if self._is_whole(said):
            return self._mention("full", first, last)
        if keys & self.name.surnames:
            initials = self.name.initials(but=keys)
            if len(said) > 1:
                return self._mention("short", first, last)
            if before and self._is_initial(before, initials):
                return self._mention("short", start - 1, last)
            if before and before.folded in TITLES and not opening.gap.startswith(","):
                sure = before.folded not in _EVERYDAY_TITLES or opening.gap.startswith(".")
                return self._mention("short", start - 1, last) if sure or head.written[0].isupper() else None
            if after and self._is_initial(after, initials) and not after.gap.startswith(". "):
                return self._mention("short", first, last + 1)
        neighbours = [(before, opening.gap), (after, after.gap if after else "")]
        # Beside another capital, it is someone else's name or a firm's: Marie Roy, Garage Roy.
        if any(word and word.written[0].isupper() and gap in (*_SPACES, "-") for word, gap in neighbours):
            return None
        alone = head.written[0].isupper() and not _HOST_OR_MAILBOX.match(self.text, head.end)
        return self._mention("bare", first, last) if alone else None

    def _is_initial(self, word: _Word, initials: set[str]) -> bool:
        mark = self.text[word.end : word.end + 1]
        return word.folded in initials and mark not in ("'", "’") and (mark == "." or word.written.isupper())

    def _mention(self, form: Form, first: int, last: int) -> WrittenName:
        return WrittenName(form, [(word.start, word.end) for word in self.words[first : last + 1]])
