"""`websites guess` and `websites check`: a table of firms in, one answer for each row out."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from extractors.model import SiteReading
from extractors.site import SiteReader
from kg.core.identifiers import siren_of
from kg.core.progress import log, progress
from kg.core.settings import Settings
from kg.core.storage import Storage
from kg.core.tabular import read_table
from kg.core.urls import is_under
from kg.core.workspace import Workspace
from kg.curation.site_lists import HEADERS as LINK_HEADERS
from kg.curation.site_lists import listed_site
from kg.sources.crawl import Archive, Visit, visit_sites
from kg.sources.registry.columns import COLUMNS
from kg.sources.websites.firms import Firm, Premises
from kg.sources.websites.guessing import GUESSES, guess_hosts
from kg.sources.websites.leads import blacklist
from kg.sources.websites.proof import prove
from kg.sources.websites.verdicts import remarks
from kg.sources.websites.web_search import PAPER_REASON
from kg.vocabularies.current import vocabulary_for
from ontologies.codes.naf import in_rev2
from ontologies.codes.schemes import normalise_naf
from ontologies.errors import InputError
from ontologies.relations import Relations

Row = dict[str, Any]
NAMES = ("legal_name", "trade_name")
HEADERS = LINK_HEADERS | COLUMNS["website_checks"]


def guess_table(path: Path, limit: int = GUESSES, workspace: Workspace | None = None) -> Iterator[Row]:
    """For each row, the domains to try, best first. No request is made."""
    banned = blacklist(workspace)
    for row in read_table(path, HEADERS, required=[NAMES]).iter_rows(named=True):
        firm = _firm(row)
        hosts = [host for host in guess_hosts(firm, limit) if not is_under(f"https://{host}/", banned)]
        yield {"row": row["row"], "name": next(iter(firm.names), None), "candidates": hosts}


def check_table(path: Path, settings: Settings, workspace: Workspace | None = None) -> list[Row]:
    """Each site is read once, however many rows name it. A row that cannot be checked is not accepted, and says why."""
    rows = read_table(path, HEADERS, required=[NAMES, "site"]).to_dicts()
    answers = [{"row": row["row"], "site": row["site"], "accepted": False, "score": 0.0} for row in rows]
    by_site = defaultdict(list)
    for row, answer in zip(rows, answers, strict=True):
        try:
            number = row["siren"] or row["siret"]
            firm = replace(_firm(row), siren=siren_of(number) if number else "")
            if not row["site"]:
                raise InputError("The row has no site.")
            by_site[listed_site(row["site"], path, workspace)].append((firm, answer))
        except InputError as error:
            log.warning("%s, row %d: %s", path.name, row["row"], error)
            answer["reasons"] = [str(error).rstrip(".")]
    vocabulary = vocabulary_for(workspace, settings)
    reader, relations, banned = SiteReader(vocabulary), Relations(vocabulary), blacklist(workspace)

    def judged(firm: Firm, visit: Visit, reading: SiteReading | None) -> Row:
        if settings.proof == "paper":
            accepted = not is_under(visit.url, banned)
            reason = PAPER_REASON if accepted else "blacklisted"
            return {"accepted": accepted, "score": float(accepted), "reasons": [reason]}
        if reading is None:
            log.warning("%s could not be read: %s.", visit.site, visit.reason)
            return {"reasons": [f"the site could not be read: {visit.reason}"]}
        proof = prove(firm, reading, visit.url, relations, banned)
        return {"accepted": proof.accepted, "score": proof.score, "reasons": [*proof.reasons, *remarks(visit)]}

    with TemporaryDirectory() as folder, progress("Checking sites", 2 * len(by_site)) as advance:
        archive = Archive(Storage(folder))
        for site, visit in visit_sites(by_site, archive, settings, advance=advance).items():
            reading = reader.read(archive.pages(site)) if visit.digest else None
            for firm, answer in by_site[site]:
                answer.update(judged(firm, visit, reading))
            advance(1)
    return answers


def _firm(row: Row) -> Firm:
    postcode = (row["postcode"] or "").replace(" ", "")
    number, street = row["number"], row["street"]
    if not number and (numbered := re.match(r"(\d+)\s*,?\s+(.+)", street or "")):
        number, street = numbered.groups()
    premises = Premises(number, street, None, postcode.zfill(5) if postcode else None, row["town"])
    activity = normalise_naf(row["naf"] or "")
    return Firm(
        legal_name=row["legal_name"],
        trade_names=(row["trade_name"],) if row["trade_name"] else (),
        acronym=row["acronym"],
        legal_category=row["legal_category"],
        premises=(premises,) if postcode or row["town"] else (),
        activities=tuple(in_rev2(activity)) if activity else (),
    )
