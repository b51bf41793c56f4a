"""The noun phrases of a line: `french` tags its words, and spaCy's `Matcher` finds the patterns of tags."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import pairwise, product
from typing import Any, NamedTuple

from extractors.text.morphology import stem
from kg.tools.workbench.mining import french

_NOUNS = ["noun", "new noun"]  # a new noun starts a phrase of its own, even right after another
_FULL_WORDS = [*_NOUNS, "adjective"]
_DETERMINERS = ["article", "determiner"]
_GROUP = [{"TAG": {"IN": _NOUNS}}, {"TAG": "noun", "OP": "?"}, {"TAG": "adjective", "OP": "{0,2}"}]
_OF = [{"TAG": "of"}, {"TAG": {"IN": _DETERMINERS}, "OP": "?"}]
_PREPOSITION = [{"TAG": "preposition"}, {"TAG": {"IN": ["article", "of"]}, "OP": "?"}]
_COMPLEMENTS = [[*_OF, *_GROUP], [*_PREPOSITION, *_GROUP]]
PATTERNS: dict[str, list[list[Any]]] = {
    # "pose de fenêtres de toit": a group with up to two complements
    "phrase": [[*_GROUP, *first, *second] for first, second in product([[], *_COMPLEMENTS], repeat=2)],
    # what a deed may borrow: "pose et réparation DE GOUTTIÈRES", "pose de gouttières et DE CHÉNEAUX"
    "complement": [[*_OF, *_GROUP], [*_OF, *_GROUP, {"TAG": "of"}, *_GROUP]],
    # "pose ET RÉPARATION"
    "next in list": [[{"TAG": "and"}, {"TAG": "article", "OP": "?"}, {"TAG": {"IN": _NOUNS}}]],
    # "POSE DE gouttières": what follows completes something
    "link": [
        [
            {"TAG": {"IN": _FULL_WORDS}},
            {"TAG": {"IN": ["of", "preposition"]}},
            {"TAG": {"IN": ["of", *_DETERMINERS]}, "OP": "?"},
        ]
    ],
}
_CLOSED_CLASSES = {word: tag for tag, words in french.DATA["closed_classes"].items() for word in words.split()}
_OF_DETERMINER = re.compile(rf"\b(?:de |d')(?:{'|'.join(french.DATA['closed_classes']['determiner'].split())}) (.)")
_LETTERS = re.compile(r"[^\W\d_]{2,30}(?:-[^\W\d_]{1,30}){0,4}")
_HYPHEN_GLUE = "\u02b9"  # a letter to the tokeniser, so that it leaves compounds whole
_HYPHEN = re.compile(r"(?<=\w)-(?=\w)")
Ends = dict[int, list[int]]  # for each word at which a pattern starts, where its matches end, shortest first


class Word(NamedTuple):
    text: str  # as written
    lower: str
    start: int
    is_stop: bool


class Chunk(NamedTuple):
    text: str
    start: int  # in the line
    opens: bool  # it is no complement of another noun
    closes: bool  # nothing completes it


IsBarred = Callable[[list[Word], int], bool]


def words_of(line: str) -> list[Word]:
    """The tokens of a line, with compounds kept whole."""
    found = []
    for token in _spacy()[0](_HYPHEN.sub(_HYPHEN_GLUE, line.replace("’", "'"))):
        if not token.is_space:
            text = token.text.replace(_HYPHEN_GLUE, "-")
            found.append(Word(text, text.lower(), token.idx, token.is_stop))
    return found


def chunks(words: list[Word], longest: int, barred: IsBarred) -> Iterator[Chunk]:
    """Every noun phrase, nested ones too, of up to `longest` full words. None holds a word that is `barred`."""
    tags = _tags(words, barred)
    matches = _matches(tags)
    completing = {end for ends in matches["link"].values() for end in ends}
    for head, own_ends in matches["phrase"].items():
        if head and tags[head] == "noun" and tags[head - 1] in _NOUNS:
            continue
        opens, is_light = head not in completing, stem(words[head].lower) in french.LIGHT_NOUNS
        runs = [(head + 1, own_ends, longest)]
        if borrowed := _borrowed_complement(head, words, tags, matches, opens):
            runs.append((borrowed, matches["complement"][borrowed], longest - 1))
        for start, ends, most in runs:
            for end in ends[:most]:
                closes = end == ends[-1] or (tags[end] == "preposition" and not (is_light and end == head + 1))
                yield Chunk(_spelt([words[head], *words[start:end]]), words[head].start, opens, closes)


@cache
def _spacy() -> tuple[Any, Any]:
    """The tokeniser and the matcher."""
    import spacy  # it takes seconds to load

    language = spacy.blank("fr")
    matcher = spacy.matcher.Matcher(language.vocab)
    for name, patterns in PATTERNS.items():
        matcher.add(name, patterns)
    return language.tokenizer, matcher


def _matches(tags: list[str]) -> dict[str, Ends]:
    """By pattern. None crosses a word tagged "other", and the short runs between those recur, so they are cached."""
    found: dict[str, Ends] = defaultdict(dict)
    cuts = [-1, *(index for index, tag in enumerate(tags) if tag == "other"), len(tags)]
    for cut, following in pairwise(cuts):
        for name, start, end in _matches_in_run(tuple(tags[cut + 1 : following])):
            found[name].setdefault(cut + 1 + start, []).append(cut + 1 + end)
    return found


@lru_cache(maxsize=20_000)
def _matches_in_run(tags: tuple[str, ...]) -> list[tuple[str, int, int]]:
    from spacy.tokens import Doc

    matcher = _spacy()[1]
    matches = matcher(Doc(matcher.vocab, list(tags), tags=list(tags)))
    return sorted((matcher.vocab.strings[name], start, end) for name, start, end in matches)


def _borrowed_complement(head: int, words: list[Word], tags: list[str], matches: dict[str, Ends], opens: bool) -> int:
    """Where the complement starts that a deed shares with the deeds listed after it, or its second one; else 0."""
    if not french.is_deed(words[head].lower):
        return 0
    start = head + 1
    while start in matches["next in list"]:
        start = matches["next in list"][start][-1]
    if start > head + 1 and start in matches["complement"] and french.is_deed(words[start - 1].lower):
        return start
    start = matches["phrase"][head][-1] + 1
    is_second = start in matches["complement"] and (tags[head + 1], tags[start - 1]) == ("of", "and")
    return start if opens and is_second else 0


def _tags(words: list[Word], barred: IsBarred) -> list[str]:
    tags: list[str] = []
    for index, word in enumerate(words):
        if tag := _CLOSED_CLASSES.get(word.lower):
            tags.append(tag)
        elif word.is_stop or not _LETTERS.fullmatch(word.lower) or not stem(word.lower) or barred(words, index):
            tags.append("other")
        else:
            tags.append(_open_class(words, index, tags[-1] if tags else ""))
    return tags


def _open_class(words: list[Word], index: int, previous: str) -> str:
    word, before, is_last = words[index], words[index - 1].lower, index + 1 == len(words)
    tag = french.word_class(word.lower)
    following = "" if is_last else _CLOSED_CLASSES.get(words[index + 1].lower, "")
    if tag == "noun or verb":
        has_subject = previous in (*_FULL_WORDS, "other") and before.rstrip("'").isalpha() and word.text.islower()
        return "other" if has_subject or following in _DETERMINERS else "noun"
    if tag == "adjective":
        qualifies_nothing = previous in ("of", "preposition", *_DETERMINERS) and (following or is_last)  # "en neuf"
        is_heading = not index and (following == "of" or is_last) and not word.lower.rstrip("es").endswith("é")
        return "noun" if qualifies_nothing or is_heading else tag
    if tag == "noun" and previous in _FULL_WORDS and _starts_afresh(word.lower, before):
        qualifies = word.text.islower() and word.lower.removesuffix("s").endswith(("ien", "ienne", "ier"))
        return "adjective" if qualifies else "new noun"  # "lissage brésilien", "transport routier"
    return tag


def _starts_afresh(noun: str, before: str) -> bool:
    """Keywords side by side, "fuite zinguerie démoussage", are no phrase; "couvreur zingueur" is one."""
    return french.is_deed(noun) or french.is_person(noun) != french.is_person(before)


def _spelt(words: list[Word]) -> str:
    """In lower case, and with "de votre toiture" as "de toiture"."""
    text = " ".join(word.lower for word in words).replace("' ", "'")
    return _OF_DETERMINER.sub(lambda found: ("d'" if found[1] in "aeéèêiouh" else "de ") + found[1], text)
