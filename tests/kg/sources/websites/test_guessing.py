import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.core.urls import host_of, typed_url
from kg.sources.websites.firms import Firm, Premises
from kg.sources.websites.guessing import guess_hosts

LANGON, PARIS = (Premises(postcode="33210", town="LANGON"),), (Premises(postcode="75008", town="PARIS"),)
ASSOCIATION, COMPANY = "9220", "5710"


@pytest.mark.parametrize(
    ("name", "category", "premises", "host"),
    [
        ("SYNDICAT NATIONAL DES TOURNEURS SUR BOIS", "8420", PARIS, "sntb.org"),
        ("SYND NAT TOURNEURS BOIS", None, PARIS, "sntbois.fr"),
        ("FEDERATION FRANCAISE DES ENTREPRISES DE VANNERIE", ASSOCIATION, PARIS, "ffev.asso.fr"),
        ("FEDERATION NATIONALE DES VANNIERS", ASSOCIATION, PARIS, "federation-vanniers.fr"),
        ("AMICALE LAIQUE DES BORDS DU CIRON", ASSOCIATION, LANGON, "albc33.fr"),
        ("LES PETITS CAILLOUX", ASSOCIATION, LANGON, "lespetitscailloux.org"),
        ("ASSOC ZINZOLIN", ASSOCIATION, LANGON, "zinzolin.org"),
        ("COMMUNE DE LANGON", "7210", LANGON, "mairie-langon.fr"),
        ("COMMUNE DE PUJOLS SUR CIRON", "7210", LANGON, "pujols-sur-ciron.fr"),
        ("CHAMBRE DE COMMERCE ET D'INDUSTRIE DE LA GIRONDE", "7381", LANGON, "gironde.cci.fr"),
        ("ZORVEX PARTICIPATIONS FRANCE", COMPANY, PARIS, "zorvex.com"),
        ("ZORVEX", COMPANY, PARIS, "groupe-zorvex.fr"),
    ],
)
def test_each_kind_of_body_has_its_habits(name, category, premises, host):
    assert host in guess_hosts(Firm(legal_name=name, legal_category=category, premises=premises))


def test_a_declared_acronym_comes_early_however_many_names_there_are():
    signs = ("LE COMPTOIR", "CHEZ MARCEL", "LA HALLE", "LE DEPOT")
    firm = Firm(legal_name="TOLERIE FINE", trade_names=signs, acronym="S.O.G.I.T.O.", legal_category=COMPANY)
    assert "sogito.fr" in guess_hosts(firm, 5)


def test_a_common_word_of_a_name_is_not_guessed_alone():
    assert "zorvex.com" in guess_hosts(Firm(legal_name="ZORVEX HORIZON", legal_category=COMPANY, premises=LANGON), 8)
    assert "horizon.com" not in guess_hosts(
        Firm(legal_name="HORIZON ZORVEX", legal_category=COMPANY, premises=LANGON), 15
    )


WORDS = ["ass", "de", "du", "l", "commune", "cci", "federation", "france", "nord", "2b", "sarl", "{x}", "é", "ж"]
NAMES = st.text(max_size=40) | st.lists(st.sampled_from(WORDS)).map(" ".join)


@given(NAMES, NAMES, st.sampled_from([None, ASSOCIATION, COMPANY]), st.sampled_from([(), LANGON]))
def test_any_name_and_acronym_give_distinct_valid_hosts(name, acronym, category, premises):
    hosts = guess_hosts(Firm(legal_name=name, acronym=acronym, legal_category=category, premises=premises))
    assert len(set(hosts)) == len(hosts) <= 30 and all(host_of(typed_url(f"http://{host}")) == host for host in hosts)
