"""`websites vouch`: the operator's word on a withheld site, tied to what its archived pages show."""

from kg.build.readings import Readings
from kg.crawl import Archive
from kg.crawl.sites import site_key
from kg.settings import Settings
from kg.storage import Storage
from kg.websites.links import listed_site, siren_of
from kg.websites.vouching import vouch
from kg.websites.watchlist import withheld_sites
from kg.workspace import Workspace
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
    visit, stored = Archive(storage).visit(name), Readings(storage, "").get(name)
    if not visit or not stored:
        raise InputError(f"The pages of {name} are not in the archive. Run `enseigne build`, then vouch for it.")
    vouch(workspace, siren, name, stored.reading, visit.url)
    return str(name)
