"""Crawler traps: addresses that a site can make up without end."""

import re
from collections import Counter
from urllib.parse import urlsplit

MAX_SEGMENTS, MAX_REPEATS, MAX_PARAMETERS = 12, 2, 6
MAX_CHAIN = 10  # pages of one pattern, each found on the one before: a calendar's "next month"
MAX_WASTED = 3
_VARIABLE = re.compile(r"[0-9a-f]{16,}|\d+|(?<==)[^&]*")


def pattern_of(url: str) -> str:
    """Addresses that differ only by numbers and parameter values share one."""
    parts = urlsplit(url)
    return parts.netloc + _VARIABLE.sub("#", f"{parts.path}?{parts.query}")


def looks_endless(url: str) -> bool:
    parts = urlsplit(url)
    segments = [segment for segment in parts.path.split("/") if segment]
    repeats = max(Counter(segment for segment in segments if not segment.isdigit()).values(), default=0)
    return len(segments) > MAX_SEGMENTS or repeats > MAX_REPEATS or parts.query.count("&") >= MAX_PARAMETERS


class Traps:
    def __init__(self) -> None:
        self._balance: Counter[str] = Counter()  # by pattern: duplicates less new pages
        self._chains: dict[str, int] = {}

    def note(self, url: str, parent: str | None, *, duplicate: bool, relevant: bool) -> None:
        """A relevant page starts its chain afresh, so that a good list is followed to its end."""
        self._balance[pattern_of(url)] += 1 if duplicate else -1
        self._chains[url] = 0 if relevant else self._chain(url, parent)

    def holds(self, url: str, parent: str | None) -> bool:
        return (
            looks_endless(url) or self._balance[pattern_of(url)] >= MAX_WASTED or self._chain(url, parent) >= MAX_CHAIN
        )

    def _chain(self, url: str, parent: str | None) -> int:
        return self._chains.get(parent, 0) + 1 if parent and pattern_of(parent) == pattern_of(url) else 0
