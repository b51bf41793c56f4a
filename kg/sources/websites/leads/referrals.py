"""Links from a directory or a social page to the firm's own site."""

import re
from collections.abc import Collection
from urllib.parse import parse_qs, urlsplit

from extractors.model import SiteReading
from kg.core.urls import clean_url, host_of, is_under
from kg.sources.websites.firms import Firm
from kg.sources.websites.leads import Lead
from kg.sources.websites.names import FirmName
from ontologies.text import words

MAX_REFERRALS = 2
_INVITATION = re.compile(r"\bsite (?:web|internet|officiel)|\b(?:voir|visiter|visitez) (?:le|son|notre) site|\bwebsite")


def referrals(firm: Firm, reading: SiteReading, blacklist: Collection[str]) -> list[Lead]:
    """Links whose host or wording bears the firm's name; then, on a page about it, its "site web" link."""
    keys = [key for name in firm.names if len(key := "".join(FirmName.of(name).key_words)) >= 3]
    about_it = any(key in _joined(" ".join(reading.texts.values())) for key in keys)
    named, invited = [], []
    for link, context in reading.links:
        url = _unwrapped(link)
        if url and not is_under(url, blacklist):
            if any(key in _joined(host_of(url)) or key in _joined(context) for key in keys):
                named.append(url)
            elif about_it and _INVITATION.search(" ".join(words(context))):
                invited.append(url)
    return [Lead(url, "link") for url in list(dict.fromkeys(named + invited))[:MAX_REFERRALS]]


def _joined(text: str) -> str:
    return "".join(words(text))


def _unwrapped(link: str) -> str | None:
    """Social sites send visitors through a page of their own: `/l.php?u=https://…`."""
    url = clean_url(link)
    targets = (values[0] for values in parse_qs(urlsplit(url or "").query).values())
    return next(filter(None, map(clean_url, targets)), url)
