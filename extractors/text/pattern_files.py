"""Regular expressions made from the lists of a file under `data/fr`, whose README gives the notation."""

import re

from extractors.text.patterns import START
from extractors.text.wordlists import data_table, split_words

_NOTATION = re.compile(r"\\.|\[.*?\]|<(?P<list>[A-Z_]+)>|(?P<group>\((?!\?))")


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
