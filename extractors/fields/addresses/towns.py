"""The town of an address in running text, and what follows it. `extractors.matching.communes` has the rules."""

import re
from typing import NamedTuple

from msgspec import Struct

from extractors.fields.addresses.grammar import CEDEX, PROSE, WORDS
from extractors.matching.communes import (
    CONNECTORS,
    MISSPELT,
    SHORTENED,
    WELL_KNOWN,
    cities_at,
    near_postcode,
    official_key,
    town_likeness,
)
from extractors.model import PostalAddress
from ontologies.places import Commune, department_named, places

_WORD = re.compile(r"[a-z]+|\d{1,2}(?:er|eme|e)?\b")
_NAME_AHEAD = re.compile(
    r"[a-z](?:[a-z']|[ -](?![ -])|(?<=\bs)/ ?|(?<=[a-z])/(?=[a-z])|(?<=\bst)\. ?|(?<=\bste)\. ?){0,70}"
)
_SENTENCE_WORD = WORDS.compile(" <NEVER_IN_A_TOWN> ")
_NAME_BEHIND = re.compile(r"[a-z][a-z' /-]{0,60}\Z")
_ARRONDISSEMENT = re.compile(r" (?:\d{1,2} ?(?:er|eme|e)\b|\d{1,2}(?![\w]|[ .,-]+\w)|[ivx]{1,5}e(?:me)?\b)(?: arr\w*)?")
_NOT_A_NAME = WORDS.compile(r"\b<NOT_A_TOWN>\b")
_TO_NEXT = re.compile(r"[ ,(\n|-]{1,4}(?:(?:en|dans le|dans l') ?)?")
_COUNTRY = re.compile(r"[ ,(\n|-]{1,4}france\b(?! ?[a-z])\)?")
_DEPARTMENT_CODE = re.compile(r" ?\((\d{2,3}|2[ab])\)")
_DISTRICT = re.compile(r"(?: [a-z-]+){1,2}(?= cedex)")  # "Paris La Défense Cedex"
_LONGEST_NAME, _LONGEST_UNKNOWN_NAME = 9, 6  # words
_NAME_REACH, _LONG_NAME, _SHORTEST_NAME = 60, 12, 3  # characters
_OUTNUMBERS = 10  # a town is the one meant if it has this many times the inhabitants of each namesake


class Town(NamedTuple):
    """A town, and where the text names it."""

    name: str
    commune: Commune | None
    start: int
    end: int

    @property
    def is_well_known(self) -> bool:
        return self.commune is not None and self.commune.population >= WELL_KNOWN

    @property
    def has_long_name(self) -> bool:
        """Too long to be a person's or a thing's by chance."""
        return self.end - self.start > _LONG_NAME


class _Word(Struct, gc=False):
    key: str
    start: int
    end: int


def _words(flat: str, start: int, end: int) -> list[_Word]:
    return [_Word(official_key(match[0]), *match.span()) for match in _WORD.finditer(flat, start, end)]


def _words_ahead(flat: str, start: int) -> list[_Word]:
    name = _NAME_AHEAD.match(flat, start)
    if name is None:
        return []
    sentence = _SENTENCE_WORD.search(flat, start, name.end())
    return _words(flat, start, sentence.start() if sentence else name.end())[:_LONGEST_NAME]


def _key(words: list[_Word]) -> str:
    return " ".join([word.key for word in words])


def _town(text: str, flat: str, words: list[_Word], commune: Commune, official: bool = False) -> Town:
    """A former or shortened name is kept as written; any other takes its official spelling."""
    commune, start, end = places().city(commune), words[0].start, words[-1].end
    official = official or official_key(commune.name) == _key(words)
    name = commune.name if official else _tidy_case(text[start:end])
    if commune.code in places().arrondissements and (district := _ARRONDISSEMENT.match(flat, end)):
        end = district.end()
    return Town(name, commune, start, end)


def _tidy_case(name: str) -> str:
    if not (name.isupper() or name.islower()):
        return name
    return re.sub(r"(?<=[ -])\w+", lambda m: m[0].lower() if m[0].lower() in CONNECTORS else m[0], name.title())


def town_after(text: str, flat: str, start: int, postcode: str) -> Town | None:
    """The commune named at `start`, if it agrees with the postcode."""
    words = _words_ahead(flat, start)
    for length in range(len(words), 0, -1):
        if communes := near_postcode(places().by_key(_key(words[:length])), postcode):
            closer = None if postcode in communes[0].postcodes else _approximate(text, flat, words, postcode, length)
            return closer or _town(text, flat, words[:length], communes[0])
    return _approximate(text, flat, words, postcode, 1)


