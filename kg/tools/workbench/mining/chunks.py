"""The noun phrases of a line: its words are tagged, and spaCy's `Matcher` finds the patterns of `workbench.toml`."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from extractors.text.morphology import stem
from kg.tools.workbench.mining import french

_NOUNS = ("noun", "new noun")
_FULL_WORDS = (*_NOUNS, "adjective")
_DETERMINERS = ("article", "determiner")
_CLOSED_CLASSES = {word: tag for tag, words in french.DATA["closed_classes"].items() for word in words.split()}
_OF_DETERMINER = re.compile(rf"\b(?:de |d')(?:{'|'.join(french.DATA['closed_classes']['determiner'].split())}) (.)")
_LETTERS = re.compile(r"[^\W\d_]{2,30}(?:-[^\W\d_]{1,30}){0,4}")
_HYPHEN_GLUE = "\u02b9"  # a letter to the tokeniser, so that it leaves compounds whole
_HYPHEN = re.compile(r"(?<=\w)-(?=\w)")
Matches = dict[str, dict[int, list[int]]]  # by pattern and by first word: where its matches end, shortest first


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
    cuts = [-1, *(index for index, tag in enumerate(tags) if tag == "other"), len(tags)]  # no pattern crosses these
    for before, end in pairwise(cuts):
        yield from _chunks_of_run(words[before + 1 : end], tuple(tags[before + 1 : end]), longest)


def _chunks_of_run(words: list[Word], tags: tuple[str, ...], longest: int) -> Iterator[Chunk]:
    matches = _matches(tags)
    completing = {end for ends in matches["completed"].values() for end in ends}
    for head, own_ends in matches["phrase"].items():
        if head and tags[head] == "noun" and tags[head - 1] in _NOUNS:
            continue
        opens, is_light = head not in completing, stem(words[head].lower) in french.LIGHT_NOUNS
        tails = [(head + 1, own_ends, longest)]
        if french.is_deed(words[head].lower) and (borrowed := _borrowed_complement(head, words, tags, opens)):
            tails.append((borrowed, matches["complement"][borrowed], longest - 1))
        for start, ends, most in tails:
            for end in ends[:most]:
                closes = end == ends[-1] or (tags[end] == "preposition" and not (is_light and end == head + 1))
                yield Chunk(_spelt([words[head], *words[start:end]]), words[head].start, opens, closes)


@cache
def _spacy() -> tuple[Any, Any]:
    """The tokeniser and the matcher."""
    import spacy  # it takes seconds to load

    language, parts = spacy.blank("fr"), french.DATA["parts"]
    matcher = spacy.matcher.Matcher(language.vocab)
    for name, forms in french.DATA["patterns"].items():
        matcher.add(name, [[token for part in form.split() for token in parts[part]] for form in forms])
    return language.tokenizer, matcher


@lru_cache(maxsize=20_000)  # short runs of tags recur
def _matches(tags: tuple[str, ...]) -> Matches:
    from spacy.tokens import Doc

    matcher = _spacy()[1]
    found: Matches = {name: {} for name in french.DATA["patterns"]}
    for name, start, end in sorted(matcher(Doc(matcher.vocab, list(tags), tags=list(tags)))):
        found[matcher.vocab.strings[name]].setdefault(start, []).append(end)
    return found


def _borrowed_complement(head: int, words: list[Word], tags: tuple[str, ...], opens: bool) -> int:
    """Where the complement starts that a deed shares with the deeds listed after it, or its second one; else 0."""
    matches, start = _matches(tags), head + 1
    while start in matches["next_in_list"]:
        start = matches["next_in_list"][start][-1]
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
