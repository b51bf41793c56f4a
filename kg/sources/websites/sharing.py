"""Sites that several firms claim: a namesake loses it, and a chain's firm gets only its own branches' contacts."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from extractors.model import SiteReading
from kg.core.urls import bare_host, is_local, site_key
from kg.sources.crawl.links import folder_of
from kg.sources.registry import Registry
from kg.sources.websites.firms import Firm, firms_of
from kg.sources.websites.leads import Lead, lists_by_siren
from kg.sources.websites.proof import CHAIN_TOWNS, own_sirens
from kg.sources.websites.proof.place import AddressMatch, closest
from kg.sources.websites.verdicts import Read, SiteVerdict

OTHER_BRANCHES = 2  # one other address may be a parent's, or an old one


def is_chains(firm: Firm, reading: SiteReading) -> bool:
    """For a site taken on trust, though no other firm of the build has it."""
    own = own_sirens(reading)
    if firm.siren in own:
        return False
    ours, others = _addresses(firm, reading)
    return others >= OTHER_BRANCHES and ours + others >= CHAIN_TOWNS and bool(own or ours)


def settle_namesakes(verdicts: dict[str, SiteVerdict], conclusive: Collection[str]) -> None:
    """A site that one firm holds by SIREN or address is not also its namesake's, on a name and a town alone."""
    claims = defaultdict(list)
    for verdict in verdicts.values():
        if verdict.status == "found" and verdict.url:
            claims[site_key(verdict.url)].append(verdict)
    for rivals in (rivals for rivals in claims.values() if rivals[1:]):
        weak = [each for each in rivals if each.siren not in conclusive and not lists_by_siren(each.source)]
        why = "another firm has a better claim" if len(weak) < len(rivals) else "several firms fit it equally"
        for each in weak:
            rejected = (*each.rejected, f"{Lead(each.site or '', each.source or '').label}: {why}")
            verdicts[each.siren] = SiteVerdict(each.siren, "none-found", rejected=rejected, withheld=each.withheld)


def settle_chains(verdicts: dict[str, SiteVerdict], registry: Registry, read: Read) -> None:
    """Where several firms have one site, it is wholly the site of none that it gives another place for."""
    claims = defaultdict(list)
    for verdict in verdicts.values():
        if verdict.status == "found" and (site := verdict.site):
            url = verdict.url or site
            claims[site if is_local(site) else bare_host(url) + folder_of(url)].append(verdict)
    rivals = {each.siren: each for group in claims.values() if group[1:] for each in group if not each.shared}
    if not rivals:
        return
    sites = read(each.site or "" for each in rivals.values())
    for firm in firms_of(registry, list(rivals)):
        verdict = rivals[firm.siren]
        if verdict.site and verdict.site in sites.visits and (reading := sites[verdict.site][1]):
            ours, others = _addresses(firm, reading)
            phones = sum(phone.role == "own" for phone in reading.phones)
            verdicts[verdict.siren] = replace(verdict, shared=others > 0 or (not ours and phones > 1))


def _addresses(firm: Firm, reading: SiteReading) -> tuple[int, int]:
    """How many of the site's own addresses are the firm's, and how many are not."""
    own = [SiteReading(addresses=[address]) for address in reading.addresses if address.role == "own"]
    ours = sum(closest(firm, alone, "")[0] >= AddressMatch.STREET for alone in own)
    return ours, len(own) - ours
