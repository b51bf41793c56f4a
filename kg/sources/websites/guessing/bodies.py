"""The labels of associations, federations and public bodies: mostly initials, or the subject without the kind."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from extractors.matching.firm_names import COMPANY_FORMS, LONGEST_NAME, SMALL_WORDS, FirmName, expanded_words
from extractors.text.wordlists import split_words
from kg.sources.websites.firms import Firm
from kg.sources.websites.guessing.firms import framed, is_plain_word
from kg.sources.websites.guessing.spelling import (
    WEIGHTS,
    Choices,
    Setting,
    Words,
    place_words,
    significant,
    spellings,
    trimmed,
)
from ontologies.places import department_named, is_area

BODY, INITIALS, NETWORKS = WEIGHTS["body"], WEIGHTS["initials"], WEIGHTS["networks"]
KINDS, MARKS, SCOPES, MEMBERS = (frozenset(split_words(BODY[key])) for key in ("kinds", "marks", "scopes", "members"))
LINKS = SMALL_WORDS.union(split_words(BODY["links"]))
ABBREVIATIONS: dict[str, str] = WEIGHTS["body_abbreviations"]
SHORTEST_INITIALS, LONGEST_INITIALS = 2, 7
LONGEST_OWN_ACRONYM = 8  # letters, for a word of the name to be taken for its acronym
LONG_NAME = 3  # significant words, from which a body is seldom known by its whole name
LONGEST_AREA = 6  # words
SYLLABLE, SHORT_WORD = 3, 5  # letters
UNSAYABLE = re.compile(r"[^aeiouy]{3}|[aeiouy]{3}")


def is_body(firm: Firm) -> bool:
    """By its legal category; without one, by a word of a name, such as "fédération"."""
    if firm.legal_category:
        return firm.legal_category.startswith(split_words(BODY["legal_categories"]))
    names = filter(None, map(body_words, firm.names))
    return any(_telling(name)[0] in KINDS or not MARKS.isdisjoint(name) for name in names)


def body_words(name: str) -> Words:
    """The registry cuts long names short: "FEDERAT NAT" gives federation, nationale."""
    words = [word for word in expanded_words(name[:LONGEST_NAME]) if word not in COMPANY_FORMS]
    return tuple(ABBREVIATIONS.get(word, word) for word in words) or FirmName.of(name).plain


def whole_name_weight(name: Words) -> float:
    return float(BODY["each_further_word"] ** max(0, len(_telling(name)) - LONG_NAME + 1))


def body_labels(name: Words, setting: Setting) -> Iterator[tuple[str, float]]:
    name, area = _without_area(name)
    words = _telling(name)
    frames = INITIALS["local_frames" if area or _is_local(words, setting) else "frames"]
    for acronym, weight in _acronyms(name):
        yield from framed(acronym, frames, weight, setting)
        for place in area:
            yield from spellings([(acronym,), place], weight * INITIALS["with_area"])
    for place in area:
        yield from spellings([name, place], whole_name_weight(name))
    if area:
        yield from spellings([name, (setting.department,)], whole_name_weight(name))
    subject = trimmed(tuple(dropwhile(lambda word: word in KINDS | SCOPES | LINKS, name)))
    if subject and subject != name:
        yield from _subject_labels(words[0], subject, setting)


def network_hosts(name: Words, setting: Setting) -> Iterator[tuple[str, float]]:
    """The members of a network all name their sites in one way: a town hall, a chamber of commerce."""
    text = " ".join(significant(name))
    for network in NETWORKS:
        if not (found := re.search(network["name"], text)):
            continue
        # The place that the name gives, with its small words; else the firm's own.
        rest = [word for word in text[found.end() :].split() if word not in SCOPES and not word[0].isdigit()]
        named = trimmed(name[name.index(rest[0]) :] if rest else ())
        named = tuple(word for word in named if not word[0].isdigit())
        own: dict[str, Words] = {"town": setting.town, "department": setting.department_name, "region": setting.region}
        default = own[network["level"]]
        choices: Choices = [(named, 1.0), (default, BODY["unnamed_place"])] if named else [(default, 1.0)]
        number = (department_named(" ".join(named)) or setting.department).lower()
        for place, placing in choices:
            if short := WEIGHTS["area_abbreviations"].get(" ".join(place)):
                choices.append(((short,), placing))
            for pattern, weight in network["hosts"].items():
                if place and number:
                    host = pattern.format(place="-".join(place), joined="".join(place), number=number)
                    yield host, weight * placing
        return


def _telling(name: Words) -> Words:
    return tuple(word for word in name if word not in LINKS) or name


def _is_local(words: Words, setting: Setting) -> bool:
    """A body that neither sits in Paris nor calls itself national is mostly a local one."""
    national = set(split_words(BODY["national"]))
    return not national.intersection(words) and setting.department not in split_words(BODY["capital"])


def _without_area(name: Words) -> tuple[Words, list[Words]]:
    """The name, and the spellings of the department or region that ends it."""
    if len(name) > 1 and re.fullmatch(r"\d{2,3}|2[ab]", name[-1]):
        name = name[:-1]
    for start in range(max(1, len(name) - LONGEST_AREA), len(name)):
        if is_area(area := " ".join(name[start:])) and (rest := trimmed(name[:start])):
            short = WEIGHTS["area_abbreviations"].get(area)
            return rest, [(short,), place_words(area)] if short else [place_words(area)]
    return name, []


def _acronyms(name: Words) -> Iterator[tuple[str, float]]:
    words = _telling(name)
    if len(words) > 1 and all(len(word) == 1 for word in words[1:]):  # "ASS F N P L"
        yield "".join(name[1:] if len(name[0]) > 1 else name), 1.0
        return
    if len(words) >= LONG_NAME:
        yield from _own_acronyms(words)
    versions: Choices = [(words, 1.0)]
    for dropped, key in ((SCOPES, "without_scope"), (MEMBERS, "without_members"), (SCOPES | MEMBERS, "without_both")):
        versions.append((tuple(word for word in words if word not in dropped), INITIALS[key]))
    if words[0] == "association":  # often put there by the registry
        versions.append((words[1:], INITIALS["without_association" if KINDS.isdisjoint(words[1:2]) else "second_kind"]))
    if of := next((word for word in name if word in ("de", "des", "du")), None):
        first = name.index(of)
        versions.append(((*_telling(name[:first]), of, *_telling(name[first + 1 :])), INITIALS["with_de"]))
    for version, weight in dict(reversed(versions)).items():
        initials = "".join(word if word.isdigit() else word[0] for word in version)
        if SHORTEST_INITIALS <= len(initials) <= LONGEST_INITIALS:
            yield initials, weight * (INITIALS["of_two_words"] if len(initials) == SHORTEST_INITIALS else 1)
        for length in range(LONG_NAME, min(len(initials), LONGEST_INITIALS)):
            yield initials[:length], weight * INITIALS["first_words"]
        if LONG_NAME <= len(initials) < LONGEST_INITIALS:
            yield from ((acronym, weight * usual) for acronym, usual in _lengthened(version))


def _lengthened(words: Words) -> Iterator[tuple[str, float]]:
    """One word gives more than its initial, above all if the acronym can then be said: FNADE, SYNEG, FNBOIS."""
    letters = [word[0] for word in words]
    for at, word in enumerate(words):
        is_last = at == len(words) - 1
        starts = {word[:2]: INITIALS["syllable" if is_last or not at else "inner_syllable"]}
        if is_last:
            starts[word[:SYLLABLE]] = INITIALS["long_syllable"]
            starts[word] = INITIALS["short_word" if len(word) <= SHORT_WORD else "long_word"]
        for start, weight in starts.items():
            if len(start) > 1:
                acronym = "".join([*letters[:at], start, *letters[at + 1 :]])
                yield acronym, weight * (INITIALS["unsayable"] if start != word and UNSAYABLE.search(acronym) else 1)


def _own_acronyms(words: Words) -> Iterator[tuple[str, float]]:
    """A long name may open or close with its acronym: "ELIPSO, les entreprises de…", "… BETTERAVE SUCRE - AIBS"."""
    first, last = words[0], words[-1]
    if first not in KINDS and len(first) <= LONGEST_OWN_ACRONYM and not is_plain_word(first):
        yield first, INITIALS["opening_word"]
    if 1 < len(last) <= LONGEST_OWN_ACRONYM and not is_plain_word(last):
        shared = sum(any(word[0] == letter for word in words[:-1]) for letter in last)
        yield last, INITIALS["closing_acronym" if shared >= len(last) - 1 else "closing_word"]


def _subject_labels(kind: str, subject: Words, setting: Setting) -> Iterator[tuple[str, float]]:
    """ "Fédération nationale de l'habillement" gives habillement and federation-habillement."""
    usual = BODY["subject_of_association" if kind == "association" else "subject"]
    core = tuple(word for word in _telling(subject) if word not in SCOPES | MEMBERS)
    versions = {core: BODY["bare_subject"], _telling(subject): BODY["bare_subject"], subject: 1.0}
    for words, weight in versions.items():
        if words:
            weight *= whole_name_weight(words)
            yield from spellings([words], usual * weight)
            yield from spellings([(kind,), words], BODY["kind_and_subject"] * weight)
            yield from spellings([words, ("france",)], BODY["subject_and_france"] * weight * ("france" not in words))
            yield from spellings([("asso",), words], BODY["asso_and_subject"] * weight * (kind == "association"))
            yield from framed("".join(words), BODY["subject_frames"], usual * weight, setting)
