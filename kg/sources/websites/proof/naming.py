"""How firmly a site bears a firm's name."""

import re
from collections.abc import Iterable
from enum import IntEnum

from rapidfuzz import fuzz

from extractors.matching.trades import COMMON
from extractors.model import SiteReading
from kg.core.urls import domain_of, host_of, is_local
from kg.sources.websites.firms import Firm
from kg.sources.websites.names import FirmName, name_parts
from ontologies.places import name_key

MAX_FIRM_NAMES, MAX_SITE_NAMES = 30, 8
OFTEN = 4  # lines
SAME_WORD = 88  # of 100
_OWNER = re.compile(
    r"\b(?:editeur|editee? par|raison sociale|denomination|proprietaire|propriete de|exploitee? par|copyright"
    r"|capital|bienvenue|siege social|tous droits|gerante?|(?:responsable|directeur) de (?:la )?publication)\b"
)
_CAPITALISED = re.compile(r"\b[A-ZÀ-Ý\d]\w*")
_SUPPLIER = re.compile(r"\b(?:heberg|realis|concept|concu|cree par|creation|design|developp|propulse|credit|photo)")


class NameMatch(IntEnum):
    NONE = 0
    MENTIONED = 1  # somewhere in its text
    PARTLY = 2  # a distinctive word in common, such as a surname
    PROMINENT = 3  # again and again in its text
    ALIKE = 4  # the same distinctive words, but other words differ
    STATED = 5  # its legal lines give the name
    WITHIN = 6  # the site's name is the firm's, with words for its trade or town
    SAME = 7


def best_naming(firm: Firm, reading: SiteReading, url: str) -> tuple[NameMatch, str]:
    """The firmest match over the firm's names, with the site's words for it."""
    towns = {word for premises in firm.premises[:50] for word in name_key(premises.town_name).split()}
    streets = {word for premises in firm.premises[:50] for word in name_key(premises.street or "").split()}
    title = next(iter(reading.texts.values()), "").partition("\n")[0]
    theirs = [part for name in [*reading.names[:MAX_SITE_NAMES], title] for part in name_parts(name)]
    lines = [(line, name_key(line)) for text in reading.texts.values() for line in text.splitlines()]
    found = [(NameMatch.NONE, "")]
    for written in (part for name in firm.names[:MAX_FIRM_NAMES] for part in name_parts(name)):
        name = FirmName.of(written)
        keys = [word for word in name.key_words if word not in towns and not word.isdigit()]
        whole = written in firm.names
        if not name.words or not (keys or whole):
            continue
        found += [(_compare(name, keys, FirmName.of(other), towns), other) for other in theirs]
        if keys:
            found += [(NameMatch.STATED, person) for person in reading.people if same_person(written, person)]
            found.append((_in_host(name, keys, url), "" if is_local(url) else host_of(url)))
        if not set(keys) <= streets if keys else len(name.words) > 1:
            found += _in_lines(name, lines, distinctive=bool(keys))
    return max(found, key=lambda naming: naming[0])


def same_person(one: str, other: str) -> bool:
    """In any order, and whatever middle names the registry adds."""
    ours, theirs = set(FirmName.of(one).words), set(FirmName.of(other).words)
    return min(len(ours), len(theirs)) >= 2 and (ours <= theirs or theirs <= ours)


def host_bears(firm: Firm, url: str) -> bool:
    names = map(FirmName.of, firm.names[:MAX_FIRM_NAMES])
    return any(_in_host(name, list(name.key_words), url) for name in names if name.key_words)


def _has(word: str, others: Iterable[str]) -> bool:
    """Slips pass in long words only: Martin is not Marin."""
    slack = SAME_WORD if len(word) >= 10 or word in COMMON else 100
    return any(fuzz.ratio(word, other) >= slack for other in others)


def _compare(name: FirmName, keys: list[str], other: FirmName, towns: set[str]) -> NameMatch:
    ours, theirs = name.words, other.words
    covered = all(_has(word, theirs) for word in ours)
    if (
        name.joined == other.joined
        or "".join(ours) == "".join(theirs)
        or (covered and all(_has(word, ours) for word in theirs))
    ):
        return NameMatch.SAME
    their_keys = [word for word in other.key_words if word not in towns and not word.isdigit()]
    if not keys:  # "Taxi Fontainebleau", "Garage du Centre": only the whole phrase counts
        phrase = len(ours) > 1 and f" {' '.join(ours)} " in f" {' '.join(theirs)} "
        return NameMatch.ALIKE if phrase and not their_keys else NameMatch.NONE
    shared = [word for word in keys if _has(word, theirs)]
    if len(shared) == len(keys) or "".join(keys) == "".join(their_keys):
        if all(_has(word, ours) for word in their_keys) or "".join(keys) == "".join(their_keys):
            return NameMatch.WITHIN if covered or all(_has(word, ours) for word in theirs) else NameMatch.ALIKE
        return NameMatch.ALIKE if covered or len(keys) > 1 else NameMatch.PARTLY
    if _initials(ours) in their_keys or _initials(theirs) in keys:
        return NameMatch.ALIKE
    # Paul Martin and Jean Martin share a word too, but each has one that the other lacks.
    return (
        NameMatch.PARTLY
        if their_keys and len(shared) >= len(their_keys) and max(map(len, shared)) > 2
        else NameMatch.NONE
    )


def _initials(words: tuple[str, ...]) -> str:
    return "".join(word[0] for word in words) if len(words) >= 3 else ""


def _in_host(name: FirmName, keys: list[str], url: str) -> NameMatch:
    """Guessed domains bear the name by construction, so a host alone never counts as the site's own word."""
    if is_local(url):
        return NameMatch.NONE
    pieces = re.split(r"[-\d]+", domain_of(url).partition(".")[0])
    joined = "".join(pieces)
    if all(word in pieces or (len(word) >= 5 and word in joined) for word in keys) or joined == "".join(name.words):
        return NameMatch.PARTLY
    return NameMatch.NONE


def _either_number(word: str) -> str:
    return f"{word.removesuffix('s')}s?" if word in COMMON else re.escape(word)


def _in_lines(name: FirmName, lines: list[tuple[str, str]], distinctive: bool) -> list[tuple[NameMatch, str]]:
    """A name made of a trade and a town is also everyday wording, so it counts only where an owner is stated."""
    gap = r"(?: (?:a|au|aux|d|de|des|du|en|et|l|la|le|les|sur))* ?"
    orders = [name.words, name.words[::-1]] if len(name.words) == 2 else [name.words]
    phrase = re.compile(r"\b(?:" + "|".join(gap.join(map(_either_number, order)) for order in orders) + r")\b")
    found = []
    for at, (line, key) in enumerate(lines):
        if match := phrase.search(key):
            before = f"{lines[at - 1][1][-40:] if at and len(lines[at - 1][1]) < 40 else ''} {key[: match.start()]}"
            # A one-word name may be an everyday word: SCI du Soleil.
            everyday = len(name.words) == 1 and match[0] not in name_key(" ".join(_CAPITALISED.findall(line))).split()
            if everyday or _SUPPLIER.search(before[-60:]):
                continue
            around = f"{before[-60:]} {key[match.end() : match.end() + 40]}"
            stated = _OWNER.search(around) or ("©" in line and match.start() < 30)
            if stated or distinctive:
                found.append((NameMatch.STATED if stated else NameMatch.MENTIONED, ""))
    return [*found, (NameMatch.PROMINENT, "")] if len(found) >= OFTEN else found
