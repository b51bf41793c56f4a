"""A firm's guessed domains that exist, from memory and AFNIC's list where those tell, else from DNS."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import date, timedelta

from kg.core.settings import Settings
from kg.sources.open_lists.afnic import FrNames
from kg.sources.websites.firms import Firm
from kg.sources.websites.guessing import guess_hosts
from kg.sources.websites.guessing.registered import registered_hosts
from kg.sources.websites.memory import FirmRecord, Term
from kg.sources.websites.resolver import Resolver

AT_ONCE = 5  # names asked together; the others wait, in case one of these is the firm's site
LIKELIEST = 2  # guesses: those that a firm would register first
REGISTERED = 5  # names from AFNIC's list, which may be beyond any guess
LIKELY, UNLIKELY = 1 / 2, 1 / 3  # shares of `dns_queries` with AFNIC's list. Without it, any cut loses sites
YOUNG = timedelta(days=365)


@dataclass(frozen=True)
class Candidates:
    settings: Settings
    resolver: Resolver
    fr_names: FrNames | None

    async def of(self, firm: Firm, record: FirmRecord, is_unlikely: bool) -> AsyncIterator[dict[str, bool | None]]:
        """A few names at a time, best first: whether each exists, or None if DNS failed for it.

        Remembered answers count against `dns_queries`, or each build would go further down the list.
        """
        guesses = guess_hosts(firm, self.settings.guesses)
        budget = self.settings.dns_queries * (1 if not self.fr_names else UNLIKELY if is_unlikely else LIKELY)
        queries = REGISTERED if self.fr_names else 0  # the crawler will look those up
        is_young = firm.created is not None and date.today() - firm.created < YOUNG
        for start in range(0, len(guesses), AT_ONCE):
            names: dict[str, bool | None] = {}
            for name in guesses[start : start + AT_ONCE]:
                may_be_new = is_young or name in guesses[:LIKELIEST]
                listed = self.fr_names.has(name) if self.fr_names else None
                if (exists := self.resolver.given(name)) is not None:
                    names[name] = exists
                elif listed or (listed is False and not may_be_new):  # the list is some weeks old
                    names[name] = listed
                elif (queries := queries + 1) <= budget:
                    names[name] = record.names[name][0] if name in record.names else None
            answers = await self.resolver.existing([name for name, exists in names.items() if exists is None])
            for name, exists in answers.items():
                if exists is not None:
                    soon = not exists and (is_young or name in guesses[:LIKELIEST])
                    record.names[name] = exists, (Term.SHORT if soon else Term.LONG).until(name)
            yield names | answers
        if self.fr_names:
            yield dict.fromkeys(registered_hosts(firm, self.fr_names, REGISTERED), True)
