"""Finds, in a line, the wordings that say whose details follow."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from extractors.model import Role
from extractors.text.patterns import arranged


class Cue(NamedTuple):
    role: Role
    party: str
    start: int
    end: int
    weak: bool = False  # a host's section has a publication director too


class CueFinder:
    def __init__(self, others: Sequence[tuple[str, str]], own: str, weakly_own: str) -> None:
        """`others` pairs each party with its wording. Wordings that start alike keep their order of precedence."""
        wordings = [
            *(((party, False), wording) for party, wording in others),
            (("", False), own),
            (("", True), weakly_own),
        ]
        body, self._meanings = arranged(wordings)
        self._pattern = re.compile(rf"(?<![a-z])(?:(?=[a-z1])|^|(?<=[.|;-] )){body}")

    def cues(self, flat: str) -> list[Cue]:
        found = []
        for match in self._pattern.finditer(flat):
            party, weak = self._meanings[(match.lastindex or 0) - 1]
            found.append(Cue("other" if party else "own", party, *match.span(), weak))
        return found
