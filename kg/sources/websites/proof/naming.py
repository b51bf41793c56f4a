"""How firmly a site bears a firm's name."""

import re

from extractors.matching.firm_names import COMMON, SMALL_WORDS, FirmName, expanded_words, name_parts
from extractors.matching.similarity import NameMatch, agreement, distinctive_words, same_person
from extractors.model import SiteReading
from extractors.text.patterns import PatternFile
from extractors.text.wordlists import data_table
from kg.core.urls import domain_of, host_of, is_local
from kg.sources.websites.firms import Firm
from ontologies.places import name_key

MAX_FIRM_NAMES, MAX_SITE_NAMES, MAX_PREMISES = 30, 8, 50
OFTEN = 4  # lines
# In characters.
_SHORTEST_IN_HOST, _LONGEST_LABEL, _BEFORE, _AFTER, _AFTER_COPYRIGHT = 5, 40, 60, 40, 30
_OWNER, _SUPPLIER = map(PatternFile("firm_names").compile, (r"\b<OWNER>", r"\b<SUPPLIER>"))
_CAPITALISED = re.compile(r"\b(?:[A-Z]\.)*[A-ZÀ-Ý\d]\w*")
_GAP = f"(?: (?:{'|'.join(sorted(SMALL_WORDS))}))* ?"


def best_naming(firm: Firm, reading: SiteReading, url: str) -> tuple[NameMatch, str]:
    """The firmest match over the firm's names, with the site's words for it."""
    towns = {word for premises in firm.premises[:MAX_PREMISES] for word in name_key(premises.town_name).split()}
    streets = {word for premises in firm.premises[:MAX_PREMISES] for word in name_key(premises.street or "").split()}
    title = next(iter(reading.texts.values()), "").partition("\n")[0]
    theirs = [part for name in [*reading.names[:MAX_SITE_NAMES], title] for part in name_parts(name)]
    lines = [(line, " ".join(expanded_words(line))) for text in reading.texts.values() for line in text.splitlines()]
    found = [(NameMatch.NONE, "")]
    names = [*firm.names[:MAX_FIRM_NAMES], *_usual_names(firm)]
    for written in (part for name in names for part in name_parts(name)):
        name = FirmName.of(written)
        keys = distinctive_words(name, towns)
        whole = written in names
        if not name.words or not (keys or whole):
            continue
        found += [(agreement(name, FirmName.of(other), towns), other) for other in theirs]
        if keys:
            found += [(NameMatch.STATED, person) for person in reading.people if same_person(written, person)]
            found.append((_in_host(name, keys, url), "" if is_local(url) else host_of(url)))
        if not set(keys) <= streets if keys else len(name.words) > 1:
            found += _in_lines(name, lines, distinctive=bool(keys))
    return max(found, key=lambda naming: naming[0])


def _usual_names(firm: Firm) -> list[str]:
    """The registry's "COMMUNE DE X" calls itself "Mairie de X"."""
    head, _, rest = (firm.legal_name or "").partition(" ")
    usual = data_table("site_proof")["usual_names"].get(head.lower(), ())
    return [f"{word} {rest}" for word in usual if rest]


def host_bears(firm: Firm, url: str) -> bool:
    """Whether the domain holds the distinctive words of one of the firm's names."""
    names = map(FirmName.of, firm.names[:MAX_FIRM_NAMES])
    return any(_in_host(name, name.key_words, url) for name in names if name.key_words)


def _in_host(name: FirmName, keys: list[str], url: str) -> NameMatch:
    """Guessed domains bear the name by construction, so a host alone never counts as the site's own word."""
    if is_local(url):
        return NameMatch.NONE
    pieces = re.split(r"[-\d]+", domain_of(url).partition(".")[0])
    joined = "".join(pieces)
    held = all(word in pieces or (len(word) >= _SHORTEST_IN_HOST and word in joined) for word in keys)
    return NameMatch.PARTLY if held or joined == name.key else NameMatch.NONE


def _either_number(word: str) -> str:
    return f"{word.removesuffix('s')}s?" if word in COMMON else re.escape(word)


def _is_capitalised(word: str, line: str) -> bool:
    return word in expanded_words(" ".join(_CAPITALISED.findall(line)))


def _in_lines(name: FirmName, lines: list[tuple[str, str]], distinctive: bool) -> list[tuple[NameMatch, str]]:
    """A name made of a trade and a town is also everyday wording, so it counts only where an owner is stated."""
    orders = [name.words, name.words[::-1]] if len(name.words) == 2 else [name.words]
    phrase = re.compile(r"\b(?:" + "|".join(_GAP.join(map(_either_number, order)) for order in orders) + r")\b")
    found = []
    for at, (line, key) in enumerate(lines):
        if match := phrase.search(key):
            label = lines[at - 1][1] if at and len(lines[at - 1][1]) < _LONGEST_LABEL else ""
            before = f"{label} {key[: match.start()]}"[-_BEFORE:]
            # A one-word name may be an everyday word: SCI du Soleil.
            everyday = len(name.words) == 1 and not _is_capitalised(match[0], line)
            if everyday or _SUPPLIER.search(before):
                continue
            around = f"{before} {key[match.end() : match.end() + _AFTER]}"
            stated = _OWNER.search(around) or ("©" in line and match.start() < _AFTER_COPYRIGHT)
            if stated or distinctive:
                found.append((NameMatch.STATED if stated else NameMatch.MENTIONED, ""))
    return [*found, (NameMatch.PROMINENT, "")] if len(found) >= OFTEN else found