def _approximate(text: str, flat: str, words: list[_Word], postcode: str, shortest: int) -> Town | None:
    """A misspelt name, or the first words of a compound one, among the communes of the postcode."""
    best: tuple[float, int, Commune] | None = None
    for commune in cities_at(postcode):
        for length in range(shortest, len(words) + 1):
            score = town_likeness([word.key for word in words[:length]], commune)
            if score >= SHORTENED and (best is None or (score, length) > best[:2]):
                best = (score, length, commune)
    return best and _town(text, flat, words[: best[1]], best[2], official=best[0] >= MISSPELT)


def town_ending(text: str, flat: str, end: int, postcode: str | None = None) -> list[Town]:
    """The communes whose name ends at `end`, longest name first."""
    name = _NAME_BEHIND.search(flat, max(0, end - _NAME_REACH), end)
    words = _words(flat, name.start(), end)[-_LONGEST_NAME:] if name else []
    towns = []
    for first in range(len(words)):
        communes = places().by_key(_key(words[first:]))
        if communes := near_postcode(communes, postcode) if postcode and communes else communes:
            towns.append(_town(text, flat, words[first:], communes[0]))
    return towns


def town_alone(text: str, flat: str, start: int) -> Town | None:
    """The commune named at `start`, with no postcode to go by: the most populous of that name."""
    words = _words_ahead(flat, start)
    if flat.endswith((" au ", " aux "), 0, start):  # "au Havre"
        article = _Word("le" if flat[start - 2] == "u" else "les", start, start)
        town = _longest(text, flat, [article, *words]) if words else None
        if town and town.is_well_known:  # "rue de la Croix au Pin" is not in Le Pin
            return town
    return _longest(text, flat, words)


def _longest(text: str, flat: str, words: list[_Word]) -> Town | None:
    for length in range(len(words), 0, -1):
        if flat[words[length - 1].end : words[length - 1].end + 2].rstrip(" \n")[:-1] == "-":
            continue  # part of a longer name
        if communes := places().by_key(_key(words[:length])):
            return _town(text, flat, words[:length], communes[0])
    return None


def unknown_town(text: str, flat: str, start: int, postcode: str) -> Town | None:
    """Capitalised words that the list of communes lacks: a hamlet, a business district, a wrong postcode."""
    words = _words_ahead(flat, start)[:_LONGEST_UNKNOWN_NAME]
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
    if not kept or not text[start].isupper() or kept[-1].end - start < _SHORTEST_NAME:
        return None
    return Town(_tidy_case(text[start : kept[-1].end]), _sole_commune(postcode), start, kept[-1].end)


def _sole_commune(postcode: str) -> Commune | None:
    """The postcode's commune, if it serves just one."""
    communes = set(map(places().city, places().by_postcode(postcode)))
    return communes.pop() if len(communes) == 1 else None


def is_ambiguous(town: Town) -> bool:
    """Whether a namesake is large enough to be the one meant."""
    namesakes = [commune for commune in places().by_name(town.name) if commune != town.commune]
    return town.commune is None or any(other.population * _OUTNUMBERS > town.commune.population for other in namesakes)


def _department_at(flat: str, start: int) -> tuple[str, int] | None:
    """The code of the department named at `start`, and where its name ends."""
    words = _words_ahead(flat, start)
    for length in range(len(words), 0, -1):
        if code := department_named(_key(words[:length])):
            return code, words[length - 1].end
    return None


def with_town(address: PostalAddress, town: Town | None, postcode: str | None) -> PostalAddress:
    """The address with its town, and with its commune unless a namesake may be meant."""
    commune = town.commune if town else _sole_commune(postcode or "")
    city = town.name if town else commune and commune.name
    if town and not postcode and is_ambiguous(town):
        commune = None
    return address._replace(postcode=postcode, city=city, commune=commune.code if commune else None)


def with_tail(flat: str, address: PostalAddress, end: int) -> tuple[PostalAddress, int]:
    """The address with the CEDEX, department and country that follow it, and its new end."""
    district = _DISTRICT.match(flat, end)
    if cedex := CEDEX.match(flat, district.end() if district else end):
        address, end = address._replace(cedex=f"CEDEX {cedex[1] or cedex[2] or ''}".strip()), cedex.end()
    if flat[end : end + 1] == ")":
        end += 1
    department, gap = None, _TO_NEXT.match(flat, end)
    if code := _DEPARTMENT_CODE.match(flat, end):
        department = code[1].upper(), code.end()
    elif gap:
        department = _department_at(flat, gap.end())
    if department and (located := _in_department(address, department[0])):
        address, end = located, department[1] + (flat[department[1] : department[1] + 1] == ")")
    if country := _COUNTRY.match(flat, end):
        address, end = address._replace(country="France"), country.end()
    return address, end


def _in_department(address: PostalAddress, code: str) -> PostalAddress | None:
    """The address with its department, which also tells namesakes apart; None if it lies elsewhere."""
    commune = places().commune(address.commune or "") if address.postcode else None
    for candidate in [commune] if commune else places().by_name(address.city or ""):
        if candidate.department == code:
            return address._replace(department=places().departments.get(code), commune=candidate.code)
    return None
