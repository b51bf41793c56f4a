"""The well-formed noun phrases of a line."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from extractors.text.morphology import normalise
from kg.tools.workbench import french

# A line is rewritten with a letter a word: N noun, H noun that starts afresh, A adjective,
# o "de", p another preposition, t article, d another determiner, j "et" or a comma, x a phrase's end.
_GROUP = "[NH](?:N?A{1,2}|N)?"
_PHRASE = re.compile(f"{_GROUP}(?:(?:o[td]?|p[to]?){_GROUP}){{0,2}}")
_SHARED_COMPLEMENT = re.compile(f"(?:jt?[NH])+(o[td]?{_GROUP}(?:o{_GROUP})?)")  # "pose et réparation de gouttières"
_FURTHER_COMPLEMENT = re.compile(f"j(o[td]?{_GROUP}(?:o{_GROUP})?)")  # "pose de gouttières et de chéneaux"
_LETTERS = re.compile(r"[^\W\d_]{2,30}(?:-[^\W\d_]{1,30}){0,4}")
_HYPHEN_GLUE = "\u02b9"  # a letter to the tokeniser, so that it leaves compounds whole
_HYPHEN = re.compile(r"(?<=\w)-(?=\w)")
_POINTER = re.compile(rf"\b(?:de |d')(?:{'|'.join(french.POINTERS)}) (.)")
_CLOSED_CLASSES = {
    word: tag
    for tag, words in zip(
        "optdj", (french.OF, french.PREPOSITIONS, french.ARTICLES, french.POINTERS, french.JOINERS), strict=True
    )
    for word in words
}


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


def words_of(line: str) -> list[Word]:
    found = []
    for token in french.tokeniser()(_HYPHEN.sub(_HYPHEN_GLUE, line.replace("’", "'"))):
        if not token.is_space:
            text = token.text.replace(_HYPHEN_GLUE, "-")
            found.append(Word(text, text.lower(), token.idx, token.is_stop))
    return found


def chunks(words: list[Word], longest: int, barred: Callable[[list[Word], int], bool]) -> Iterator[Chunk]:
    """Nested ones too, of up to `longest` full words. None holds a word that is `barred`."""
    tags = _tags(words, barred)
    for head in (index for index, tag in enumerate(tags) if tag in "NH"):
        if head and tags[head - 1 : head + 1] in ("NN", "HN"):
            continue
        phrase = _PHRASE.match(tags, head)
        assert phrase
        opens = not re.search("[NHA][op][tdo]?$", tags[max(0, head - 3) : head])
        runs = [(list(range(head, phrase.end())), 0)]
        if french.is_deed(words[head].lower):
            shared = _SHARED_COMPLEMENT.match(tags, head + 1)
            if shared and french.is_deed(words[shared.start(1) - 1].lower):
                runs.append(([head, *range(*shared.span(1))], 1))
            elif (
                opens
                and tags[head + 1 : head + 2] == "o"
                and (further := _FURTHER_COMPLEMENT.match(tags, phrase.end()))
            ):
                runs.append(([head, *range(*further.span(1))], 1))
        for run, skipped in runs:
            ends = [place for place, index in enumerate(run) if tags[index] in "NHA"]
            for end in ends[skipped:longest]:
                awaits = not end and normalise(words[head].lower) in french.LIGHT_NOUNS
                closes = end == ends[-1] or (tags[run[end] + 1] == "p" and not awaits)
                yield Chunk(_spelt([words[index] for index in run[: end + 1]]), words[head].start, opens, closes)


def _tags(words: list[Word], barred: Callable[[list[Word], int], bool]) -> str:
    tags = ""
    for index, word in enumerate(words):
        if tag := _CLOSED_CLASSES.get(word.lower):
            tags += tag
        elif word.is_stop or not _LETTERS.fullmatch(word.lower) or not normalise(word.lower) or barred(words, index):
            tags += "x"
        else:
            tags += _open_class(words, index, tags[-1:])
    return tags


def _open_class(words: list[Word], index: int, previous: str) -> str:
    tag = french.word_class(words[index].lower)
    following = _CLOSED_CLASSES.get(words[index + 1].lower, "") if index + 1 < len(words) else ""
    if tag == "?":
        has_subject = previous in ("N", "H", "A", "x") and words[index - 1].lower.rstrip("'").isalpha()
        has_subject &= words[index].text.islower()
        return "x" if has_subject or following in ("t", "d") else "N"
    if tag == "A" and previous in ("o", "p", "t", "d") and (following or index + 1 == len(words)):
        return "N"  # an adjective with nothing to qualify: "en neuf"
    if (
        tag == "A"
        and not index
        and (following == "o" or len(words) == 1)
        and not words[0].lower.rstrip("es").endswith("é")
    ):
        return "N"  # a heading: "Signalétique"
    if tag == "N" and previous in ("N", "H", "A") and _starts_afresh(words[index].lower, words[index - 1].lower):
        qualifies = words[index].text.islower() and words[index].lower.removesuffix("s").endswith(
            ("ien", "ienne", "ier")
        )
        return "A" if qualifies else "H"  # "lissage brésilien", "transport routier"
    return "x" if tag == "V" else tag


def _starts_afresh(noun: str, before: str) -> bool:
    """Tags side by side, "fuite zinguerie démoussage", are no phrase; "couvreur zingueur" is one."""
    return french.is_deed(noun) or french.is_person(noun) != french.is_person(before)


def _spelt(words: list[Word]) -> str:
    """In lower case, and with "de votre toiture" as "de toiture"."""
    text = " ".join(word.lower for word in words).replace("' ", "'")
    return _POINTER.sub(lambda found: ("d'" if found[1] in "aeéèêiouh" else "de ") + found[1], text)
