"""Reading what stands before the town: number, street, place name, zone, building and box."""

import re
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from extractors.fields.addresses import grammar
from extractors.fields.addresses.grammar import NAME_OPENERS, WORDS
from extractors.matching.communes import CONNECTORS
from extractors.matching.firm_names import COMPANY_FORMS
from extractors.model import PostalAddress
from extractors.text.wordlists import word_group
from ontologies.places import department_named, name_key

_LAST_WORD = re.compile(r"([a-z]+)['. -]*\Z")
_TRAILING = re.compile(r"(?:[\s.\"'/-]|\b(?:a|au|et|en|de|du|des|sur|le|la|f|fr)\b(?<![-'].))*+\Z")
_ARTICLE = re.compile(r"\b(?:Les?|LES?|L[aA]) \Z")
_AFTER_LABEL = re.compile(r" ?[:,]? ?\n?")
_SITUATED = re.compile(r".*\b(?:situee?|sise?|domiciliee?)(?: au| a)? ")
_PLACE_NAME = re.compile(r"\"?[a-z][a-z' .-]{2,40}\"?\Z")
_RURAL_NAME = WORDS.compile(r"\"?(?:<RURAL>[ -]|l'|ker)")
_NOT_A_PLACE = WORDS.compile(rf"\b(?:{'|'.join(sorted(COMPANY_FORMS))}|<NOT_A_PLACE>)\b")
_NOT_AN_ADDRESS = WORDS.compile("<NOT_AN_ADDRESS>")
_RANK = {"sure": 0, "whole": 0, "street": 0, "road": 1, "place": 2, "zone": 3, "building": 5, "name": 4}
_BEFORE_A_FIRM = word_group("addresses", "before_a_firm") | COMPANY_FORMS
_BRACKETED = re.compile(r"[ ,\n]?\([^()\n]{1,50}\)[\s,-]*")
_REMARK = re.compile(r"(?!.*\d{3})(?! a |, a )[ ,-]*+\n?[^\n.:;@!]{1,50}\n?")
_DOUBTFUL = WORDS.compile(r"<DOUBTFUL_TYPES>\b")
_PLAIN = WORDS.compile("<PLAIN_TYPES>")
_QUOTES = re.compile('["«»“”]')
_LONGEST_NAME, _LONGEST_NUMBERED_NAME, _LONGEST_BARE_NAME = 9, 14, 5  # words
_MOST_LINE_BREAKS = 2  # between two components
# How far each is sought, in characters.
_WORD_REACH, _NUMBER_REACH, _PROSE_REACH, _NAME_REACH, _LABEL_REACH = 20, 24, 12, 60, 30


class AddressPart(Struct, gc=False):
    """One component of an address, by its offsets."""

    kind: str  # a group of `grammar.HEAD`, or "box", "unit", "name"
    start: int  # its number included
    name_start: int
    end: int
    number: str | None = None

    def shifted(self, offset: int) -> "AddressPart":
        return AddressPart(self.kind, self.start + offset, self.name_start + offset, self.end + offset, self.number)


class Found(NamedTuple):
    """An address, and where it stands in the text."""

    address: PostalAddress
    start: int
    end: int
    guessed: bool = False  # its street is a bare name, which could be the firm's


def last_word(flat: str, end: int) -> str:
    word = _LAST_WORD.search(flat, max(0, end - _WORD_REACH), end)
    return word[1] if word else ""


def find_parts(text: str, flat: str) -> list[AddressPart]:
    """The components of a short stretch of text, in order."""
    parts = []
    for kind, pattern in (("", grammar.PHONE), ("box", grammar.BOX), ("unit", grammar.UNIT)):
        for match in pattern.finditer(flat):
            start, end = match.span()
            flat = flat[:start] + "|" * (end - start) + flat[end:]
            if kind:
                parts.append(AddressPart(kind, start, start, end))
    heads: list[AddressPart] = []
    for match in grammar.HEAD.finditer(flat):
        part = _head(text, flat, match, heads[-1] if heads else None)
        if part:
            heads.append(part)
    for part, following in zip(heads, [*heads[1:], None], strict=False):
        if _extend(text, flat, part, following.start if following else len(flat)):
            parts.append(part)
    return sorted(parts, key=lambda part: part.start)


