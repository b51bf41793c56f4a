"""The search for a build's websites: which firms come first, each one's sources in turn, and when to stop.

A firm's leads are tried in this order: sites once proven, lists, sites that give its SIREN, guessed domains, and web
search.
"""

import asyncio
import math
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from kg.core.cache import cache_key
from kg.core.progress import log, progress
from kg.core.settings import Settings
from kg.core.urls import site_key
from kg.sources.open_lists import Listings, is_chosen
from kg.sources.registry import Registry
from kg.sources.websites.candidates import Candidates
from kg.sources.websites.firms import Firm, firms_in_batches, firms_of
from kg.sources.websites.history import Proven
from kg.sources.websites.leads import Lead, lists_by_siren
from kg.sources.websites.likelihood import Prospect, likeliest_first
from kg.sources.websites.resolver import Resolver, can_resolve
from kg.sources.websites.scheduling import each_of, now_and_then, seconds_to, together
from kg.sources.websites.verdicts import WAITING, SiteVerdict, waiting
from kg.sources.websites.verification import CUT_OFF, FirmSearch, OutOfTimeError, Verifier
from kg.sources.websites.web_search import SearchStage
from ontologies.errors import ServiceError

GRACE_SECONDS = 30  # past the time limit, for the visits under way
SHOW_AFTER_SECONDS = 120
SAVE_AFTER_SECONDS = 2
SIDE_SHARE = 0.1  # of the time, at most, for showing or for saving


def guesses_domains(settings: Settings) -> bool:
    return is_chosen("guess", settings) and can_resolve(settings) and settings.proof != "paper"


@dataclass
class Outcome:
    verdicts: dict[str, SiteVerdict] = field(default_factory=dict)
    conclusive: set[str] = field(default_factory=set)  # the firms that hold their site by SIREN, address or trust


