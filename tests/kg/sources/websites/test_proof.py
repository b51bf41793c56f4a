import pytest

from extractors.model import Address, Assertion, Contact, Evidence, SiteReading
from kg.sources.open_lists import SOURCES
from kg.sources.websites.firms import Firm, Premises
from kg.sources.websites.proof import prove

OURS, THEIRS = "000912345", "000954321"
SEEN = Evidence("http://a.example/", "", "", "test", 1)
HOME = Premises("12", "AV DU GAL LECLERC", None, "33210", "PUJOLS SUR CIRON")
OTHER_STREET = Premises("3", "RUE HAUTE", None, "33210", "PUJOLS-SUR-CIRON")
NEXT_TOWN = Premises("12", "AV DU GAL LECLERC", None, "33720", "BARSAC")
FAR = Premises("12", "AV DU GAL LECLERC", None, "64000", "PAU")


def address(commune="33343", postcode="33210"):
    return Address(
        "its address", "own", SEEN, number="12", street="avenue du Général Leclerc", postcode=postcode, commune=commune
    )


def site(name="Laborde Couverture", own=(), other=(), text="", trade="43.91B", **fields):
    sirens = [Contact(value, role, SEEN) for role, values in (("own", own), ("other", other)) for value in values]
    return SiteReading(
        **{"kind": "company", "addresses": [address()]} | fields,
        names=[name],
        fields={"siren": sirens},
        assertions=[Assertion("", "naf", trade, SEEN)],
        texts={SEEN.page: f"Accueil\n{text}"},
    )


def firm(name="LABORDE COUVERTURE", at=HOME, naf="43.91B", sign=None, **fields):
    return Firm(OURS, name, (sign,) if sign else (), premises=(at,), activities=(naf,), **fields)


CHAIN = site("Toitéo", own=[THEIRS], addresses=[address("64445", "64000"), address(), address("33030", "33720")])
ACCEPTED = {
    "its own SIREN, whatever the name and place": (firm("JMB", FAR), site(own=[OURS])),
    "a legal form and another word order": (firm("S.A.R.L. COUVERTURE LABORDE"), site()),
    "a shop name": (firm("JMB", sign="LABORDE COUVERTURE"), site()),
    "a name run together": (firm("GARAGE DU PONT", naf="45.20A"), site("GarageDuPont", trade="45.20A")),
    "initials": (firm("ENTREPRISE TURPIN ZINC BOIS"), site("TZB")),
    "a sole trader's surname at his address": (firm("JEAN LABORDE"), site()),
    "a sole trader named as publisher": (
        firm("LABORDE JEAN PAUL", OTHER_STREET),
        site("Toitéo", people=["Jean Laborde"]),
    ),
    "a legal name in the legal notice": (firm("JMB"), site(text="Éditeur : SARL JMB, au capital de 500 €")),
    "its manager at its address": (firm("JMB", managers=("JEAN LABORDE",)), site(people=["Jean Laborde"])),
    "a trade that only its name gives": (firm(naf="71.11Z"), site(addresses=[], text="À Pujols-sur-Ciron")),
    "a move within a small town": (firm(at=OTHER_STREET), site()),
    "a site that gives only its town": (firm(), site(addresses=[], text="Couvreur à Pujols-sur-Ciron")),
    "a franchisee whose address the chain gives": (firm("JMB", sign="TOITEO"), CHAIN),
    "a town hall's own site": (firm("COMMUNE DE PUJOLS", naf="84.11Z"), site("Mairie", [OURS], kind="council")),
    "a town hall's site under its usual name": (
        firm("COMMUNE DE PUJOLS SUR CIRON", naf="84.11Z"),
        site("Mairie de Pujols-sur-Ciron", trade="84.11Z", kind="council"),
    ),
}
REFUSED = {
    "the town hall of a town of the same name": (
        firm("COMMUNE DE PAU", FAR, naf="84.11Z"),
        site("Mairie de Pau", trade="84.11Z", kind="council"),
    ),
    "a namesake far away": (firm(at=FAR), site()),
    "a namesake in a town that the site serves": (firm(at=NEXT_TOWN), site(text="Nous intervenons à Barsac")),
    "a namesake in the town of the site's host": (
        firm(at=FAR),
        site(
            addresses=[Address("its host's", "other", SEEN, postcode="64000", city="Pau")],
            text="Hébergeur : Nuagerie, 64000 Pau",
        ),
    ),
    "a namesake when the site gives no place": (firm(), site(addresses=[])),
    "a town that is an everyday word": (firm(at=Premises(town="GRAND")), site(addresses=[], text="un grand choix")),
    "a namesake in town with another SIREN": (firm(at=OTHER_STREET), site(own=[THEIRS])),
    "a predecessor at the same address": (firm(), site(own=[THEIRS])),
    "a namesake in town of another trade": (firm("LABORDE", OTHER_STREET, "96.02A"), site()),
    "a cousin in town of the same trade": (firm("PAUL LABORDE", OTHER_STREET), site()),
    "another first name at the same address": (firm("PAUL LABORDE"), site("Jean Laborde")),
    "a name one letter apart": (firm("MARIN COUVERTURE"), site("Martin Couverture")),
    "a rival at the same address": (firm("MOREAU COUVERTURE"), site()),
    "a name of trade and town alone": (firm("PUJOLS COUVERTURE"), site(text="Pujols couverture et zinguerie")),
    "a name that is an everyday word": (firm("SARL DU SOLEIL"), site(text="à l'abri du soleil")),
    "the family's property company": (firm("SCI LABORDE", naf="68.20B"), site()),
    "the host": (firm("NUAGEO", FAR, "63.11Z"), site(other=[OURS], text="Hébergeur : Nuageo")),
    "the agency, its SIREN taken for the site's": (
        firm("PIXEL", naf="62.01Z"),
        site(own=[OURS], text="Réalisé par Pixel"),
    ),
    "a directory's page on the firm": (firm(), site(own=[OURS], kind="directory")),
    "a town hall that lists the firm": (firm(), site("Mairie", kind="council", text="Laborde Couverture\n" * 9)),
    "a franchisee that the chain does not list": (firm("JMB", Premises(town="NANTES"), sign="TOITEO"), CHAIN),
}


@pytest.mark.parametrize("case", ACCEPTED)
def test_a_site_is_accepted_on(case, relations):
    proof = prove(*ACCEPTED[case], SEEN.page, relations)
    assert proof.accepted and proof.score > 0.5, proof.reasons


@pytest.mark.parametrize("case", REFUSED)
def test_a_site_is_refused_to(case, relations):
    proof = prove(*REFUSED[case], SEEN.page, relations)
    assert not proof.accepted and proof.score < 0.5, proof.reasons


def test_a_chains_site_is_shared_by_its_franchisees_but_is_the_franchisors_own(relations):
    assert prove(firm("JMB", sign="TOITEO"), CHAIN, SEEN.page, relations).shared
    assert not prove(Firm(THEIRS, "TOITEO FRANCE"), CHAIN, SEEN.page, relations).shared


def test_an_open_list_helps_a_weak_site_but_cannot_save_a_wrong_one(relations):
    assert prove(firm(), site(addresses=[]), SEEN.page, relations, listed_by=SOURCES["wikidata"]).accepted
    assert not prove(
        firm(), site("Domaine à vendre", addresses=[]), SEEN.page, relations, listed_by=SOURCES["wikidata"]
    ).accepted