def _head(text: str, flat: str, match: re.Match[str], previous: AddressPart | None) -> AddressPart | None:
    start, floor = match.start(), previous.end if previous else 0
    part = AddressPart(match.lastgroup or "", start, start, match.end())
    if _NOT_AN_ADDRESS.match(flat, start) or text[start : start + len("fermé")].lower() in ("fermé", "côté "):
        return None
    number = grammar.NUMBER_BEFORE.search(flat, max(floor, start - _NUMBER_REACH), start)
    if number and (not number["below"] or flat[max(0, number.start() - 1)] == "\n" or number.start() == 0):
        part.start, part.number = number.start(), _tidy_number(text[number.start("number") : number.end("number")])
        return part
    if part.kind == "place" and (article := _ARTICLE.search(text, max(floor, start - len(" Les ")), start)):
        part.start = part.name_start = article.start() if text[start].isupper() else start
    if previous and not grammar.SEPARATOR.search(flat, floor, start) and not grammar.PROSE.search(flat, floor, start):
        word = last_word(flat, start)
        joined = word in CONNECTORS or word in NAME_OPENERS or not flat[floor:start].strip()
        if joined or not (part.kind in ("sure", "zone", "road") or match[0].startswith(("route", "chemin", "lieu"))):
            return None  # within the name of the one before: "rue du Moulin", "avenue Jean Moulin"
    return None if match[0] in ("r", "r.", "ch", "ch.", "all", "che") else part


def _extend(text: str, flat: str, part: AddressPart, limit: int) -> bool:
    """Runs a component to the end of its name, and tells whether it looks like one."""
    head_end = name_start = part.end
    if flat.startswith("lieu", part.name_start) and (label := _AFTER_LABEL.match(flat, head_end)):
        name_start = label.end()
    separator = grammar.SEPARATOR.search(flat, name_start, limit)
    end = separator.start() if separator else limit
    if prose := grammar.PROSE.search(flat, name_start, min(limit, end + _PROSE_REACH)):  # far enough for its last word
        end = min(end, prose.start())
    if end < limit and flat[end] == "\n" and last_word(flat, end) in ("de", "du", "des", "la", "rue", "avenue"):
        wrapped = grammar.SEPARATOR.search(flat, end + 1, limit)
        end = wrapped.start() if wrapped else limit
    trailing = _TRAILING.search(flat, name_start, end)
    part.end = max(head_end, trailing.start() if trailing else end)
    if text.count('"', part.name_start, part.end) + text.count("«", part.name_start, part.end) == 1:
        part.end += len(flat[part.end : end]) - len(flat[part.end : end].lstrip(' "'))
    name = text[name_start : part.end]
    if len(name.split()) > (_LONGEST_NUMBERED_NAME if part.number else _LONGEST_NAME) or "@" in name:
        return False
    if not name.strip():
        alone = part.kind == "zone" and text[part.name_start : head_end].isupper()
        return alone or part.kind in ("whole", "road") or (bool(part.number) and flat[part.name_start] != "r")
    if part.kind in ("sure", "whole", "road") or part.number:
        return True
    if not name.islower() and (part.kind != "place" or last_word(flat, part.start) not in _BEFORE_A_FIRM):
        return True
    return text.islower() or (opens_segment(flat, part.start) and bool(_PLAIN.match(flat, part.name_start)))


def opens_segment(flat: str, start: int) -> bool:
    """Whether punctuation or a line break comes before `start`, rather than a word."""
    return start == 0 or not flat[max(0, start - 2) : start].rstrip(" ")[-1:].isalnum()


def _tidy_number(written: str) -> str:
    if written.isdigit():
        return written
    number = re.sub(r"[, ]*(bis|ter|quater)", lambda m: f" {m[1].lower()}", written, flags=re.I)
    return re.sub(r" ?([-–/]) ?", lambda m: m[1].replace("–", "-"), number)


