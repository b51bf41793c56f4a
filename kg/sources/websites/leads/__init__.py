"""Where a firm's website may be. One module for each source; nothing here proves anything."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Credit:
    key: str
    name: str
    url: str
    licence: str
    share_alike: bool = False


@dataclass(frozen=True, slots=True)
class Lead:
    site: str
    source: str
    listed: bool = False  # a list gives this site for this very SIREN
    proven: bool = False  # an earlier build proved it
