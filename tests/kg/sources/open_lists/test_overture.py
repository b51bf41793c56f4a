import random

import pytest

from kg.core.settings import Settings
from kg.sources.open_lists import SOURCES
from ontologies.errors import ServiceError
from tests.support.lead_services import asked_about
from tests.support.overture import Overture, place

SITE = "http://a.example/"
FIRMS = [
    ("SARL KERBRIZOU", None, "4", "RUE DES TILLEULS"),
    ("MARTIN ET FILS", "AU PAIN DORÉ", "9", "PLACE DU MARCHE"),
    ("SAS JLM", None, "12", "AVENUE DU GENERAL LECLERC"),
    ("SCI DU BOURG", None, "12", "AVENUE DU GENERAL LECLERC"),
    *((f"CABINET {name}", None, "1", "RUE HAUTE") for name in ("ALPHA", "BRAVO", "DELTA")),
]
VILLAGE = asked_about(
    establishments=[
        {
            "siret": f"{at:09}00011",
            "legal_name": name,
            "shop_names": sign and [sign],
            "number": number,
            "street": street,
        }
        | {"legal_category": "6540" if name.startswith("SCI") else "5499"}
        for at, (name, sign, number, street) in enumerate(FIRMS)
    ]
)


def leads(overture):
    return [
        (int(row["siren"]), row["site"]) for row in SOURCES["overture"].fetch(VILLAGE, Settings(**overture.settings))
    ]


@pytest.mark.parametrize(
    ("listed", "firms"),
    [
        (place("Kerbrizou Couverture", SITE), [0]),
        (place("Kerbrizou", SITE, addresses=None), [0]),
        (place("Boulangerie Au Pain Doré", SITE, "9 Pl. du Marché"), [1]),
        (place("Le Bistrot de Léon", SITE, "12 Av. du Général Leclerc"), [2]),
        (place("Le Bistrot de Léon", SITE, "1 Rue Haute"), []),
        (place("Kerbrizou", SITE, town="Bommes"), []),
        (place("Kerbrizou", SITE, confidence=0), []),
        (place(None, SITE, None, None, None), []),
    ],
    ids=["name", "no address", "sign", "address alone", "crowded address", "next village", "closed", "blank"],
)
def test_a_place_is_a_lead_for_the_firms_that_it_may_be(loopback, listed, firms):
    assert leads(Overture(loopback, [listed])) == [(firm, SITE) for firm in firms]


def test_a_place_with_no_site_gives_its_mailboxs_domain(loopback):
    listed = place("Kerbrizou", None, emails=["anne@gmail.com", "anne@toits.example"])
    assert leads(Overture(loopback, [listed])) == [(0, "toits.example")]


def test_only_the_areas_row_groups_are_read(loopback):
    far = place(random.Random(1).randbytes(500_000).hex(), SITE, lon=2.35, lat=48.85)
    overture = Overture(loopback, [far, place("Kerbrizou", SITE), far])
    assert leads(overture) == [(0, SITE)] and overture.sent < 100_000


def test_a_host_that_takes_no_ranges_is_not_read_whole(loopback):
    overture = Overture(loopback, [place("Kerbrizou", SITE)])
    overture.takes_ranges = False
    with pytest.raises(ServiceError, match="no ranges"):
        leads(overture)