@dataclass
class SearchJob:
    registry: Registry
    settings: Settings
    leads: Mapping[str, list[Lead]]
    listings: Listings
    proven: Proven
    verifier: Verifier
    search: SearchStage | None
    guess_for_all: bool

    def __post_init__(self) -> None:
        of_leads = [reply for reply in self.listings.replies if reply.source.gives_leads]
        self.lists_answered = [reply.source.key for reply in of_leads if reply.is_current]
        outages = [*(reply.outage for reply in of_leads), self.listings.fr_names_outage]
        self.list_outages = list(filter(None, outages))
        self.previews, self.memory = self.verifier.previews, self.verifier.previews.memory
        self.guessing = guesses_domains(self.settings)
        self.candidates = Candidates(self.settings, Resolver(self.settings), self.listings.fr_names)
        self.outcome, self.deadline = Outcome(), math.inf
        self.trusted: Mapping[str, SiteVerdict] = {}
        self.prospects: dict[str, Prospect] = {}
        self.unreached: set[str] = set()
        self.cut_off: dict[str, float] = {}  # the firms whose leads were silent while all others were, and when

    async def run(
        self,
        sirens: Collection[str],
        trusted: Mapping[str, SiteVerdict],
        earlier: Mapping[str, SiteVerdict],
        show: Callable[[Outcome], None] | None,
    ) -> Outcome:
        """Verdicts on these firms, but for those that no source could be asked about."""
        self.trusted = trusted
        self.outcome = Outcome(dict(trusted), {siren for siren, verdict in trusted.items() if not verdict.withheld})
        self.prospects = likeliest_first(self.registry, set(sirens) - self.outcome.conclusive)
        due = self._plan(earlier)
        done = asyncio.Event()

        async def search_all() -> None:
            await self._search_all(due, earlier)
            done.set()

        async def save() -> None:
            self.memory.flush()

        saving = now_and_then(save, done, SAVE_AFTER_SECONDS, SIDE_SHARE)
        await together(search_all(), saving, *([self._showing(show, done)] if show else []))
        sites = [site for each in self.outcome.verdicts.values() for site in (each.site, each.withheld) if site]
        sites += [lead.site for leads in self.proven.values() for lead in leads]
        sites += [site for added in self.verifier.decisions.added.values() for site in added]
        self.verifier.discard_unproven(set(map(site_key, sites)))
        if self.unreached:
            left = f"{len(self.unreached):,} of {len(due):,}"
            log.warning("The time limit is reached, with %s firms left. The next build starts with those.", left)
        return self.outcome

    def _plan(self, earlier: Mapping[str, SiteVerdict]) -> list[str]:
        """The firms that need requests: those never searched, then the least recently. All get a verdict meanwhile."""
        searched, due, verdicts = self.memory.searched(), [], self.outcome.verdicts
        for siren in self.prospects:
            has_leads = any(siren in each for each in (self.leads, self.proven, self.previews.untried, self.trusted))
            if has_leads or self.search or self._is_guessed(siren):
                due.append(siren)
                verdicts.setdefault(siren, earlier.get(siren) or waiting(siren))
                if siren not in searched or searched[siren][1]:
                    self.outcome.conclusive.add(siren)
            else:
                verdicts[siren] = self._opened(Firm(siren)).verdict()
        self.unreached = set(due)
        return sorted(due, key=lambda siren: searched[siren][0] if siren in searched and siren in earlier else "")

    async def _search_all(self, due: Sequence[str], earlier: Mapping[str, SiteVerdict]) -> None:
        limit = self.settings.time_limit
        deadline = math.inf if limit is None else time.monotonic() + limit
        # With no verdict to fall back on, a firm would lose its site to the time limit.
        urgent = {siren for siren in due if siren in self.proven and siren not in earlier and limit is not None}
        with progress("Looking for websites", len(due)) as advance:
            await self._search_each([siren for siren in due if siren in urgent], advance)
            self.deadline = deadline
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds_to(deadline + GRACE_SECONDS)):
                    await self._search_each([siren for siren in due if siren not in urgent], advance)
                    while time.monotonic() < deadline and (again := self._worth_another_try()):
                        await self._search_each(again, lambda steps: None)
        # A verdict cannot be carried over once its site has new pages, which may be someone else's.
        carried = ((siren, self.outcome.verdicts[siren].site) for siren in sorted(self.unreached))
        renewed = [siren for siren, site in carried if site and self.verifier.visitor.is_at_hand(site)]
        for firm in firms_of(self.registry, renewed):
            await self._search(firm)

    def _worth_another_try(self) -> list[str]:
        """The firms whose SIREN a site gave after their turn, and those whose turn came before the network answered."""
        recovered = {siren for siren, when in self.cut_off.items() if when < self.previews.last_answer}
        sirens = (self.previews.untried | recovered) & self.prospects.keys()
        self.previews.untried.clear()
        self.cut_off.clear()
        return sorted(siren for siren in sirens if self.outcome.verdicts[siren].status != "found")

    async def _search_each(self, sirens: Sequence[str], advance: Callable[[int], None]) -> None:
        def in_time() -> Iterator[Firm]:
            for firms in firms_in_batches(self.registry, sirens):
                for firm in firms:
                    if time.monotonic() >= self.deadline:
                        return
                    yield firm

        async def search(firm: Firm) -> None:
            await self._search(firm)
            advance(1)

        await each_of(in_time(), search, self.settings.crawl_hosts)

    async def _search(self, firm: Firm) -> None:
        siren, case = firm.siren, self._opened(firm)
        case.record = self.memory.firm(siren, cache_key(replace(firm, managers=tuple(sorted(firm.managers)))))
        try:
            if self.settings.proof != "paper":
                await self._try_known(case)
            if not case.found and self._is_guessed(siren):
                await self._try_guesses(case)
            if not case.found and self.search:
                await self.search.run(case)
        except OutOfTimeError:
            if self.outcome.verdicts[siren].site:  # it has just been judged again, and turned down
                case.obstacles.insert(0, ("not-searched", WAITING))
                self.outcome.verdicts[siren] = case.verdict()
            return
        finally:
            self.memory.note_firm(siren, case.record)
        self.memory.note_searched(siren, case.conclusive)
        self.outcome.verdicts[siren] = case.verdict()
        (self.outcome.conclusive.add if case.conclusive else self.outcome.conclusive.discard)(siren)
        self.unreached.discard(siren)
        if ("unreachable", CUT_OFF) in case.obstacles:
            self.cut_off[siren] = time.monotonic()

    def _opened(self, firm: Firm) -> FirmSearch:
        """A search that has heard the lists, and tried nothing yet."""
        case = FirmSearch(firm, deadline=self.deadline, answered=[*self.lists_answered], outages=self.list_outages)
        case.follow(self.trusted.get(firm.siren))
        if self.guessing and not self.search and not self._is_guessed(firm.siren):
            why = f"no domain is guessed for {self.prospects[firm.siren].exempt_as}, which almost never have a site"
            case.obstacles.append(("not-searched", why))
        return case

    def _is_guessed(self, siren: str) -> bool:
        return self.guessing and (self.guess_for_all or not self.prospects[siren].exempt_as)

    async def _try_known(self, case: FirmSearch) -> None:
        leads = self.leads.get(case.siren, [])
        case.offer(_renewed(earlier, leads) for earlier in self.proven.get(case.siren, ()))
        case.offer([*leads, *self.previews.leads_of(case.siren)])
        await self.verifier.run(case)

    async def _try_guesses(self, case: FirmSearch) -> None:
        answers: dict[str, bool | None] = {}
        case.check_time()
        is_unlikely = self.prospects[case.siren].is_unlikely and not self.guess_for_all
        try:
            async for names in self.candidates.of(case.firm, case.record, is_unlikely):
                answers |= names
                case.offer(Lead(f"https://{name}/", "guess") for name, exists in names.items() if exists)
                await self.verifier.run(case)
                if case.found:
                    return
                case.check_time()
        except ServiceError as error:
            case.obstacles.append(("unreachable", str(error)))
            return
        failed = sum(exists is None for exists in answers.values())
        if failed and failed == len(answers):
            case.obstacles.append(("unreachable", "DNS failed for all of its guessed domains"))
        else:
            case.unjudged += failed
            case.answered.append("guess")

    async def _showing(self, show: Callable[[Outcome], None], done: asyncio.Event) -> None:
        shown = self._sites()

        async def show_news() -> None:
            nonlocal shown
            if shown != (shown := self._sites()):
                self.verifier.marks.save()
                await asyncio.to_thread(show, Outcome(dict(self.outcome.verdicts), set(self.outcome.conclusive)))

        await now_and_then(show_news, done, SHOW_AFTER_SECONDS, SIDE_SHARE)

    def _sites(self) -> set[str]:
        return {siren for siren, verdict in self.outcome.verdicts.items() if verdict.site}


def _renewed(earlier: Lead, leads: list[Lead]) -> Lead:
    """A list's word stands after it drops the firm, but not once it gives the firm another site."""
    if again := next((lead for lead in leads if site_key(lead.site) == site_key(earlier.site)), None):
        return replace(again, proven=True)
    superseded = any(lead.source == earlier.source for lead in leads)
    return replace(earlier, listed=lists_by_siren(earlier.source) and not superseded)
