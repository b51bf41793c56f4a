"""The web search stage: the paper's Algorithm 1, with proof in place of trust unless the settings say otherwise."""

from collections.abc import Sequence
from dataclasses import dataclass

from kg.core.progress import log
from kg.core.urls import is_under, site_key
from kg.sources.websites.leads import Lead
from kg.sources.websites.leads.search import TOP, SpendingCapError, WebSearch, queries
from kg.sources.websites.memo import Memo
from kg.sources.websites.verdicts import SiteVerdict, Status, remarks, status_of
from kg.sources.websites.verification import Case, Hunt
from ontologies.errors import ServiceError

BATCH = 25  # firms; at most this many are searched again after a kill
MAX_FAILURES_IN_A_ROW = 3
PAPER_REASON = "the first search result off the blacklist, unproven"


@dataclass
class Searching:
    search: WebSearch
    hunt: Hunt
    memo: Memo
    failures: int = 0
    stopped: tuple[Status, str] | None = None

    def __post_init__(self) -> None:
        self.search.spent = self.memo.get("search", "spent") or 0

    def run(self, cases: Sequence[Case]) -> None:
        due = [case for case in cases if not case.found and not self._resume(case)]
        for start in range(0, len(due), BATCH):
            batch = due[start : start + BATCH]
            before = [(len(case.rejected), len(case.obstacles)) for case in batch]
            unanswered = self._search(batch)
            outcomes = {
                case.siren: {
                    "lead": case.found and [case.found.site, case.found.source],
                    "rejected": case.rejected[rejected:],
                    "obstacles": case.obstacles[obstacles:],
                }
                for case, (rejected, obstacles) in zip(batch, before, strict=True)
                if case.siren not in unanswered
            }
            self.memo.put("search", outcomes)

    def _resume(self, case: Case) -> bool:
        """Only the outcome of a search is remembered, never its results."""
        if not (outcome := self.memo.get("search", case.siren)):
            return False
        case.searched = True
        case.rejected += outcome["rejected"]
        case.obstacles += map(tuple, outcome["obstacles"])
        if outcome["lead"]:
            self._try([(case, [Lead(*outcome["lead"])])])
        return True

    def _search(self, cases: Sequence[Case]) -> set[str]:
        unanswered: set[str] = set()
        for step in range(2):
            offers = []
            for case in cases:
                if not case.found and case.siren not in unanswered and (asked := queries(case.firm)[step : step + 1]):
                    if (urls := self._ask(case, asked[0])) is None:
                        unanswered.add(case.siren)
                    else:
                        ranked = sorted(urls, key=lambda url: is_under(url, self.hunt.blacklist))
                        offers.append((case, [Lead(url, "search") for url in ranked]))
            self._try(offers)
        return unanswered

    def _ask(self, case: Case, query: str) -> list[str] | None:
        if self.stopped:
            case.obstacles.append(self.stopped)
            return None
        try:
            urls = self.search.results(query, TOP)
        except ServiceError as error:
            capped, self.failures = isinstance(error, SpendingCapError), self.failures + 1
            case.obstacles.append(("not-searched" if capped else "unreachable", str(error).rstrip(".")))
            if capped or self.failures >= MAX_FAILURES_IN_A_ROW:
                self.stopped = case.obstacles[-1]
                log.warning("%s No more firms are searched in this build.", error)
            return None
        finally:
            self.memo.put("search", {"spent": self.search.spent})
        self.failures, case.searched = 0, True
        return urls

    def _try(self, offers: list[tuple[Case, list[Lead]]]) -> None:
        # Noted only so that they leave the archive again, even after a kill.
        self.memo.put("crawled", {lead.site: True for _, leads in offers for lead in leads})
        if self.search.settings.proof == "paper":
            self._trust_first(offers)
            return
        for case, leads in offers:
            case.offer(leads)
        self.hunt.run([case for case, _ in offers])

    def _trust_first(self, offers: list[tuple[Case, list[Lead]]]) -> None:
        chosen: dict[str, tuple[Case, str]] = {}
        for case, leads in offers:
            for lead in leads:
                if not is_under(lead.site, self.hunt.blacklist) and not self.hunt.decisions.rejects(
                    case.siren, lead.site
                ):
                    chosen.setdefault(case.siren, (case, lead.site))
        visits = self.hunt.read(site for _, site in chosen.values()).visits
        for case, site in chosen.values():
            if (visit := visits.get(site)) and not visit.forgotten:
                reasons = (PAPER_REASON, *remarks(visit))
                case.found = SiteVerdict(case.siren, status_of(visit), site, visit.url, None, "search", reasons)
                case.firm_ground = True

    def unproven(self, kept: set[str]) -> list[str]:
        """The crawled results that no firm kept. They are struck from the memo."""
        return [site for site in self.memo.take_keys("crawled") if site_key(site) not in kept]