def _free_name(text: str, flat: str, floor: int, end: int) -> AddressPart | None:
    """A street or place with no type word that ends at `end`: "13 Sanguèze", "Les Quatre Vents"."""
    segment = flat[floor:end].rstrip(" \n,-|?(/.").removesuffix(" a").removesuffix(" f")
    end = floor + len(segment)
    lower = text.islower()
    if numbered := grammar.NUMBERED_NAME.search(flat, max(floor, end - _NAME_REACH), end):
        start, name_start = numbered.start(), numbered.start("name")
        placed = opens_segment(flat, start) or last_word(flat, start) in ("au", "sis", "sise", "social", "adresse")
        if (placed or lower) and _is_name(flat, name_start, end):
            rural = _RURAL_NAME.match(flat, name_start)
            if lower or rural or not text[name_start:end].islower():
                number = _tidy_number(text[numbered.start("number") : numbered.end("number")])
                return AddressPart("name", start, name_start, end, number)
    start = max((stop.end() for stop in grammar.SEPARATOR.finditer(flat, floor, end)), default=floor)
    if label := _SITUATED.match(flat, start, end):
        start = label.end()
    start += len(flat[start:end]) - len(flat[start:end].lstrip())
    if not (_PLACE_NAME.match(flat, start, end) and _is_name(flat, start, end)):
        return None
    return AddressPart("name", start, start, end) if lower or text[start:end].lstrip('"« ')[:1].isupper() else None


def _is_name(flat: str, start: int, end: int) -> bool:
    name = flat[start:end]
    ruled_out = any(pattern.search(name) for pattern in (grammar.PROSE, _NOT_A_PLACE, grammar.SEPARATOR))
    return name.count(" ") < _LONGEST_BARE_NAME and not ruled_out and not department_named(name_key(name))


def _is_filler(flat: str, start: int, end: int) -> bool:
    return flat.count("\n", start, end) <= _MOST_LINE_BREAKS and bool(grammar.FILLER.fullmatch(flat, start, end))


def _is_aside(flat: str, street: AddressPart, end: int) -> bool:
    """Directions between a street and its town: "(face à la gare)", ", chez Vasseur,"."""
    return bool((_REMARK if street.kind == "sure" and street.number else _BRACKETED).fullmatch(flat, street.end, end))


@lru_cache(maxsize=256)
def read_street(text: str, flat: str) -> Found | None:
    """The street lines that run up to the end of the text, where the town begins."""
    chain: list[AddressPart] = []
    edge = len(flat)
    for part in reversed(find_parts(text, flat)):
        if part.end > edge:
            continue
        streets = [other for other in chain if _RANK.get(other.kind) == 0]
        if streets and _RANK.get(part.kind) == 0 and (streets[0].number or not part.number):
            break
        if not _is_filler(flat, part.end, edge):
            between = None if streets else _free_name(text, flat, part.end, edge)
            if between and _is_filler(flat, part.end, between.start):
                chain.append(between)
            elif not _is_aside(flat, part, edge):
                break
        chain.append(part)
        edge = part.start
    name = _free_name(text, flat, 0, edge) if all(part.kind in ("box", "unit") for part in chain) else None
    if name and (not chain or name.number or _RURAL_NAME.match(flat, name.start)):
        chain.append(name)
    return _assemble(text, flat, chain[::-1])


def _assemble(text: str, flat: str, chain: list[AddressPart]) -> Found | None:
    def written(part: AddressPart, start: int) -> str:
        return " ".join(_QUOTES.sub(" ", text[start : part.end]).split())

    named = [part for part in chain if part.kind in _RANK]
    boxes = [part for part in chain if part.kind == "box"]
    if not named and not boxes:
        return None
    main = min(named, key=lambda part: (not part.number, _RANK[part.kind], -part.start), default=None)
    box = " ".join(written(part, part.start) for part in boxes) or None
    supplement = ", ".join(written(p, p.start) for p in chain if p is not main and p.kind != "box") or None
    if main is None:
        return Found(PostalAddress(supplement=supplement, box=box), chain[0].start, len(flat))
    labelled = grammar.ADDRESS_LABEL.search(flat, max(0, main.start - _LABEL_REACH), main.start)
    doubtful = main.kind == "name" or bool(_DOUBTFUL.match(flat, main.name_start))
    address = PostalAddress(main.number, written(main, main.name_start), supplement, box)
    return Found(address, chain[0].start, len(flat), doubtful and not (main.number or labelled or len(chain) > 1))


def looks_rural(street: str) -> bool:
    """Whether the name opens like a lieu-dit's."""
    return bool(_RURAL_NAME.match(street.lower().replace("’", "'")))
