"""The order in which a firm's leads are tried: sites once proven, lists, guessed domains, then web search."""

from dataclasses import dataclass, replace

from kg.core.progress import log, progress
from kg.core.settings import Settings
from kg.core.urls import site_key
from kg.sources.websites.firms import RegistryTables, firms_of
from kg.sources.websites.leads import Lead, dns
from kg.sources.websites.leads.guessing import guess_hosts
from kg.sources.websites.leads.lists import Lists
from kg.sources.websites.memo import Memo
from kg.sources.websites.proven import Proven
from kg.sources.websites.verdicts import SiteVerdict
from kg.sources.websites.verification import LIST_NAMES, Case, Hunt, settle_namesakes
from kg.sources.websites.web_search import Searching
from ontologies.errors import ServiceError

BATCH = 2000  # firms


@dataclass
class Finder:
    lists: Lists
    before: Proven
    hunt: Hunt
    searching: Searching | None
    settings: Settings
    memo: Memo
    dns_outage: str | None = None

    def find(self, registry: RegistryTables, sirens: list[str], verdicts: dict[str, SiteVerdict]) -> None:
        guessing = "guess" in self.settings.lead_sources and dns.can_resolve(self.settings)
        if not (guessing or self.searching or self.lists.consulted or self.lists.outages):
            sirens = [siren for siren in sirens if siren in self.lists.leads or siren in self.before]
        firm_ground = {siren for siren, verdict in verdicts.items() if not verdict.withheld}
        with progress("Looking for websites", len(sirens)) as advance:
            for start in range(0, len(sirens), BATCH):
                firms = firms_of(registry, sirens[start : start + BATCH])
                cases = [Case.after(firm, verdicts.get(firm.siren or "")) for firm in firms]
                if self.settings.proof != "paper":
                    self._try_lists(cases)
                    if guessing:
                        self._try_guesses([case for case in cases if not case.found])
                if self.searching:
                    self.searching.run(cases)
                verdicts.update((case.siren, case.verdict()) for case in cases)
                firm_ground.update(case.siren for case in cases if case.firm_ground)
                advance(len(cases))
        settle_namesakes(verdicts, firm_ground)

    def _try_lists(self, cases: list[Case]) -> None:
        for case in cases:
            leads = self.lists.leads.get(case.siren, [])
            case.offer(_renewed(earlier, leads) for earlier in self.before.get(case.siren, ()))
            case.offer(leads)
            case.searched = self.lists.consulted
            case.obstacles += [("unreachable", outage) for outage in self.lists.outages]
        self.hunt.run(cases)

    def _try_guesses(self, cases: list[Case]) -> None:
        guesses = [guess_hosts(case.firm, self.settings.guesses) for case in cases if not self.dns_outage]
        try:
            exists = dns.existing((host for hosts in guesses for host in hosts), self.settings, self.memo)
        except ServiceError as error:
            log.warning("%s No domain is guessed in this build.", error)
            self.dns_outage = str(error).rstrip(".")
        if self.dns_outage:
            for case in cases:
                case.obstacles.append(("unreachable", self.dns_outage))
            return
        for case, hosts in zip(cases, guesses, strict=True):
            case.searched = True
            case.offer(Lead(f"https://{host}/", "guess") for host in hosts if exists[host])
            case.obstacles += [("unreachable", f"DNS failed for {host}") for host in hosts if exists[host] is None]
        self.hunt.run(cases)


def _renewed(earlier: Lead, leads: list[Lead]) -> Lead:
    """A list's word stands after it drops the firm, but not once it gives the firm another site."""
    if again := next((lead for lead in leads if site_key(lead.site) == site_key(earlier.site)), None):
        return replace(again, proven=True)
    return replace(
        earlier, listed=earlier.source in LIST_NAMES and all(lead.source != earlier.source for lead in leads)
    )
