"""`websites vouch`: the operator's word on a withheld site, tied to what its archived pages show."""

from kg.core.identifiers import siren_of
from kg.core.settings import Settings
from kg.core.storage import Storage
from kg.core.urls import site_key
from kg.core.workspace import Workspace
from kg.curation.site_lists import listed_site
from kg.pipeline.readings import Readings
from kg.sources.crawl import Archive
from kg.sources.websites.trusted import vouch
from kg.sources.websites.verdicts import withheld_sites
from ontologies.errors import InputError


def vouch_for(workspace: Workspace, settings: Settings, siren: str, site: str) -> str:
    """Returns the site's name."""
    siren, key = siren_of(siren), site_key(listed_site(site, None, workspace))
    withheld = (row["site"] for row in withheld_sites(workspace) if row["siren"] == siren)
    if not (name := next((each for each in withheld if site_key(each) == key), None)):
        raise InputError(
            f"{site} is not withheld from {siren}. `enseigne websites withheld` lists those that are, "
            "and `enseigne websites pin` gives a firm a site."
        )
    storage = Storage.of(workspace, settings)
    visit, stored = Archive(storage).visit(name), Readings(storage).get(name)
    if not visit or not stored:
        raise InputError(f"The pages of {name} are not in the archive. Run `enseigne build`, then vouch for it.")
    vouch(workspace, siren, name, stored.reading, visit.url)
    return str(name)
