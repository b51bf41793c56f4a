from datetime import date, timedelta

import pytest

from kg.core.settings import Settings
from kg.sources.open_lists import SOURCES
from tests.support.lead_services import LeadServices, asked_about, notice, party

OURS, OTHER = "000912345", "000000019"
FIRMS = asked_about(establishments=[{"siret": f"{OURS}00011"}])
RECENT = str(date.today() - timedelta(days=30))
OPENING = {
    "famille": "Jugement d'ouverture",
    "nature": "Jugement d'ouverture d'un redressement",
    "complementJugement": "Me Roux",
}


@pytest.fixture
def facts(loopback):
    def run(*notices):
        services = LeadServices(loopback)
        services.bodacc += notices
        rows = SOURCES["bodacc"].fetch(FIRMS, Settings(**services.settings))
        assert "Roux" not in str(rows)
        return [(fact.kind, fact.value, fact.personal) for fact in SOURCES["bodacc"].facts(rows, None)]

    return run


def test_the_latest_statement_of_the_main_business_stands(facts):
    def opening(number, day, activity, quality="Etablissement principal"):
        places = {"etablissement": {"activite": activity, "qualiteEtablissement": quality}}
        return notice(number, day, "creation", party(OURS), listeetablissements=places)

    found = facts(
        opening(2, "2019-01-01", "Couverture,\n zinguerie, Ã©tanchÃ©itÃ©."),
        opening(1, "2012-01-01", "Maçonnerie"),
        opening(3, "2020-01-01", "Dépôt", "Etablissement secondaire"),
        notice(4, "2021-01-01", "modification", party(OURS, activite="non précisée")),
    )
    assert found == [("stated_activity", "Couverture, zinguerie, étanchéité.", False)]


def test_a_statement_loses_the_people_that_it_names(facts):
    text = "Boulangerie, auparavant exploitée par Mme Anne Roux"
    ((_, value, _),) = facts(notice(1, RECENT, "modification", party(OURS, activite=text)))
    assert value.startswith("Boulangerie") and "[…]" in value


@pytest.mark.parametrize(("buyer", "seller", "word"), [(OURS, OTHER, "Achat"), (OTHER, OURS, "Vente")])
def test_a_sale_tells_the_buyer_from_the_seller(facts, buyer, seller, word):
    sale = notice(1, RECENT, "vente", party(buyer), listeprecedentproprietaire={"personne": [party(seller)]})
    sale["listeetablissements"] = {"etablissement": {"activite": "Bar"}}
    found = {kind: value for kind, value, _ in facts(sale)}
    assert found["event"].startswith(f"{RECENT} : {word}") and ("stated_activity" in found) == (buyer == OURS)


def test_a_craftsmans_insolvency_is_personal_and_a_companys_is_not(facts):
    craftsman = {"typePersonne": "pp", "nom": "Roux", "inscriptionRM": {"numeroIdentificationRM": "000 912 345"}}
    for who, personal in ((craftsman, True), ([party(OTHER), party(OURS)], False)):
        found = facts(notice(1, RECENT, "collective", who, jugement=OPENING))
        assert found == [("event", f"{RECENT} : {OPENING['nature']}", personal)]


def test_a_cancelled_or_old_judgement_is_no_event(facts):
    earlier = {"nomPublication": "BODACC A", "numeroParution": "20260001", "numeroAnnonce": "1"}
    assert not facts(
        notice(1, RECENT, "collective", party(OURS), jugement=OPENING),
        notice(
            2, RECENT, "collective", party(OURS), jugement=OPENING, typeavis="annulation", parutionavisprecedent=earlier
        ),
        notice(3, "2011-01-01", "collective", party(OURS), jugement=OPENING),
        notice(4, RECENT, "collective", party(OURS), jugement="{cut"),
    )
