"""A mailbox in an open list is a lead to the site at its domain, unless that is a mail provider's."""

import re
from collections.abc import Iterator

from extractors.roles.owner import FREE_MAIL
from extractors.text.wordlists import word_list
from kg.core.urls import domain_of, typed_url
from kg.sources.open_lists.source import MAILBOX, ListRow

SHARED_DOMAINS = word_list("mail_hosts")
_DOMAIN = re.compile(r"(?<=[\w+-]@)[\w.-]+\w")


def mailbox_rows(siren: str, mailboxes: str | None) -> Iterator[ListRow]:
    """Only the domain is kept: the mailbox may be a person's."""
    for domain in _DOMAIN.findall((mailboxes or "").lower()):
        if url := typed_url(domain):
            registered = domain_of(url)
            if not (FREE_MAIL.fullmatch(registered) or FREE_MAIL.fullmatch(domain) or _is_shared(registered)):
                yield {"siren": siren, "site": domain, MAILBOX: "yes"}


def _is_shared(domain: str) -> bool:
    return not SHARED_DOMAINS.isdisjoint([domain, domain.partition(".")[0]])
