"""Regular expressions made from the lists of a file under `data/fr`, whose README gives the notation."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeVar

from extractors.text.wordlists import data_table, split_words

Label = TypeVar("Label")

START = r"(?:^|(?<=[.|;] )|(?<=- ))[\d\W]{0,6}"  # of a line, a sentence or an item
_NOTATION = re.compile(r"\\.|\[.*?\]|<(?P<list>[A-Z_]+)>|(?P<group>\((?!\?))")
_SYNTAX = re.compile(r"\\.|\[.*?\]|[(|)]")
_FIRST_LETTER = re.compile(r"[a-zàé](?![?*{])")


class PatternFile:
    def __init__(self, name: str) -> None:
        self.table = data_table(name)

    def compile(self, wording: str, flags: int = 0) -> re.Pattern[str]:
        """The pattern for a wording, in which `<HOSTS>` stands for any entry of the file's list `hosts`."""
        return re.compile(self.source([wording]), flags)

    def source(self, entries: str | list[str]) -> str:
        """A regular expression for any of these wordings, or of these words, whose hyphens also match a space."""
        if isinstance(entries, str):
            longest_first = sorted(split_words(entries), key=len, reverse=True)
            return "|".join("[- ]".join(map(re.escape, word.split("-"))) for word in longest_first)
        return "|".join(_NOTATION.sub(self._expanded, wording) for wording in entries)

    def _expanded(self, token: re.Match[str]) -> str:
        if token["list"]:
            return START if token["list"] == "START" else f"(?:{self.source(self.table[token['list'].lower()])})"
        return "(?:" if token["group"] else token[0]


def arranged(wordings: Iterable[tuple[Label, str]]) -> tuple[str, list[Label]]:
    """Many labelled patterns as one, and the label for each `lastindex - 1` of its matches.

    They are arranged by first letter, so that few are tried at each word. Those that start alike keep their order.
    """
    branches: dict[str, list[tuple[str, Label]]] = defaultdict(list, {START: []})
    for label, wording in wordings:
        for pattern in _alternatives(wording):
            opening = START if pattern.startswith(START) else pattern[0] if _FIRST_LETTER.match(pattern) else ""
            branches[opening].append((pattern.removeprefix(opening), label))
    branches[""] = branches.pop("", [])  # tried last
    # An empty group tells which wording matched.
    body = "|".join(
        f"{opening}(?:{'|'.join(f'{rest}()' for rest, _ in branch)})" for opening, branch in branches.items() if branch
    )
    return f"(?:{body})", [label for branch in branches.values() for _, label in branch]


def _alternatives(pattern: str) -> Iterator[str]:
    """ "a|(?:b|c)d" gives a, bd and cd."""
    start = depth = group_end = 0
    for token in _SYNTAX.finditer(f"{pattern}|"):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth == 0 and token[0] == ")" and group_end <= start:
            group_end = token.end()
        elif depth == 0 and token[0] == "|":
            whole, rest = pattern[start : token.start()], pattern[group_end : token.start()]
            if whole.startswith("(?:") and not whole.startswith(START) and not rest.startswith(("?", "*", "+", "{")):
                yield from (first + rest for first in _alternatives(pattern[start + 3 : group_end - 1]))
            else:
                yield whole
            start = token.end()
