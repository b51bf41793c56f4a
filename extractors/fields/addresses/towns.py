"""Recognising a commune's name beside a postcode or after a street."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from msgspec import Struct
from rapidfuzz.fuzz import ratio

from extractors.fields.addresses.grammar import CONNECTORS, PROSE
from ontologies.places import Commune, name_key, places

_WORD = re.compile(r"[a-z]+|\d{1,2}(?:er|eme|e)?\b")
_LIGATURE = re.compile("[œŒæÆß]")
_NAME_AHEAD = re.compile(
    r"[a-z](?:[a-z']|[ -](?![ -])|(?<=\bs)/ ?|(?<=[a-z])/(?=[a-z])|(?<=\bst)\. ?|(?<=\bste)\. ?){0,70}"
)
# No commune's name holds one of these.
_SENTENCE_WORD = re.compile(r" (?:pour|avec|dans|depuis|vous|nous|votre|vos|nos|une?|qui) ")
_NAME_BEHIND = re.compile(r"[a-z][a-z' /-]{0,60}\Z")
_ARRONDISSEMENT = re.compile(r" (?:\d{1,2} ?(?:er|eme|e)\b|\d{1,2}(?![\w]|[ .,-]+\w)|[ivx]{1,5}e(?:me)?\b)(?: arr\w*)?")
_NOT_A_NAME = re.compile(
    r"\b(?:cedex|cdx|france|mail|mobile|portable|contact|phone|euros?|eur|km|m|capital|clients?|habitants|voir)\b"
)
_CITIES_WITH_DISTRICTS = ("Paris", "Lyon", "Marseille")
_ARTICLES = ("le", "la", "les", "l")
_MISSPELT = 80
_CEDEX_POPULATION = 8000
_WELL_KNOWN = 5000  # inhabitants; "rue de la Croix au Pin" is not in Le Pin


class Town(NamedTuple):
    name: str
    commune: Commune | None
    start: int
    end: int


class _Word(Struct, gc=False):
    key: str
    start: int
    end: int


_word_key = lru_cache(maxsize=8192)(name_key)


def _words(text: str, flat: str, start: int, end: int) -> list[_Word]:
    words = []
    for match in _WORD.finditer(flat, start, end):
        first, last = match.span()
        # A flat word is its own key, unless it may be an abbreviation or have lost half a ligature.
        is_plain = last - first > 4 and not _LIGATURE.search(text, first, last)
        words.append(_Word(match[0] if is_plain else _word_key(text[first:last]), first, last))
    return words


def _words_ahead(text: str, flat: str, start: int) -> list[_Word]:
    name = _NAME_AHEAD.match(flat, start)
    if name is None:
        return []
    sentence = _SENTENCE_WORD.search(flat, start, name.end())
    return _words(text, flat, start, sentence.start() if sentence else name.end())[:9]


def _bearing(words: list[_Word]) -> list[Commune]:
    key, gazetteer = " ".join([word.key for word in words]), places()
    codes = gazetteer.names.get(key)
    return [gazetteer.communes[code] for code in codes] if codes else []


def _in_department(communes: list[Commune], postcode: str) -> list[Commune]:
    """Those with that very postcode first. A CEDEX code tells the department only."""
    near = [c for c in communes if c.department == postcode[:2] or any(p[:2] == postcode[:2] for p in c.postcodes)]
    return sorted(near, key=lambda commune: postcode not in commune.postcodes)


def whole_commune(commune: Commune) -> Commune:
    return places().communes[commune.parent] if commune.parent else commune


def _town(text: str, flat: str, words: list[_Word], commune: Commune, official: bool = False) -> Town:
    """A former or shortened name is kept as written; any other takes its official spelling."""
    commune, start, end = whole_commune(commune), words[0].start, words[-1].end
    official = official or _word_key(commune.name) == " ".join(word.key for word in words)
    name = commune.name if official else tidy_case(text[start:end])
    if commune.name in _CITIES_WITH_DISTRICTS and (district := _ARRONDISSEMENT.match(flat, end)):
        end = district.end()
    return Town(name, commune, start, end)


def tidy_case(name: str) -> str:
    if not (name.isupper() or name.islower()):
        return name
    return re.sub(r"(?<=[ -])\w+", lambda m: m[0].lower() if m[0].lower() in CONNECTORS else m[0], name.title())


def town_after(text: str, flat: str, start: int, postcode: str) -> Town | None:
    """The commune named at `start`, if it agrees with the postcode."""
    words = _words_ahead(text, flat, start)
    if not words:
        return None
    for length in range(len(words), 0, -1):
        if (namesakes := _bearing(words[:length])) and (communes := _in_department(namesakes, postcode)):
            closer = None if postcode in communes[0].postcodes else _approximate(text, flat, words, postcode, length)
            return closer or _town(text, flat, words[:length], communes[0])
    return _approximate(text, flat, words, postcode, 1)


def _approximate(text: str, flat: str, words: list[_Word], postcode: str, shortest: int) -> Town | None:
    """A misspelt name, or the first words of a compound one, among the communes of the postcode."""
    best: tuple[float, int, Commune] | None = None
    communes = places().by_postcode(postcode) or large_towns().get(postcode[:2], [])
    for commune in map(whole_commune, communes):
        official = _word_key(commune.name).split()
        bare = official[1:] if official[0] in _ARTICLES and words and words[0].key not in _ARTICLES else official
        for length in range(shortest, len(words) + 1):
            written = [word.key for word in words[:length]]
            score = ratio("".join(written), "".join(bare))
            if score < _MISSPELT and written == bare[:length] and written[-1] not in (*CONNECTORS, "saint", "sainte"):
                score = _MISSPELT - 1
            if score >= _MISSPELT - 1 and (best is None or (score, length) > best[:2]):
                best = (score, length, commune)
    return best and _town(text, flat, words[: best[1]], best[2], official=best[0] >= _MISSPELT)


@cache
def large_towns() -> dict[str, list[Commune]]:
    """By department, the communes that may have CEDEX codes."""
    towns: dict[str, list[Commune]] = {}
    for commune in places().communes.values():
        if commune.population >= _CEDEX_POPULATION:
            towns.setdefault(commune.department, []).append(commune)
    return towns


def town_ending(text: str, flat: str, end: int, postcode: str | None = None) -> list[Town]:
    """The communes whose name ends at `end`, longest name first."""
    name = _NAME_BEHIND.search(flat, max(0, end - 60), end)
    words = _words(text, flat, name.start(), end)[-8:] if name else []
    towns = []
    for first in range(len(words)):
        communes = _bearing(words[first:])
        if communes := _in_department(communes, postcode) if postcode and communes else communes:
            towns.append(_town(text, flat, words[first:], communes[0]))
    return towns


def town_alone(text: str, flat: str, start: int) -> Town | None:
    """The commune named at `start`, with no postcode to go by: the most populous of that name."""
    words = _words_ahead(text, flat, start)
    if flat.endswith((" au ", " aux "), 0, start):  # "au Havre"
        article = _Word("le" if flat[start - 2] == "u" else "les", start, start)
        town = _longest(text, flat, [article, *words]) if words else None
        if town and is_well_known(town):
            return town
    return _longest(text, flat, words)


def is_well_known(town: Town) -> bool:
    return town.commune is not None and town.commune.population >= _WELL_KNOWN


def _longest(text: str, flat: str, words: list[_Word]) -> Town | None:
    for length in range(len(words), 0, -1):
        if flat[words[length - 1].end : words[length - 1].end + 2].rstrip(" \n")[:-1] == "-":
            continue  # part of a longer name
        if communes := _bearing(words[:length]):
            return _town(text, flat, words[:length], communes[0])
    return None


def unknown_town(text: str, flat: str, start: int, postcode: str) -> Town | None:
    """Capitalised words that the list of communes lacks: a hamlet, a business district, a wrong postcode."""
    words = _words_ahead(text, flat, start)[:6]
    if not words:
        return None
    stop = min(
        (m.start() for pattern in (PROSE, _NOT_A_NAME) if (m := pattern.search(flat, start, words[-1].end))),
        default=words[-1].end,
    )
    kept: list[_Word] = []
    for word in words:
        if word.end > stop or not (text[word.start].isupper() or word.key in CONNECTORS or flat[word.start - 1] == "-"):
            break
        kept.append(word)
    while kept and kept[-1].key in CONNECTORS:
        kept.pop()
    if not kept or not text[start].isupper() or kept[-1].end - start < 3:
        return None
    return Town(tidy_case(text[start : kept[-1].end]), sole_commune(postcode), start, kept[-1].end)


def sole_commune(postcode: str) -> Commune | None:
    communes = {whole_commune(commune) for commune in places().by_postcode(postcode)}
    return communes.pop() if len(communes) == 1 else None


def is_ambiguous(town: Town) -> bool:
    """Whether a namesake is large enough to be the one meant."""
    namesakes = [commune for commune in places().by_name(town.name) if commune != town.commune]
    return town.commune is None or any(other.population * 10 > town.commune.population for other in namesakes)


@cache
def department_names() -> dict[str, str]:
    return {name_key(name): code for code, name in places().departments.items()}


@cache
def _department_openers() -> set[str]:
    return {name.split()[0] for name in department_names()}


def is_area(name: str) -> bool:
    """A department or a region, other than Paris, which is a town as well."""
    return _word_key(name) in _areas()


@cache
def _areas() -> set[str]:
    return {*department_names(), *map(name_key, places().regions.values())} - {"paris"}


def department_at(text: str, flat: str, start: int) -> tuple[str, int] | None:
    """The code of the department named at `start`, and where its name ends."""
    first = _WORD.match(flat, start)
    if first is None or first[0] not in _department_openers():
        return None
    words = _words_ahead(text, flat, start)[:5]
    for length in range(len(words), 0, -1):
        if code := department_names().get(" ".join(word.key for word in words[:length])):
            return code, words[length - 1].end
    return None
