"""Sites taken on trust: those of `--websites` files, and pinned ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from kg.crawl.sites import site_key
from kg.progress import log
from kg.websites.links import Decisions, Link, read_links
from kg.websites.verdicts import Read, Verdict, remarks, status_of


def trusted_verdicts(
    files: Sequence[Path], restricted: Mapping[str, bool], decisions: Decisions, read: Read
) -> tuple[dict[str, Verdict], list[Link]]:
    """The verdicts, and the rows set aside. A pin wins, then the latest file, then its first row."""
    chosen = {siren: (site, "pinned") for siren, site in decisions.pins.items() if restricted.get(siren) is False}
    set_aside = []
    for link in (link for path in reversed(files) for link in read_links(path)):
        siren = link.siren or ""
        if link.fault:
            set_aside.append(link)
        elif siren not in restricted:
            set_aside.append(replace(link, fault="this SIREN is not among the firms of this build"))
        elif restricted[siren]:
            set_aside.append(replace(link, site="", fault="the firm's record is restricted, so its site is not read"))
        elif decisions.rejects(siren, link.site):
            set_aside.append(replace(link, fault="you rejected this site"))
        elif site_key(chosen.setdefault(siren, (link.site, "trusted"))[0]) != site_key(link.site):
            set_aside.append(replace(link, fault=f"the firm already has the site {chosen[siren][0]}"))
    visits = read(site for site, _ in chosen.values()).visits if chosen else {}
    verdicts = {}
    for siren, (site, source) in chosen.items():
        reason = "pinned by you" if source == "pinned" else "listed in your file, and taken on trust"
        if not (visit := visits.get(site)):
            verdicts[siren] = Verdict(siren, "not-searched", reasons=("its site has not been visited yet",))
        elif visit.forgotten:
            verdicts[siren] = Verdict(siren, "none-found")
        else:
            verdicts[siren] = Verdict(siren, status_of(visit), site, visit.url, 1.0, source, (reason, *remarks(visit)))
    unread = [
        visit for visit in map(visits.get, {site for site, _ in chosen.values()}) if visit and visit.status != "read"
    ]
    for visit in sorted(unread, key=lambda visit: visit.site)[:5]:
        log.warning("%s: %s.", visit.site, remarks(visit)[0])
    if len(unread) > 5:
        log.warning("%d more listed sites were not read in full; `enseigne explain SIREN` says why.", len(unread) - 5)
    return verdicts, set_aside
