"""All the cues' wordings as one pattern, arranged so that few are tried at each word."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from extractors.findings import Role

START = r"(?:^|(?<=[.|;] )|(?<=- ))[\d\W]{0,6}"  # of a line, a sentence or an item
_SYNTAX = re.compile(r"\\.|\[.*?\]|[(|)]")
_FIRST_LETTER = re.compile(r"[a-z](?![?*{])")


class Cue(NamedTuple):
    role: Role
    party: str
    start: int
    end: int
    weak: bool = False  # a host's section has a publication director too


class CueFinder:
    def __init__(self, others: Sequence[tuple[str, str]], own: str, weakly_own: str) -> None:
        """`others` pairs each party with its wording. Wordings that start alike keep their order of precedence."""
        branches: dict[str, list[tuple[str, str, bool]]] = defaultdict(list, {START: []})
        for party, wording in (*others, ("", own), ("", weakly_own)):
            for pattern in _alternatives(wording):
                opening = START if pattern.startswith(START) else pattern[0] if _FIRST_LETTER.match(pattern) else ""
                branches[opening].append((pattern.removeprefix(opening), party, wording is weakly_own))
        branches[""] = branches.pop("")  # tried last
        self._meanings = [(party, weak) for branch in branches.values() for _, party, weak in branch]
        # An empty group tells which wording matched.
        body = "|".join(
            f"{opening}(?:{'|'.join(f'{rest}()' for rest, _, _ in branch)})" for opening, branch in branches.items()
        )
        self._pattern = re.compile(rf"(?<![a-z])(?:(?=[a-z1])|^|(?<=[.|;-] ))(?:{body})")

    def cues(self, flat: str) -> list[Cue]:
        found = []
        for match in self._pattern.finditer(flat):
            party, weak = self._meanings[(match.lastindex or 0) - 1]
            found.append(Cue("other" if party else "own", party, *match.span(), weak))
        return found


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
