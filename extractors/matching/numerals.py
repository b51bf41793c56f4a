"""Numbers in French names, however they are written: 36, trente-six, 1er, premier, XIV, XXe."""

import re
from collections.abc import Sequence

from extractors.text.wordlists import data_table

CARDINALS, OTHER_FORMS = (data_table("numerals")[table] for table in ("cardinals", "other_forms"))
SPELLINGS: dict[int, str] = {value: word for word, value in CARDINALS.items()}
WORDS: dict[str, int] = CARDINALS | OTHER_FORMS | {f"{word.removesuffix('e')}ieme": n for word, n in CARDINALS.items()}
ENDING = "i?er|i?ere|re|i?eme|me|e|nde?"
DIGITS = re.compile(rf"0*(\d+)(?:{ENDING}|o)?")  # "1º" folds to "1o"
ROMAN_UNITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
ROMAN = re.compile(r"(?=[ivx])(x{0,3})(ix|iv|v?i{0,3})(eme|e|(?<=^i)ere?)?")
NOT_NUMERALS = {"vie"}
GLUED = re.compile(rf"(?<=[a-z]{{3}})(?=\d)|(?<=\d)(?=[a-z]{{3}})(?!(?:{ENDING})$)")


def in_digits(words: Sequence[str]) -> list[str]:
    """From folded words without their "et": "trente", "six" give "36", and "albert", "ier" give "albert", "1"."""
    words = [part for word in words for part in GLUED.split(word)]
    found: list[str] = []
    spelled = 0  # the number that the words just before spell
    for position, word in enumerate(words, 1):
        if value := WORDS.get(word):
            if longer := spelled and _continued(spelled, value):
                found.pop()
            spelled = longer or value
            found.append(str(spelled))
            continue
        spelled = 0
        if digits := DIGITS.fullmatch(word):
            found.append(digits[1])
        elif found and found[-1].isdigit() and len(word) > 1 and re.fullmatch(ENDING, word):
            continue  # "1 er"
        # A lone letter is an initial, unless it ends the name: "V Hugo", but "Charles V".
        elif len(word) > 1 or position == len(words) or re.fullmatch(ENDING, words[position]):
            found.append(_roman(word) or word)
        else:
            found.append(word)
    return found


def _roman(word: str) -> str | None:
    numeral = ROMAN.fullmatch(word) if word not in NOT_NUMERALS else None
    return str(10 * len(numeral[1]) + ROMAN_UNITS.index(numeral[2])) if numeral else None


def _continued(number: int, value: int) -> int | None:
    """The longer number that the next word makes; none in "quatorze dix-huit", which is two."""
    thousands, rest = divmod(number, 1000)
    tens = rest % 100
    if value == 1000:
        return None if thousands else number * value
    if value == 100:
        return number - rest + rest * value if 1 < rest < 20 else number + value if not rest else None
    if (tens, value) == (4, 20):
        return number - 4 + 80
    room = 100 if not tens else 20 if tens in (60, 80) else 10 if tens % 10 == 0 else 0
    return number + value if value < room and not (tens == 10 and value < 7) else None


def spelled_out(words: Sequence[str]) -> list[str]:
    """Those numbers that take a single word, as that word."""
    return [SPELLINGS.get(int(word), word) if word.isdecimal() and len(word) <= 4 else word for word in words]
