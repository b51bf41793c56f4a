"""Near-duplicate pages, by MinHash over runs of three words."""

import zlib
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

HASHES, BAND = 48, 4
SAME = 0.85  # share of runs in common
FEW_WORDS = 12
COMPARED = 20  # the latest of each band, which keeps the cost flat on a site of look-alike pages
_MULTIPLIERS = np.array([zlib.crc32(bytes([index]) * 4) | 1 for index in range(HASHES)], dtype=np.uint32)[:, None]


def fingerprint(text: str) -> list[int]:
    """The MinHash signature of a text; empty for one too short to judge."""
    words = np.array([zlib.crc32(word) for word in text.lower().encode(errors="replace").split()], dtype=np.uint32)
    if len(words) < FEW_WORDS:
        return []
    runs = words[:-2] * np.uint32(0x9E3779B1) + words[1:-1] * np.uint32(0x85EBCA6B) + words[2:]
    return list((runs * _MULTIPLIERS).min(axis=1).tolist())


class Duplicates:
    def __init__(self) -> None:
        self._bands: defaultdict[int, list[str]] = defaultdict(list)
        self._known: dict[str, np.ndarray] = {}

    def add(self, url: str, fingerprint: list[int]) -> None:
        if fingerprint:
            self._known[url] = np.array(fingerprint, dtype=np.uint32)
            for band in _bands(fingerprint):
                self._bands[band].append(url)

    def original_of(self, fingerprint: list[int]) -> str | None:
        """The URL of an earlier page that is nearly the same, if any."""
        candidates = dict.fromkeys(url for band in _bands(fingerprint) for url in self._bands.get(band, [])[-COMPARED:])
        return next((url for url in candidates if np.mean(self._known[url] == fingerprint) >= SAME), None)


def _bands(fingerprint: list[int]) -> Iterator[int]:
    return (hash((start, *fingerprint[start : start + BAND])) for start in range(0, len(fingerprint), BAND))
