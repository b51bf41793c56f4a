"""What identifies the site's owner in running text: its names and its domain."""

import re
from collections.abc import Sequence

from extractors.roles.cues import TRADES
from extractors.text.patterns import PatternFile
from ontologies.text import flatten

FREE_MAIL = PatternFile("site_names").compile(r"<FREE_MAIL>\.\w+$")
SHORTEST_KEY = 4  # characters; a shorter name is found by chance in any text
_ATTRIBUTION = re.compile(r"\b(?:est|par|chez|aupres|pour(?= ))\b|: ")
_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())


def squash(text: str) -> str:
    """Its letters and digits alone, so that a name is found in a text or a domain however it is spaced."""
    return flatten(text).encode("ascii", "ignore").translate(None, _PUNCTUATION).decode()


class Owner:
    """A site's owner, as the site names it."""

    def __init__(self, names: Sequence[str], domains: Sequence[str], headline: str = "") -> None:
        self.domains = [domain.removeprefix("www.") for domain in domains]
        self.words = " ".join(flatten(name) for name in names)
        labels = (domain.rpartition(".")[0] for domain in self.domains)
        self._keys = {key for name in (*names, *labels) if len(key := squash(name)) >= SHORTEST_KEY}
        flat = flatten(headline)
        self.calling = f"{self.words} {flat}"  # what it says it is
        self.trades = {party for party, wording in TRADES.items() if wording.search(flat)}

    def is_named_last(self, text: str) -> bool:
        """Whether the text comes back to the owner, and names no one else afterwards."""
        *_, last = _ATTRIBUTION.split(flatten(text))
        return self.is_named_in(last) and "site" not in last

    def is_named_in(self, text: str) -> bool:
        return any(map(squash(text).__contains__, self._keys))

    def is_called(self, name: str) -> bool:
        key = squash(name)
        return any(key in own or (own in key and len(own) > len(key) / 2) for own in self._keys)

    def has_mailbox(self, email: str) -> bool:
        domain = email.partition("@")[2]
        if any(domain == own or domain.endswith(f".{own}") for own in self.domains):
            return True
        return squash(domain.rpartition(".")[0]) in self._keys
