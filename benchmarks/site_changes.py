"""How well a site's bad day and change of hands are told from its ordinary life, on real sites.

python -m benchmarks.site_changes FOLDER...   # each with labels.jsonl and a folder for each site
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path

from extractors.model import Page, SiteReading
from extractors.site import SiteReader
from kg.sources.crawl import load_site
from kg.sources.crawl.stand_ins import Change, InnerPages, site_change
from kg.sources.websites.firms import Firm, Premises
from kg.sources.websites.takeovers import doubt_of, marks_of
from ontologies.relations import Relations
from ontologies.vocabulary import load_vocabulary
from tests.support import more_stand_ins, stand_ins

URL = "https://site.example/"
UNKNOWN_SIREN, UNKNOWN_NAME = "000912345", "JMBX"
SWAPS = 3  # where pages must be parsed again, each site meets this many others, and one stand-in in this many
SHOWN = 12  # mistakes for each measure

Trial = tuple[str, str, bool]  # the measure, the case, and whether the answer is the right one


@dataclass(frozen=True)
class Site:
    slug: str
    firm: Firm
    pages: list[Page]
    reading: SiteReading


def sites_in(folder: Path, reader: SiteReader) -> Iterator[Site]:
    for line in (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines():
        label = json.loads(line)
        if not label.get("naf_main"):
            continue
        sirens, addresses = (
            [each for each in label[key] if each["role"] == "own"] for key in ("identifiers", "addresses")
        )
        at = addresses[0] if addresses else {"postcode": label.get("postcode"), "city": label.get("town")}
        firm = Firm(
            sirens[0]["siren"] if sirens else UNKNOWN_SIREN,
            label.get("legal_name") or label["name"],
            (label["name"],),
            premises=(Premises(at.get("number"), at.get("street"), None, at.get("postcode"), at.get("city")),),
            activities=tuple(label["naf_main"][:1]),
        )
        pages = load_site(folder / label["slug"])
        yield Site(label["slug"], firm, pages, reader.read(pages))


def trusted(sites: list[Site], relations: Relations) -> Iterator[Trial]:
    for site in sites:
        unnamed = replace(site.firm, legal_name=UNKNOWN_NAME, trade_names=())
        moved = tuple(replace(each, street="rue Inconnue") for each in site.firm.premises)
        for measure, firm in {
            "its own firm": site.firm,
            "a trade name that the registry lacks": unnamed,
            "a parent's SIREN": replace(site.firm, siren=UNKNOWN_SIREN),
            "both": replace(unnamed, siren=UNKNOWN_SIREN),
            "a trade name, and another street in the registry": replace(unnamed, premises=moved),
        }.items():
            yield f"Stays trusted: {measure}", site.slug, not doubt_of(firm, site.reading, URL, relations)
    marks = {site.slug: marks_of(site.reading, URL) for site in sites}
    for site, other in permutations(sites, 2):
        firm, case = replace(site.firm, siren="000954321"), f"{site.slug} > {other.slug}"
        yield "Another site is withheld, first build", case, bool(doubt_of(firm, other.reading, URL, relations))
        yield (
            "Another site is withheld, later build",
            case,
            bool(doubt_of(firm, other.reading, URL, relations, marks[site.slug])),
        )


def branded(page: str, site: Site) -> str:
    """With the real site's name, phone and address in place of the invented roofer's, and without his trade."""
    phone = next((each.value for each in site.reading.phones if each.role == "own"), "")
    address = next((each.text for each in site.reading.addresses if each.role == "own"), "")
    swaps = {stand_ins.NAME: site.firm.names[0], stand_ins.PHONE: phone, stand_ins.ADDRESS: address}
    for invented, real in (swaps | {", couvreur en Gironde": "", "Couvreur - ": ""}).items():
        page = page.replace(invented, real)
    return page


def crawled(sites: list[Site], bad_days: dict[str, str]) -> Iterator[Trial]:
    for rank, site in enumerate(sites):
        home, *inner = site.pages
        judge = InnerPages(home, home)
        for name, invented in list(bad_days.items())[rank % SWAPS :: SWAPS]:
            text = branded(invented, site)
            change = site_change(site.pages, [replace(home, body=text.encode())])
            yield "A stand-in home page is not kept", f"{site.slug} {name}", change is Change.STAND_IN
            for page in inner[:2]:
                caught = judge.stands_in(page, replace(page, body=text.encode()))
                yield "A stand-in inner page is not kept", f"{site.slug} {page.name} {name}", caught
        for step in range(1, SWAPS + 1):
            other = sites[(rank + step) % len(sites)]
            change = site_change(site.pages, other.pages)
            yield "Another site is seen at once", f"{site.slug} > {other.slug}", change is not Change.STAND_IN
        for page in inner:
            yield "A real inner page is read", f"{site.slug} {page.name}", not judge.is_foreign(page, doubted=False)
        if inner[1:]:
            # A site's other pages stand for new wording in its own frame.
            change = site_change([home, *inner[: len(inner) // 2]], inner[len(inner) // 2 :][::-1])
            yield "A rewritten site comes through", site.slug, change is not Change.STAND_IN
            for page, other in zip(inner[:SWAPS], inner[::-1], strict=False):
                passed = not judge.stands_in(page, replace(page, body=other.body + b" "))
                yield "A rewritten inner page comes through", f"{site.slug} {page.name} > {other.name}", passed


def report(trials: Iterator[Trial]) -> None:
    outcomes = defaultdict(list)
    for measure, case, right in trials:
        outcomes[measure].append(None if right else case)
    for measure, cases in outcomes.items():
        wrong = list(filter(None, cases))
        print(f"{measure}: {len(cases) - len(wrong):,} of {len(cases):,}", *wrong[:SHOWN], sep="\n    ")


if __name__ == "__main__":
    vocabulary = load_vocabulary()
    reader = SiteReader(vocabulary)
    real = [site for folder in sys.argv[1:] for site in sites_in(Path(folder), reader)]
    report(trusted(real, Relations(vocabulary)))
    report(crawled(real, stand_ins.BAD_DAYS | more_stand_ins.BAD_DAYS))
