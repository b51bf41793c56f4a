from dataclasses import replace

import pytest

from extractors.model import Page
from extractors.site import SiteReader
from kg.sources.websites.firms import Firm, Premises
from kg.sources.websites.sharing import is_chains
from kg.sources.websites.takeovers import doubt_of, marks_of
from tests.support import more_stand_ins
from tests.support.stand_ins import (
    ADDRESS,
    BAD_DAYS,
    DOMAIN,
    HOSTS,
    NAME,
    OTHER_SIREN,
    PHONE,
    REDESIGNS,
    TAKEOVERS,
    html,
    roofer,
)

URL = f"http://{DOMAIN}/"
PREMISES = Premises("1", "RUE DES PINS", None, "33210", "PUJOLS-SUR-CIRON")
FIRM = Firm("000912345", "TOITURES LABORDE", premises=(PREMISES,), activities=("43.91B",))
LOST = TAKEOVERS | more_stand_ins.TAKEOVERS | {case: BAD_DAYS[case] for case in HOSTS}
ROOFS = "<p>Couvreur zingueur : rénovation de toiture, pose de gouttières.</p>"
STILL_ITS_OWN = {
    "no proof": html("Bienvenue", f"<p>Bienvenue sur notre site. Appelez le {PHONE}.</p>"),
    "a trade name": html("Toitéo", f"<h1>Toitéo</h1>{ROOFS}<p>Tél. {PHONE}</p>"),
    "a trade name and a workshop elsewhere": html("Toitéo", f"<h1>Toitéo</h1>{ROOFS}<p>4 rue Haute, 64000 Pau</p>"),
    "a trade name under a cookie banner": html("Toitéo", f"{ROOFS}<p>Ce site utilise des cookies. Tout accepter</p>"),
    "a parent's SIREN": html(NAME, f"{ROOFS}<footer>Groupe Altis, 9 rue Kléber, 75016 Paris, SIREN {OTHER_SIREN}</footer>"),
    "a trade name and a parent's SIREN": html("Toitéo", f"{ROOFS}<footer>{ADDRESS}. SIREN {OTHER_SIREN}</footer>"),
    "an agency's SIREN": html("Toitéo", f"{ROOFS}<footer>Site réalisé par Pixelia, 9 rue Kléber, 75016 Paris, SIREN {OTHER_SIREN}</footer>"),
    "a new trade": html(NAME, "<h1>Nos pizzas</h1><p>Pizzeria : pizzas au feu de bois à emporter.</p>"),
    "its own holding page": html(NAME, f"<h1>{NAME}</h1><p>Site en construction. Tél. {PHONE}</p>"),
    "a work site at a casino": html(NAME, f"{ROOFS}<p>Nous avons refait le toit du casino d'Arcachon.</p>"),
    "its host in the footer": html(NAME, f"<h1>{NAME}</h1>{ROOFS}<p>Tél. {PHONE}</p><footer>Hébergeur : OVH</footer>"),
}  # fmt: skip


@pytest.fixture(scope="module")
def read(vocabulary):
    reader = SiteReader(vocabulary)

    def run(site):
        pages = site if isinstance(site, dict) else {"/": site}
        return reader.read([Page(URL + path[1:], URL + path[1:], text.encode(), "") for path, text in pages.items()])

    return run


@pytest.fixture(scope="module")
def former(read):
    return marks_of(read(roofer()), URL)


@pytest.mark.parametrize("page", LOST.values(), ids=LOST)
def test_someone_elses_site_is_lost_on_a_first_build_and_on_a_later_one(relations, read, former, page):
    assert doubt_of(FIRM, read(page), URL, relations).lost and doubt_of(FIRM, read(page), URL, relations, former).lost


@pytest.mark.parametrize("case", [case for case in BAD_DAYS if case not in (*HOSTS, "long trace")])
def test_a_bad_day_is_no_change_of_hands(relations, read, former, case):
    assert not any(
        doubt and doubt.lost
        for doubt in (doubt_of(FIRM, read(BAD_DAYS[case]), URL, relations, was) for was in ([], former))
    )


@pytest.mark.parametrize("case", STILL_ITS_OWN)
def test_a_site_that_merely_gives_no_proof_stays_trusted(relations, read, case):
    assert doubt_of(FIRM, read(STILL_ITS_OWN[case]), URL, relations) is None


@pytest.mark.parametrize("case", REDESIGNS)
def test_a_redesign_stays_trusted(relations, read, former, case):
    assert doubt_of(FIRM, read(REDESIGNS[case]), URL, relations, former) is None


def test_a_rival_that_gives_no_siren_is_known_by_what_the_site_was(relations, read, former):
    rival = read(html("Toitéo", f"<h1>Toitéo</h1>{ROOFS}<p>Tél. 05 59 27 63 14, contact@{DOMAIN}</p>"))
    assert doubt_of(FIRM, rival, URL, relations) is None and doubt_of(FIRM, rival, URL, relations, former).lost


def test_a_parent_that_the_registry_names_is_no_stranger(relations, read):
    reading = read(TAKEOVERS["another roofer"])
    assert doubt_of(replace(FIRM, parents=(OTHER_SIREN.replace(" ", ""),)), reading, URL, relations) is None


@pytest.mark.parametrize(
    ("name", "code", "page"), [("NUAGIX", "63.11Z", BAD_DAYS["host"]), ("SLOT88", "92.00Z", TAKEOVERS["slots"])]
)
def test_a_host_or_a_casino_may_have_its_own_site(relations, read, name, code, page):
    assert doubt_of(replace(FIRM, legal_name=name, activities=(code,)), read(page), URL, relations) is None


def test_a_parents_address_does_not_make_a_chain(read):
    assert not is_chains(FIRM, read(STILL_ITS_OWN["a parent's SIREN"] + f"<p>{ADDRESS}</p>"))
