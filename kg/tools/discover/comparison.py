"""The paper's last experiment: which discovered sites does a search engine not show?"""

from kg.core.progress import log
from kg.core.urls import domain_of
from kg.sources.discovery.results import Discoveries
from kg.sources.discovery.session import Session
from kg.sources.websites.web_search import SearchEngine
from ontologies.errors import EnseigneError

TOP = 100  # as in the paper; providers may give fewer
QUERY_TERMS = 3


def compare_with_search(inquiry: Session, results: Discoveries) -> None:
    """Only the verdict on each site is kept: providers forbid storing their results."""
    profile, last = results.profile, inquiry.journal.get("search", {"query": "", "absent": {}})
    query = profile.query or " ".join(text for text, _ in profile.heaviest(profile.keywords)[:QUERY_TERMS])
    domains = {domain_of(site.home) for site in results.sites}
    if not query or not domains or (query == last["query"] and domains <= last["absent"].keys()):
        return
    try:
        if not (search := SearchEngine.of(inquiry.settings)):
            return
        urls = search.results(query, TOP)
    except EnseigneError as error:
        log.warning("%s The sites were not compared with a search engine's.", error)
        return
    shown = set(map(domain_of, urls))
    absent = {domain: domain not in shown for domain in domains}
    inquiry.journal.put("search", {"query": query, "results": len(urls), "absent": absent})
    for site in results.sites:
        site.absent_from_search = absent[domain_of(site.home)]
    log.info("%d of %d sites are absent from the top %d for %r.", sum(absent.values()), len(absent), len(urls), query)
