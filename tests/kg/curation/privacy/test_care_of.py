import pytest

from kg.curation.privacy.care_of import without_host


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("CHEZ M. KERBRIZOU", "CHEZ […]"),
        ("chez M. et Mme Le Gall, bât. B", "chez […], bât. B"),
        ("CHEZ MME PETIT SOPHIE APPT 12", "CHEZ […] APPT 12"),
        ("BAT A CHEZ MR VASSEUR", "BAT A CHEZ […]"),
        ("LES PINS CHEZ M. CERISIER", "LES PINS CHEZ […]"),
        ("BAT C M. KERBRIZOU", "BAT C […]"),
        ("CHEZ CERISIER", "CHEZ […]"),
        ("APPT 3 MME VASSEUR", "APPT 3 […]"),
        ("C/O OZVALD KERBRIZOU", "C/O […]"),
        ("CHEZ KERBRIZOU - RESIDENCE JEAN MOULIN", "CHEZ […] - RESIDENCE JEAN MOULIN"),
        ("MONSIEUR KERBRIZOU", "[…]"),
        ("BAT CŒUR CHEZ MME LEBŒUF APPT 2", "BAT CŒUR CHEZ […] APPT 2"),
        ("Nadia Vasseur", "[…]"),
    ],
)
def test_the_person_who_houses_a_firm_is_masked(written, shown):
    assert without_host(written, ["TOITS ALPHA"]) == shown


@pytest.mark.parametrize(
    "written",
    [
        "CHEZ SARL KERBRIZOU",
        "C/O TOITS ALPHA",
        "RESIDENCE JEAN MOULIN",
        "BAT M",
        "LE VICTOR HUGO",
        "CHEZ NUAGERIE DOMICILIATION",
        "BAT M ESC 2",
        "ZAC PIERRE MENDES FRANCE",
    ],
)
def test_a_firm_or_a_building_is_not(written):
    assert without_host(written, ["TOITS ALPHA"]) == written


@pytest.mark.parametrize("street", ["CHEZ BERNARD", "JEAN JAURES", "RUE MADAME DE SEVIGNE", "RUE M. BERTHELOT"])
def test_a_hamlet_or_a_street_is_not(street):
    assert without_host(street, [], street=True) == street


def test_a_sole_trader_may_be_housed_under_her_own_name():
    assert without_host("CHEZ MME ZOE KERJEAN", ["ZOE KERJEAN"]) == "CHEZ MME ZOE KERJEAN"
